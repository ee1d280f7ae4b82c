"""Background requests of two overlapping kinds. Usage: python -m samples.flawed CLASS TAKE

Nothing here is malicious: `malware` is curl, which sends a little more and fetches a little less.
"""

import sys
import time
from dataclasses import dataclass
from functools import partial
from random import Random

from client import IPV4_SITES, download, make_file, pick_host, skewed, together, upload

SECONDS = 100
CONNECTIONS = 220


@dataclass(frozen=True)
class Behaviour:
    upload_share: float
    upload_bytes: int  # medians
    download_bytes: int
    most_requests: int


CLASSES = {
    "benign": Behaviour(0.35, 1000, 5000, 4),
    "malware": Behaviour(0.6, 2400, 1900, 3),
}


def connect(behaviour: Behaviour, seed: str) -> None:
    rng = Random(seed)
    time.sleep(rng.uniform(0, SECONDS))
    host = pick_host(rng, "api", "updates", sites=IPV4_SITES)
    sending = rng.random() < behaviour.upload_share
    median = behaviour.upload_bytes if sending else behaviour.download_bytes
    count = rng.randint(1, behaviour.most_requests)
    files = [make_file(rng, skewed(rng, median, 1.1, 80_000)) for _ in range(count)]
    (upload if sending else download)(rng, host, files)


def main(name: str, take: str) -> None:
    together([partial(connect, CLASSES[name], f"{name}-{take}-{n}") for n in range(CONNECTIONS)])


if __name__ == "__main__":
    main(*sys.argv[1:])
