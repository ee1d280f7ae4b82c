"""What a person at the lab's client can do: look names up, and run curl and other programs."""

import math
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from random import Random

# These match lab.sh and servers.sh.
LAB = Path("/run/lab")
FILES = LAB / "files"
SSH_CONFIG = str(LAB / "ssh_config")
SITES = ("alder.example", "birch.example", "cedar.example", "hazel.example")
IPV4_SITES = SITES[:3]
CLIENT_V4, CLIENT_V6 = "192.168.1.20", "2001:db8:1::20"
DNS_TTL_SECONDS = 300

PROGRAM_LIMIT_SECONDS = 60

_dns_cache: dict[str, tuple[str, float]] = {}


def resolve(host: str) -> str:
    """Look a name up through a cache, as a desktop does. Otherwise half of all flows are DNS."""
    address, expiry = _dns_cache.get(host, ("", -math.inf))
    if time.monotonic() >= expiry:
        address = str(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0][4][0])
        _dns_cache[host] = address, time.monotonic() + DNS_TTL_SECONDS
    return address


def bracketed(address: str) -> str:
    """Write an address as it appears next to a port or a path."""
    return f"[{address}]" if ":" in address else address


def pick_host(rng: Random, *services: str, sites: Sequence[str] = SITES) -> str:
    """Choose among all the sites, so that no address belongs to one kind of traffic."""
    return f"{rng.choice(services)}.{rng.choice(sites)}"


def skewed(rng: Random, median: float, sigma: float, limit: float) -> float:
    """Draw from a log-normal distribution. Redrawing at the limit avoids a pile of equal values."""
    while (value := rng.lognormvariate(math.log(median), sigma)) > limit:
        pass
    return value


def make_file(rng: Random, size: float) -> Path:
    """Make a file of random bytes that the server offers and the client can upload."""
    path = FILES / rng.randbytes(rng.randint(6, 30)).hex()
    path.write_bytes(rng.randbytes(math.ceil(size)))
    return path


def run(*command: str | Path, group: int | None = None) -> None:
    subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        timeout=PROGRAM_LIMIT_SECONDS,
        check=True,
        group=group,
    )


def together(tasks: Sequence[Callable[[], None]]) -> None:
    """Run the tasks at once and wait for them all. Fail if any of them failed."""
    with ThreadPoolExecutor(len(tasks)) as pool:
        for future in [pool.submit(task) for task in tasks]:
            future.result()


def curl_options(rng: Random, host: str) -> list[str]:
    """Vary the protocol versions and the cookie in the same way for every kind of traffic."""
    return [
        *("--silent", "--show-error", "--fail"),
        *("--cacert", str(LAB / "tls.crt"), "--capath", str(LAB / "etc")),
        *("--resolve", f"{host}:443:{bracketed(resolve(host))}"),
        *("--tls-max", "1.3" if rng.random() < 0.8 else "1.2"),
        "--http2" if rng.random() < 0.7 else "--http1.1",
        *("--cookie", f"id={rng.randbytes(math.ceil(skewed(rng, 60, 0.9, 500))).hex()}"),
    ]


def tls_connection(host: str) -> HTTPSConnection:
    """Make a connection that stays open between requests, as a player's or a device's does."""
    context = ssl.create_default_context(cafile=LAB / "tls.crt")
    return HTTPSConnection(host, context=context, timeout=PROGRAM_LIMIT_SECONDS)


def request(
    connection: HTTPSConnection, method: str, path: str, body: bytes | None = None
) -> bytes:
    connection.request(method, path, body)
    response = connection.getresponse()
    if response.status >= HTTPStatus.BAD_REQUEST:
        raise HTTPException(f"{method} {path}: {response.status}")
    return response.read()


def download(rng: Random, host: str, files: Sequence[Path], *options: str) -> None:
    urls = [f"https://{host}/{file.relative_to(FILES)}" for file in files]
    run("curl", *curl_options(rng, host), *options, *urls)


def upload(rng: Random, host: str, files: Sequence[Path], *options: str) -> None:
    targets: list[str | Path] = []
    for file in files:
        targets += ["--upload-file", file, f"https://{host}/uploads/"]
    run("curl", *curl_options(rng, host), *options, *targets)


def paced(seconds: float) -> tuple[str, str]:
    """Return curl's options for one request every so many seconds, on one connection."""
    return "--rate", f"{round(3600 / seconds)}/h"
