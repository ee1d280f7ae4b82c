"""Load one page, then its objects in three waves. Usage: python -m samples.visit SITE..."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from client import download, make_file, pick_host, resolve, skewed

PAGE_HOST = "www.alder.example"
CONNECTIONS_AT_ONCE = 6
# Styles and scripts, then pictures, then what scrolling brings in: hosts, count, median bytes.
WAVES = (
    (("static", "fonts"), 35, 7000),
    (("images", "static"), 55, 22_000),
    (("images", "ads"), 40, 12_000),
)


def fetch(rng: Random, host: str, median_bytes: int) -> None:
    download(rng, host, [make_file(rng, skewed(rng, median_bytes, 1.3, 400_000))])


def main(*sites: str) -> None:
    rng = Random("visit")
    download(rng, PAGE_HOST, [make_file(rng, 48_000)])
    for services, count, median_bytes in WAVES:
        hosts = [pick_host(rng, *services, sites=sorted(sites)) for _ in range(count)]
        # A browser looks the names up as soon as it reads them.
        for host in hosts:
            resolve(host)
        with ThreadPoolExecutor(CONNECTIONS_AT_ONCE) as pool:
            fetches = [pool.submit(fetch, Random(rng.random()), h, median_bytes) for h in hosts]
            for future in fetches:
                future.result()
        time.sleep(rng.uniform(1, 2.5))


if __name__ == "__main__":
    main(*sys.argv[1:])
