"""Filters drawn from the grammar keep the packets that tshark's do, or are refused."""

import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT
from crafted import medley, write
from filter_grammar import FIELDS, Grammar

pytestmark = pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")

FILTERS = 500
SEED = int(os.environ.get("FILTER_SEED", "0"))
DATA = os.environ.get("PCAPLAB_DATA")
# One run of tshark tests all filters: for each, it prints its packets or that it is invalid.
LISTENERS = """
local kept = {}
for filter in io.lines(...) do
  local is_valid, listener = pcall(Listener.new, nil, filter)
  local own = { is_valid and "valid" or "invalid" }
  kept[#kept + 1] = own
  if is_valid then
    listener.packet = function(packet) own[#own + 1] = packet.number end
  end
end
Listener.new().draw = function()
  for _, own in ipairs(kept) do print(table.concat(own, " ")) end
end
"""


def tshark(path, *arguments):
    command = ["tshark", "-n", "-r", path, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def values_in(path):
    fields = [field for field, kind in FIELDS.items() if kind != "presence"]
    lines = tshark(path, "-T", "fields", "-E", "occurrence=l", *(f"-e{own}" for own in fields))
    columns = zip(*(line.split("\t") for line in lines), strict=True)
    is_plain = re.compile(r"[\w.:/<> -]+", re.ASCII).fullmatch
    return {
        field: sorted(filter(is_plain, set(column)))
        for field, column in zip(fields, columns, strict=True)
    }


def tsharks_packets(path, filters, folder):
    """For each filter its packets, or None if it is invalid."""
    (folder / "filters").write_text("\n".join(filters))
    (folder / "listeners.lua").write_text(LISTENERS)
    script = f"lua_script:{folder / 'listeners.lua'}"
    lines = tshark(path, "-q", "-X", script, "-X", f"lua_script1:{folder / 'filters'}")
    verdicts = (line.split() for line in lines)
    return [set(map(int, numbers)) if word == "valid" else None for word, *numbers in verdicts]


def own_packets(path, text):
    command = [PROGRAM, "table", path, "--set", "rows=packets", "--set", f"filter={text}"]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode == 0 or "There are no packets" in done.stderr:
        return set(map(int, re.findall(r"^(\d+),", done.stdout, re.MULTILINE)))
    assert (done.returncode, "In the filter" in done.stderr) == (1, True), done.stderr
    return None


def compare(path, folder):
    grammar = Grammar(random.Random(f"{SEED} {path.name}"), values_in(path))
    filters = set()
    while len(filters) < FILTERS:
        filters.add(grammar.filter())
    filters = sorted(filters)
    theirs = tsharks_packets(path, filters, folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ours = list(pool.map(lambda text: own_packets(path, text), filters))
    outcomes = list(zip(filters, ours, theirs, strict=True))
    wrong = {
        text: "invalid" if expected is None else sorted(own ^ expected)[:5]
        for text, own, expected in outcomes
        if own is not None and own != expected
    }
    assert wrong == {}
    # Refusing everything, or matching nothing, would pass too.
    refused = [text for text, own, expected in outcomes if own is None and expected is not None]
    assert len(refused) < FILTERS / 25, refused
    assert sum(bool(own) for own in ours) > FILTERS / 3


def test_on_a_little_of_everything(tmp_path):
    compare(write(tmp_path / "medley.pcap", medley()), tmp_path)


@pytest.mark.parametrize("name", ["visit/visit.pcap.gz", "apps/call-1.pcap.gz"])
def test_on_samples(tmp_path, name):
    compare(ROOT / "public/samples" / name, tmp_path)


@pytest.mark.skipif(not DATA, reason="needs PCAPLAB_DATA")
@pytest.mark.parametrize("name", ["pcap-gzip-http.pcap.gz", "tunnel-gre.pcap", "tls-sni.pcap"])
def test_on_public_captures(tmp_path, name):
    compare(Path(DATA, "captures", name), tmp_path)


def test_windows_are_those_of_io_stat_whatever_the_filter(pcaplab):
    path = ROOT / "public/samples/visit/visit.pcap.gz"
    lines = tshark(path, "-q", "-z", "io,stat,0.5,tcp.stream==3")
    expected = [int(line.split("|")[2]) for line in lines if "<>" in line]
    table = pcaplab("table", path, settings="rows=windows window=0.5 filter=tcp.stream==3")
    header, *rows = (line.split(",") for line in table.splitlines())
    assert [int(row[header.index("packets")]) for row in rows] == expected
    assert expected[0] == 0
