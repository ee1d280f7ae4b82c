"""Times NFStream or netml on a capture, and prints JSON: capture_peers.py TOOL PATH"""

import contextlib
import json
import sys
import time

from netml.pparser.parser import PCAP
from nfstream import NFStreamer


def nfstream(path: str) -> int:
    flows = NFStreamer(path, n_meters=1, n_dissections=0, statistical_analysis=True)
    return sum(1 for _ in flows)


def netml(path: str) -> int:
    capture = PCAP(path, verbose=0)
    capture.pcap2flows()
    capture.flow2features("STATS")
    return len(capture.features)


def main() -> None:
    start = time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        rows = {"nfstream": nfstream, "netml": netml}[sys.argv[1]](sys.argv[2])
    print(json.dumps({"seconds": time.perf_counter() - start, "result": rows}))


if __name__ == "__main__":
    main()
