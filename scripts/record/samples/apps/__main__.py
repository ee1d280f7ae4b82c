"""Play one take of one class on the lab's client. Usage: python -m samples.apps CLASS TAKE"""

import sys
import time
from collections.abc import Callable
from functools import partial
from random import Random

from client import together

from . import browsing, call, shell, transfer, video
from .habits import Habits, habits_of

Activity = Callable[[Random, Habits], None]

START_WINDOW_SECONDS = 140
# What each class does, and how many times in a take.
CLASSES: dict[str, tuple[Activity, int]] = {
    "browsing": (browsing.visit_page, 27),
    "call": (call.place_call, 17),
    "shell": (shell.use_shell, 62),
    "transfer": (transfer.copy_files, 52),
    "video": (video.watch_clip, 29),
}


def start_at_random(activity: Activity, habits: Habits, seed: str) -> None:
    # Each has a generator of its own, so that its choices do not depend on thread timing.
    rng = Random(seed)
    time.sleep(rng.uniform(0, START_WINDOW_SECONDS))
    activity(rng, habits)


def main(name: str, take: str) -> None:
    activity, count = CLASSES[name]
    habits = habits_of(int(take))
    seeds = [f"{name}-{take}-{n}" for n in range(round(count * habits.activity))]
    together([partial(start_at_random, activity, habits, seed) for seed in seeds])


if __name__ == "__main__":
    main(*sys.argv[1:])
