"""A camera that talks to its maker's cloud over TLS, and writes activity.csv."""

import time
from functools import partial
from random import Random
from threading import Event

from client import FILES, LAB, request, run, skewed, tls_connection, together, upload
from timeline import Timeline

SITE = "birch.example"
MEDIA = FILES / "media"
MOTION_SECONDS, LIVE_SECONDS = 60, 90  # of footage, as in camera.sh
FFMPEG = ("ffmpeg", "-nostdin", "-loglevel", "error", "-y")


def excerpt(rng: Random, name: str, length: int, seconds: float) -> list[str]:
    """Return ffmpeg's options for a random stretch of the footage."""
    start = rng.uniform(0, length - seconds)
    return ["-ss", f"{start:.1f}", "-t", f"{seconds:.1f}", "-i", str(MEDIA / name)]


def send_clip(rng: Random) -> None:
    """Upload a clip as fast as the link allows."""
    clip = LAB / "clip.mp4"
    source = excerpt(rng, "motion.mp4", MOTION_SECONDS, rng.uniform(5, 14))
    run(*FFMPEG, *source, "-c", "copy", clip)
    upload(rng, f"clips.{SITE}", [clip])


def stream_live(rng: Random) -> None:
    """Send each frame when it is due."""
    source = excerpt(rng, "live.mp4", LIVE_SECONDS, rng.uniform(12, 30))
    target = ("-method", "PUT", "-ca_file", LAB / "tls.crt", "-tls_verify", "1")
    run(
        *FFMPEG,
        "-re",
        *source,
        "-c",
        "copy",
        "-f",
        "flv",
        *target,
        f"https://live.{SITE}/uploads/live",
    )


def keep_alive(rng: Random, finished: Event) -> None:
    """Report every few seconds, whatever else goes on, and now and then add a thumbnail."""
    connection = tls_connection(f"control.{SITE}")
    while not finished.is_set():
        size = skewed(rng, 22_000, 0.6, 80_000) if rng.random() < 0.15 else rng.uniform(60, 140)
        request(connection, "PUT", "/uploads/status", rng.randbytes(round(size)))
        finished.wait(rng.uniform(3.5, 4.5))
    connection.close()


def act(rng: Random, timeline: Timeline, finished: Event) -> None:
    activities = [("motion", send_clip)] * 14 + [("live", stream_live)] * 8
    rng.shuffle(activities)
    try:
        for name, activity in activities:
            time.sleep(4 + skewed(rng, 9, 0.7, 35))
            timeline.note(name)
            activity(rng)
            timeline.note("idle")
        time.sleep(10)
    finally:
        finished.set()


def main() -> None:
    timeline, finished = Timeline("activity.csv", "activity"), Event()
    timeline.note("idle")
    together(
        [
            partial(keep_alive, Random("status"), finished),
            partial(act, Random("camera"), timeline, finished),
        ]
    )


if __name__ == "__main__":
    main()
