"""OpenSSH: commands typed key by key in a terminal, or given on the command line."""

import os
import subprocess
import time
from random import Random

from client import PROGRAM_LIMIT_SECONDS, SSH_CONFIG, pick_host, resolve, run, skewed

from .habits import Habits


def use_shell(rng: Random, habits: Habits) -> None:
    ssh = ["ssh", "-F", SSH_CONFIG, resolve(pick_host(rng, "login", "build"))]
    if rng.random() < habits.typed_share:
        type_commands(rng, ssh)
    else:
        run(*ssh, "; ".join(pick_command(rng) for _ in range(rng.randint(1, 4))))


def pick_command(rng: Random) -> str:
    return rng.choice(
        (
            "ls",
            "pwd",
            "date",
            "du media",
            "ls -lR" if rng.random() < 0.5 else "ls -l",
            f"seq {int(skewed(rng, 500, 1.3, 9000))}",
            f"seq {int(skewed(rng, 100, 1.3, 9000))}",
            f"sleep {skewed(rng, 0.6, 1, 5):.1f}",
        )
    )


def type_commands(rng: Random, ssh: list[str]) -> None:
    lines = [pick_command(rng) for _ in range(rng.randint(1, 2))]
    key_gap = rng.uniform(0.09, 0.3)
    keyboard, keys = os.pipe()
    terminal = subprocess.Popen([*ssh, "-tt"], stdin=keyboard, stdout=subprocess.DEVNULL)
    os.close(keyboard)
    with open(keys, "wb", buffering=0) as typist:
        time.sleep(1)  # for the prompt
        # Control-D logs out.
        for line in [*(f"{line}\n" for line in lines), "\x04"]:
            time.sleep(skewed(rng, 1, 0.8, 8))
            for key in line:
                typist.write(key.encode())
                time.sleep(skewed(rng, key_gap, 0.5, 2))
    if status := terminal.wait(PROGRAM_LIMIT_SECONDS):
        raise subprocess.CalledProcessError(status, ssh)
