"""QUIC's server names, in aioquic's handshakes and in public captures, against tshark's."""

import csv
import itertools
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from aioquic.quic import crypto
from aioquic.quic.packet import encode_quic_retry
from crafted import CLIENT, SERVER, frame, quic_client, quic_handshake, tls_hello, udp, write

VERSION_2 = 0x6B3343CF
FIRST_ID = b"first-id"
DATA = os.environ.get("PCAPLAB_DATA")
needs_tshark = pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")


def column(pcaplab, path, name, settings=""):
    rows = csv.DictReader(pcaplab("table", path, settings=settings).splitlines())
    return [row.get(name, "") for row in rows]


def tsharks_names(path):
    field = "tls.handshake.extensions_server_name"
    command = ["tshark", "-n", "-r", path, "-Y", f"quic && {field}", "-T", "fields", "-e", field]
    return set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())


def initial(number, frames, version=1, to=FIRST_ID, keys_from=FIRST_ID):
    pair = crypto.CryptoPair()
    pair.setup_initial(keys_from, is_client=True, version=version)
    frames = frames.ljust(1160, b"\0")
    first = b"\xd1" if version == VERSION_2 else b"\xc1"
    ids = bytes([len(to)]) + to + b"\0"
    length = (0x4000 + 2 + len(frames) + 16).to_bytes(2)
    header = first + version.to_bytes(4) + ids + b"\0" + length + number.to_bytes(2)
    return udp(CLIENT, SERVER, pair.encrypt_packet(header, frames, number))


def crypto_frames(name, count):
    """A hello in that many frames, with a PING after each, as Chrome scatters them."""
    hello = tls_hello(name)[5:]
    size = -(-len(hello) // count)
    pieces = ((at, hello[at : at + size]) for at in range(0, len(hello), size))
    return [
        b"\x06" + (0x4000 + at).to_bytes(2) + (0x4000 + len(piece)).to_bytes(2) + piece + b"\x01"
        for at, piece in pieces
    ]


@needs_tshark
@pytest.mark.parametrize("version", [1, VERSION_2])
def test_real_handshakes_agree_with_tshark(pcaplab, tmp_path, version):
    long_list = ["h3", *(f"protocol-{number:0200}" for number in range(12))]
    packets = quic_handshake("short.example", version)
    packets += quic_handshake("long.example", version, long_list, (CLIENT[0], 50001))
    path = write(tmp_path / "quic.pcap", [frame(packet) for packet in packets])
    names = column(pcaplab, path, "server")
    assert names == ["short.example", "long.example"]
    assert set(names) == tsharks_names(path)


@needs_tshark
@pytest.mark.parametrize(
    ("draft", "salt"),
    [
        (28, "c3eef712c72ebb5a11a7d2432bb46365bef9f502"),
        (29, "afbfec289993d24c9e9786f19c6111e04390a899"),
        (32, "afbfec289993d24c9e9786f19c6111e04390a899"),
        (34, "38762cf7f55934b34d179ae6a4c80cadccbb7f0a"),
    ],
)
def test_drafts_agree_with_tshark(pcaplab, tmp_path, monkeypatch, draft, salt):
    monkeypatch.setattr(crypto, "INITIAL_SALT_VERSION_1", bytes.fromhex(salt))
    packet = initial(0, crypto_frames("draft.example", 1)[0], version=0xFF000000 + draft)
    path = write(tmp_path / "draft.pcap", [frame(packet)])
    assert set(column(pcaplab, path, "server")) == tsharks_names(path) == {"draft.example"}


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_frames_and_packets_come_in_any_order_and_the_id_changes(pcaplab, tmp_path, order):
    frames = crypto_frames("scattered.example", 9)
    ack = b"\x02\x00\x00\x00\x00"
    packets = [
        initial(0, b"".join(reversed(frames[0::3]))),
        initial(1, b"".join(frames[1::3])),
        initial(2, ack + b"".join(frames[2::3]), to=b"servers-choice"),
    ]
    path = write(tmp_path / "scattered.pcap", [frame(packets[place]) for place in order])
    assert column(pcaplab, path, "server") == ["scattered.example"]


def test_a_retry_is_one_connection_and_a_new_hello_is_another(pcaplab, tmp_path):
    client = quic_client("retried.example")
    first = [udp(CLIENT, SERVER, datagram) for datagram, _ in client.datagrams_to_send(0)]
    original = client.original_destination_connection_id
    retry = encode_quic_retry(1, b"retry-id", client.host_cid, original, b"token")
    client.receive_datagram(retry, SERVER, 0)
    again = [udp(CLIENT, SERVER, datagram) for datagram, _ in client.datagrams_to_send(0)]
    packets = [*first, udp(SERVER, CLIENT, retry), *again, *quic_handshake("next.example")]
    path = write(tmp_path / "reused.pcap", [frame(packet) for packet in packets])
    assert column(pcaplab, path, "server") == ["retried.example", "next.example"]
    assert column(pcaplab, path, "packets")[0] == str(len(first) + 1 + len(again))


@needs_tshark
@pytest.mark.skipif(not DATA, reason="needs PCAPLAB_DATA")
@pytest.mark.parametrize(
    "name",
    [
        "traffic/quic/draft-29.pcap",
        "traffic/quic/early-data.pcap",
        "traffic/quic/version-2.pcapng",
        "captures/quic-http3.pcap",
    ],
)
def test_public_captures_agree_with_tshark(pcaplab, name):
    path = Path(DATA, name)
    assert set(column(pcaplab, path, "server")) == tsharks_names(path) != set()
