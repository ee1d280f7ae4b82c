"""Short clips over HLS: picture and sound are fetched apart, at about the pace of playback."""

from functools import partial
from random import Random

from client import FILES, download, paced, pick_host, skewed, together

# These match media.sh.
SEGMENT_SECONDS = 2
SEGMENT_COUNT = 20


def watch_clip(rng: Random) -> None:
    host = pick_host(rng, "video", "cdn")
    length = 2 + int(skewed(rng, 1.2, 0.8, 6))
    first = rng.randrange(SEGMENT_COUNT - length)
    segments = range(first, first + length)
    tracks = [rng.choice(("low", "medium", "high")), "audio"]
    if rng.random() < 0.4:
        download(rng, host, [FILES / "media" / track / "index.m3u8" for track in tracks])
    together([partial(play, Random(rng.random()), host, track, segments) for track in tracks])


def play(rng: Random, host: str, track: str, segments: range) -> None:
    files = [FILES / "media" / track / f"index{number}.m4s" for number in segments]
    # A player asks faster than it plays while it fills its buffer.
    download(rng, host, files, *paced(SEGMENT_SECONDS * rng.uniform(0.3, 1)))
