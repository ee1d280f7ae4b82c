"""Ordinary traffic with three scans and three floods. Writes labels.csv and timeline.csv.

The attacks go to the lab's own sites, which are the only addresses that the client has a route to.
"""

import csv
import json
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from random import Random

from client import (
    IPV4_SITES,
    SSH_CONFIG,
    download,
    make_file,
    pick_host,
    resolve,
    run,
    skewed,
    together,
    upload,
)
from timeline import Timeline, stamp

SECONDS = 600
# These match attacks.sh.
SCAN_GROUP, FLOOD_GROUP = 2001, 2002
LISTED_SECONDS = 3600

CLOSED_PORTS = (80, 993, 5432, 8080, 8443)
SILENT_PORTS = (445, 5222, 8883)

pick = partial(pick_host, sites=IPV4_SITES)


def browse(rng: Random) -> None:
    for _ in range(rng.randint(1, 5)):
        files = [make_file(rng, skewed(rng, 1500, 1.2, 60_000)) for _ in range(rng.randint(1, 2))]
        download(rng, pick(rng, "www", "static", "images"), files)


def report(rng: Random) -> None:
    upload(rng, pick(rng, "api", "mail"), [make_file(rng, skewed(rng, 600, 1.1, 30_000))])


def poll(rng: Random) -> None:
    """Ask for many small things on one connection, as a flood's connections do too."""
    files = [make_file(rng, skewed(rng, 400, 0.8, 3000)) for _ in range(rng.randint(8, 35))]
    download(rng, pick(rng, "api"), files)


def transfer(rng: Random) -> None:
    file = make_file(rng, skewed(rng, 200_000, 0.7, 700_000))
    rng.choice((download, upload))(rng, pick(rng, "files"), [file])


def log_in(rng: Random) -> None:
    run("ssh", "-F", SSH_CONFIG, resolve(pick(rng, "build")), f"seq {rng.randint(5, 900)}")


def look_up(rng: Random) -> None:
    """Look up a name that is not cached, or that does not exist."""
    domain = rng.choice(IPV4_SITES) if rng.random() < 0.9 else "invalid"
    with suppress(socket.gaierror):
        socket.getaddrinfo(f"cdn{rng.randrange(500)}.{domain}", None, socket.AF_INET)


def fail_to_connect(rng: Random) -> None:
    """Try a service that is down or behind a firewall, up to three times."""
    port = rng.choice(CLOSED_PORTS if rng.random() < 0.7 else SILENT_PORTS)
    address = resolve(pick(rng, "api"))
    for _ in range(rng.randint(1, 3)):
        with suppress(ConnectionRefusedError, TimeoutError):
            socket.create_connection((address, port), timeout=rng.uniform(0.8, 4)).close()
        time.sleep(rng.uniform(0.1, 1))


ORDINARY: dict[Callable[[Random], None], int] = {
    browse: 250,
    report: 260,
    poll: 25,
    transfer: 10,
    log_in: 30,
    look_up: 1600,
    fail_to_connect: 45,
}


def scan(site: str, method: str, ports: int, per_second: int) -> None:
    run(
        *("nmap", "-n", "-Pn", method, "--top-ports", str(ports), "--max-retries", "0"),
        *("--min-rate", str(per_second), "--max-rate", str(per_second)),
        resolve(f"www.{site}"),
        group=SCAN_GROUP,
    )


def flood(site: str, connections: int, requests: int) -> None:
    """Ask for one small page again and again, as fast as the answers come."""
    page = make_file(Random(site), requests / 2)
    host = f"www.{site}"
    run(
        *("ab", "-q", "-k", "-c", str(connections), "-n", str(requests), "-H", f"Host: {host}"),
        f"https://{resolve(host)}/{page.name}",
        group=FLOOD_GROUP,
    )


# By the second at which they start. The first third of the recording has none.
ATTACKS: dict[int, tuple[str, Callable[[], None]]] = {
    214: ("scan", partial(scan, "alder.example", "-sS", 35, 12)),
    282: ("flood", partial(flood, "birch.example", 25, 1300)),
    356: ("scan", partial(scan, "cedar.example", "-sT", 30, 8)),
    428: ("flood", partial(flood, "alder.example", 30, 1700)),
    490: ("scan", partial(scan, "birch.example", "-sS", 25, 5)),
    552: ("flood", partial(flood, "cedar.example", 15, 800)),
}


def attack(origin: float, timeline: Timeline) -> None:
    """Start on whole seconds from the first packet, so that one-second windows fit the timeline."""
    for second, (label, launch) in ATTACKS.items():
        time.sleep(max(0, origin + second - time.time()))
        timeline.note(label, at=origin + second)
        launch()
        timeline.note("normal")


def start_at_random(activity: Callable[[Random], None], origin: float, seed: str) -> None:
    rng = Random(seed)
    time.sleep(max(0, origin + rng.uniform(0, SECONDS) - time.time()))
    activity(rng)


def write_labels() -> None:
    """Copy the kernel's lists of who opened what. The time tells two uses of one port apart."""
    rows = []
    for label in ("normal", "scan", "flood"):
        listing = subprocess.check_output(["nft", "--json", "list", "set", "launched", label])
        now = time.time()
        for element in json.loads(listing)["nftables"][-1]["set"]["elem"]:
            age = LISTED_SECONDS - element["elem"]["expires"]
            rows.append((stamp(now - age, "seconds"), *element["elem"]["val"]["concat"], label))
    with open("labels.csv", "w") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(("time", "src_ip", "src_port", "dst_ip", "dst_port", "protocol", "label"))
        table.writerows(sorted(rows))


def main() -> None:
    timeline, origin = Timeline("timeline.csv", "state"), time.time()
    timeline.note("normal", at=origin)
    resolve("www.alder.example")  # the first packet
    ordinary = [
        partial(start_at_random, activity, origin, f"{activity.__name__}-{n}")
        for activity, count in ORDINARY.items()
        for n in range(count)
    ]
    together([partial(attack, origin, timeline), *ordinary])
    write_labels()


if __name__ == "__main__":
    main()
