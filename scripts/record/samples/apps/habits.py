"""How people and content change from `apps` (takes 1 to 3) to `later` (takes 4 to 6)."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Habits:
    activity: float = 1  # multiplies the number of visits, calls and so on
    object_bytes: int = 3000  # the median in a web page
    file_bytes: int = 45_000  # the median of a transfer
    segment_seconds: int = 2  # as encoded by apps.sh and later.sh
    typed_share: float = 0.5  # of shell sessions
    picture_share: float = 0.6  # of calls


LATER = {
    4: Habits(0.85, 5000, 30_000, 2, 0.45, 0.6),
    5: Habits(0.85, 7500, 24_000, 1, 0.35, 0.7),
    6: Habits(0.85, 10_000, 18_000, 1, 0.25, 0.8),
}


def habits_of(take: int) -> Habits:
    return LATER.get(take, Habits())
