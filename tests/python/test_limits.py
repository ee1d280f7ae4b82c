"""Past each limit, the command line says so within a cap on its memory and its time."""

import gzip
import json
import resource
import struct
import subprocess

import pytest
from conftest import PROGRAM

HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 0, 101)
MB = 1_000_000


def record(seconds, kept=28):
    packet = bytes.fromhex("4500001c 00000000 40110000 0a000001 0a000002 03e80009 00080000")
    return struct.pack("<4I", seconds, 0, kept, kept) + packet


def repeated(start, part, times):
    """A small gzip file with much in it: its members can simply follow each other."""
    return gzip.compress(start) + gzip.compress(part) * times


def capped(path, megabytes, *settings, command="run"):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MB, megabytes * MB))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    sets = [word for pair in settings for word in ("--set", pair)]
    return subprocess.run(
        [PROGRAM, command, path, *sets], check=False, capture_output=True, text=True, preexec_fn=cap
    )


def table(rows):
    return b"a,b\n" + b"".join(b"%d,c%d\n" % (row, row) for row in range(rows))


REFUSED = {
    "columns": (
        lambda: b"1," * 20_001 + b"1\n" + b"2," * 20_001 + b"2\n",
        [],
        100,
        "limit is 20,000",
    ),
    "cells": (lambda: repeated(b"", (b"1," * 999 + b"1\n") * 1000, 251), [], 900, "do not fit"),
    "unzipped size": (lambda: repeated(b"a,b\n", b"1,2\n" * MB, 5000), [], 1600, "more than 1 GB"),
    "classes": (lambda: table(251), ["label=column:b"], 100, "the limit is 250"),
    "filter depth": (lambda: table(9), ["where=" + "(" * 20_000 + "a"], 100, "nest"),
    "formula depth": (lambda: table(9), ["derive.0=c=" + "-" * 20_000 + "a"], 100, "nest"),
    "windows": (
        lambda: HEADER + record(1) + record(10**9),
        ["rows=windows", "window=1"],
        100,
        "windows",
    ),
    "bits": (
        lambda: HEADER + record(1),
        ["features=nprint", "payload=1500", "nprint_packets=20"],
        100,
        "limit is 20,000",
    ),
}


@pytest.mark.parametrize("limit", REFUSED)
def test_it_refuses_before_memory_runs_out(tmp_path, limit):
    content, settings, megabytes, cause = REFUSED[limit]
    (tmp_path / "input").write_bytes(content())
    done = capped(tmp_path / "input", megabytes, *settings)
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr[:500]


def test_too_long_a_text_is_refused_unread(tmp_path):
    with (tmp_path / "input").open("wb") as file:
        file.write(table(1000))
        file.truncate(1001 * MB)
    assert "more than 1 GB" in capped(tmp_path / "input", 100).stderr


def test_the_packets_before_too_long_a_record_are_used(tmp_path):
    (tmp_path / "input").write_bytes(HEADER + record(1) + record(2, kept=4_000 * MB))
    done = capped(tmp_path / "input", 100, command="table")
    assert (done.returncode, "claims to be 4 GB" in done.stderr) == (0, True), done.stderr


def test_the_first_part_of_too_long_a_capture_is_used(tmp_path):
    seconds = b"".join(record(step * 200) * 1000 for step in range(100))
    (tmp_path / "input").write_bytes(repeated(HEADER, seconds, 10_000))
    done = capped(tmp_path / "input", 2600, "filter=frame.number < 5000", "model=pca", "use=start")
    assert "uses the first 20,000,000 packets" in done.stderr
    assert json.loads(done.stdout)["files"][0]["read"] == 20_000_000
