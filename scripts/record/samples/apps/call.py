"""Short calls: signalling over TLS, then speech and sometimes a picture, both ways over SRTP."""

import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from client import (
    CLIENT_V4,
    CLIENT_V6,
    FILES,
    bracketed,
    make_file,
    paced,
    pick_host,
    resolve,
    run,
    skewed,
    together,
    upload,
)

from .habits import Habits

MEDIA = FILES / "media"
# RTP takes an even port, and its control protocol the next one.
RTP_PORTS = range(16_384, 32_768, 2)


def place_call(rng: Random, habits: Habits) -> None:
    host = pick_host(rng, "meet", "voice")
    seconds = 1.5 + skewed(rng, 2, 0.8, 9)
    sources = [rng.choice(sorted(MEDIA.glob("voice-*.opus")))]
    if rng.random() < habits.picture_share:
        sources.append(MEDIA / "camera.mp4")
    tasks = [task for source in sources for task in both_ways(rng, resolve(host), source, seconds)]
    together([partial(signal, rng, host, seconds), *tasks])


def signal(rng: Random, host: str, seconds: float) -> None:
    """Send an offer, then status messages until the call ends."""
    sizes = [skewed(rng, 1800, 0.5, 6000)]
    sizes += [skewed(rng, 200, 0.7, 1500) for _ in range(rng.randint(1, 3))]
    messages = [make_file(rng, size) for size in sizes]
    upload(rng, host, messages, *paced(seconds / (len(messages) - 1)))


def both_ways(rng: Random, server: str, source: Path, seconds: float) -> list[Callable[[], None]]:
    """Each end sends from the port that the other sends to, which makes one two-way flow."""
    client = CLIENT_V6 if ":" in server else CLIENT_V4
    near, far = (client, rng.choice(RTP_PORTS)), (server, rng.choice(RTP_PORTS))
    return [
        partial(run, *sender(rng, source, seconds, near, far)),
        partial(run, "ip", "netns", "exec", "server", *sender(rng, source, seconds, far, near)),
    ]


def sender(
    rng: Random, source: Path, seconds: float, local: tuple[str, int], remote: tuple[str, int]
) -> list[str]:
    query = f"localaddr={local[0]}&localrtpport={local[1]}&pkt_size=1200"
    return [
        *("ffmpeg", "-nostdin", "-loglevel", "error", "-re"),
        *("-ss", str(rng.randrange(8)), "-t", f"{seconds:.2f}", "-i", str(source)),
        *("-c", "copy", "-f", "rtp", "-srtp_out_suite", "AES_CM_128_HMAC_SHA1_80"),
        *("-srtp_out_params", base64.b64encode(rng.randbytes(30)).decode()),
        f"srtp://{bracketed(remote[0])}:{remote[1]}?{query}",
    ]
