"""Makes one of the benchmark's inputs: inputs.py KIND SIZE PATH"""

import gzip
import os
import struct
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import make_classification

DATA = os.environ.get("PCAPLAB_DATA")
PCAP_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 262144, 1)
START = 1_700_000_000
# Where the third byte of each IPv4 address lies in a record.
ADDRESS_BYTES = (16 + 28, 16 + 32)


def originals() -> list[bytes]:
    if DATA:
        return [path.read_bytes() for path in sorted(Path(DATA, "course").glob("*.pcap"))]
    samples = Path(__file__).parent.parent.glob("public/samples/apps/*-1.pcap.gz")
    return [gzip.decompress(path.read_bytes()) for path in sorted(samples)]


def one_round(snaplen: int) -> tuple[list[bytes], int]:
    """The originals' records, one capture after another from time 0, and the seconds they take."""
    records, clock = [], 0
    for capture in originals():
        place, start = 24, clock - struct.unpack_from("<I", capture, 24)[0]
        while place < len(capture):
            seconds, micros, kept, length = struct.unpack_from("<4I", capture, place)
            frame = capture[place + 16 : place + 16 + kept].ljust(length, b"\0")[:snaplen]
            records.append(struct.pack("<4I", start + seconds, micros, len(frame), length) + frame)
            place, clock = place + 16 + kept, max(clock, start + seconds + 1)
    return records, clock


def grown(packets: int, snaplen: int, path: Path) -> None:
    """Repeats the originals, each time later and between other addresses."""
    records, period = one_round(snaplen)
    edges = np.cumsum([0, *map(len, records)])
    stamps = edges[:-1, None] + np.arange(4)
    of_ipv4 = edges[:-1][[record[28:30] == b"\x08\x00" for record in records]]
    block = np.frombuffer(b"".join(records), np.uint8)
    with path.open("wb") as out:
        out.write(PCAP_HEADER)
        for turn, done in enumerate(range(0, packets, len(records))):
            copy = block.copy()
            copy[stamps] = (block[stamps].view("<u4") + START + turn * period).view(np.uint8)
            for place in ADDRESS_BYTES:
                copy[of_ipv4 + place] ^= turn % 256
                copy[of_ipv4 + place - 1] ^= turn // 256
            out.write(copy[: edges[min(len(records), packets - done)]].tobytes())


def udp(packets: int, flows: int, path: Path) -> None:
    def columns(values: NDArray[np.int64], kind: str) -> NDArray[np.uint8]:
        return values.astype(kind).view(np.uint8).reshape(packets, -1)

    frame = bytes(12) + bytes.fromhex(
        "0800 4500001c 00000000 40110000 00000000 c0000201 9c400009 00080000"
    )
    records = np.tile(
        np.frombuffer(bytes(8) + struct.pack("<II", 42, 42) + frame, np.uint8), (packets, 1)
    )
    number = np.arange(packets)
    records[:, 0:4] = columns(START + number // 1000, "<u4")
    records[:, 4:8] = columns(number % 1000 * 1000, "<u4")
    records[:, 12:16] = columns(42 + number * 7919 % 1400, "<u4")
    records[:, 42:46] = columns((10 << 24) + number % flows, ">u4")
    path.write_bytes(PCAP_HEADER + records.tobytes())


def kdd() -> bytes:
    return gzip.decompress(Path(str(DATA), "tables/kddcup.data_10_percent.gz").read_bytes())


def distinct_kdd(rows: int, path: Path) -> None:
    """Its numeric columns, and whether each row is an attack."""
    path.write_bytes(kdd())
    table = pd.read_csv(path, header=None).drop_duplicates().sample(rows, random_state=0)
    numbers = table.select_dtypes("number").add_prefix("f")
    numbers = numbers.loc[:, numbers.head(rows * 4 // 5).nunique() > 1]
    numbers.assign(label=np.where(table[41] == "normal.", "normal", "attack")).to_csv(
        path, index=False
    )


def noisy(rows: int, path: Path) -> None:
    """Features without ties, and classes that overlap: the hard case for a tree."""
    x, y = make_classification(rows, 16, n_informative=8, n_classes=3, flip_y=0.05, random_state=0)
    table = pd.DataFrame(x.round(6)).add_prefix("f")
    table.assign(label=np.array(["a", "b", "c"])[y]).to_csv(path, index=False)


def main() -> None:
    kind, size, path = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
    match kind:
        case "cut" | "whole":
            grown(size, 96 if kind == "cut" else 262144, path)
        case "many-flows" | "one-flow":
            udp(size, size if kind == "many-flows" else 1, path)
        case "kdd":
            lines = kdd().splitlines(keepends=True)
            path.write_bytes(b"".join(lines[row % len(lines)] for row in range(size)))
        case "distinct-kdd":
            distinct_kdd(size, path)
        case _:
            noisy(size, path)


if __name__ == "__main__":
    main()
