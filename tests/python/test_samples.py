"""The samples, as tshark reads them."""

import hashlib
import ipaddress
import shutil
import subprocess

import pytest
from conftest import ROOT

SAMPLES = ROOT / "public/samples"
FIELDS = (
    "_ws.malformed ip.addr ipv6.addr eth.addr dns.qry.name tls.handshake.extensions_server_name"
)


def test_released_samples_are_frozen():
    frozen = (ROOT / "tests/fixtures/stored/samples.sha256").read_text().splitlines()
    files = sorted(path for path in SAMPLES.rglob("*") if path.is_file())
    assert sorted(frozen) == sorted(
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(SAMPLES)}"
        for path in files
    )


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
@pytest.mark.parametrize("path", sorted(SAMPLES.rglob("*.pcap.gz")), ids=lambda path: path.name)
def test_no_packet_is_malformed_and_every_name_is_made_up(path):
    command = [
        "tshark",
        "-n",
        "-r",
        path,
        "-T",
        "fields",
        *(f"-e{name}" for name in FIELDS.split()),
    ]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    columns = zip(*(line.split("\t") for line in lines), strict=True)
    malformed, ipv4, ipv6, cards, asked, hellos = (
        set(",".join(own).split(",")) - {""} for own in columns
    )
    assert len(lines) > 1000
    assert malformed == set()
    assert [own for own in ipv4 | ipv6 if ipaddress.ip_address(own).is_global] == []
    # The second bit marks a card's address as locally assigned.
    assert [own for own in cards if not int(own[:2], 16) & 2] == []
    assert [own for own in asked | hellos if not own.endswith((".example", ".invalid"))] == []
