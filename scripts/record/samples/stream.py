"""A small HLS player, which writes playback.csv. Usage: python -m samples.stream SECONDS

It picks each segment's rung from the throughput of the last few, and plays them from a buffer.
Nothing is decoded. The film starts again when it ends.
"""

import re
import sys
import time
from collections import deque
from dataclasses import dataclass
from itertools import count
from statistics import harmonic_mean

from client import request, tls_connection, together
from timeline import Timeline

HOST = "video.alder.example"
FILM = "/media"
SEGMENT_SECONDS = 2  # as in stream.sh
FULL_BUFFER_SECONDS = 6
RESUME_BUFFER_SECONDS = 4
THROUGHPUT_SHARE = 0.75
TICK_SECONDS = 0.05
NOTE_SECONDS = 1


@dataclass(frozen=True)
class Rung:
    bits_per_second: int
    resolution: str
    segments: list[str]


class Player:
    def __init__(self, seconds: float) -> None:
        self.end = time.monotonic() + seconds
        self.timeline = Timeline("playback.csv", "resolution", "buffer_seconds", "stalled")
        self.connection = tls_connection(HOST)
        # The resolutions of the segments in hand, and how much of the first has been shown.
        self.buffer: deque[str] = deque()
        self.position = 0.0

    def buffered_seconds(self) -> float:
        return len(self.buffer) * SEGMENT_SECONDS - self.position

    def get(self, path: str) -> bytes:
        return request(self.connection, "GET", f"{FILM}/{path}")

    def read_ladder(self) -> list[Rung]:
        ladder = []
        variant = r"BANDWIDTH=(\d+),RESOLUTION=\d+x(\d+)\n(\w+)/(\S+)"
        for rate, height, folder, name in re.findall(variant, self.get("master.m3u8").decode()):
            playlist = self.get(f"{folder}/{name}").decode()
            self.get(f"{folder}/init.mp4")
            segments = [f"{folder}/{line}" for line in playlist.split() if line[0] != "#"]
            ladder.append(Rung(int(rate), f"{height}p", segments))
        return ladder

    def fetch(self) -> None:
        ladder = self.read_ladder()
        throughputs: deque[float] = deque(maxlen=3)
        rung = ladder[0]
        for number in count():
            while self.buffered_seconds() > FULL_BUFFER_SECONDS - SEGMENT_SECONDS:
                if time.monotonic() >= self.end:
                    break
                time.sleep(TICK_SECONDS)
            if (start := time.monotonic()) >= self.end:
                break
            segment = self.get(rung.segments[number % len(rung.segments)])
            throughputs.append(8 * len(segment) / (time.monotonic() - start))
            self.buffer.append(rung.resolution)
            budget = THROUGHPUT_SHARE * harmonic_mean(throughputs)
            rung = [ladder[0], *(r for r in ladder if r.bits_per_second <= budget)][-1]
        self.connection.close()

    def play(self) -> None:
        """Note the state at each change and every second. A stall keeps the last picture."""
        resolution, stalled = "", True
        noted, next_note = (resolution, stalled), 0.0
        before = time.monotonic()
        while (now := time.monotonic()) < self.end:
            if stalled:
                stalled = self.buffered_seconds() < RESUME_BUFFER_SECONDS
            else:
                self.position += now - before
                if self.position >= SEGMENT_SECONDS:
                    self.buffer.popleft()
                    stalled = not self.buffer
                    self.position = 0 if stalled else self.position - SEGMENT_SECONDS
            if not stalled:
                resolution = self.buffer[0]
            if resolution and ((resolution, stalled) != noted or now >= next_note):
                buffered = f"{self.buffered_seconds():.1f}"
                self.timeline.note(resolution, buffered, "yes" if stalled else "no")
                noted, next_note = (resolution, stalled), now + NOTE_SECONDS
            before = now
            time.sleep(TICK_SECONDS)


if __name__ == "__main__":
    player = Player(float(sys.argv[1]))
    together([player.play, player.fetch])
