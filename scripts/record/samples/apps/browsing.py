"""Web pages: a document, then its objects from other hosts, and sometimes a beacon."""

import time
from functools import partial
from random import Random

from client import download, make_file, pick_host, skewed, together, upload

from .habits import Habits


def visit_page(rng: Random, habits: Habits) -> None:
    fetch_objects(rng, habits, pick_host(rng, "www"))
    hosts = [pick_host(rng, "static", "images") for _ in range(rng.randint(1, 4))]
    together([partial(fetch_objects, Random(rng.random()), habits, host) for host in hosts])
    if rng.random() < 0.25:
        time.sleep(rng.uniform(0.2, 3))
        upload(rng, pick_host(rng, "www"), [make_file(rng, skewed(rng, 700, 0.8, 6000))])


def fetch_objects(rng: Random, habits: Habits, host: str) -> None:
    count = 1 + int(skewed(rng, 1.5, 0.9, 9))
    files = [make_file(rng, skewed(rng, habits.object_bytes, 1.3, 90_000)) for _ in range(count)]
    download(rng, host, files, "--parallel", "--parallel-max", "2", "--no-progress-meter")
