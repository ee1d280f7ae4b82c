"""Short clips over HLS: picture and sound are fetched apart, at about the pace of playback."""

from functools import partial
from random import Random

from client import FILES, download, paced, pick_host, skewed, together

from .habits import Habits

TITLE_SECONDS = 40  # as in media.sh


def watch_clip(rng: Random, habits: Habits) -> None:
    host = pick_host(rng, "video", "cdn")
    length = 2 + int(skewed(rng, 1.2, 0.8, 6))
    first = rng.randrange(TITLE_SECONDS // habits.segment_seconds - length)
    segments = range(first, first + length)
    tracks = [rng.choice(("low", "medium", "high")), "audio"]
    if rng.random() < 0.4:
        download(rng, host, [FILES / "media" / track / "index.m3u8" for track in tracks])
    together([partial(play, Random(rng.random()), habits, host, t, segments) for t in tracks])


def play(rng: Random, habits: Habits, host: str, track: str, segments: range) -> None:
    files = [FILES / "media" / track / f"index{number}.m4s" for number in segments]
    # A player asks faster than it plays while it fills its buffer.
    download(rng, host, files, *paced(habits.segment_seconds * rng.uniform(0.3, 1)))
