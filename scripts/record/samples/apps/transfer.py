"""Files copied up and down, as fast as the link allows, with HTTPS, scp and rsync."""

from random import Random
from tempfile import TemporaryDirectory

from client import (
    LAB,
    SSH_CONFIG,
    bracketed,
    download,
    make_file,
    pick_host,
    resolve,
    run,
    skewed,
    upload,
)

from .habits import Habits

SCP = ("scp", "-q", "-F", SSH_CONFIG)
RSYNC = ("rsync", "--rsh", f"ssh -F {SSH_CONFIG}")


def copy_files(rng: Random, habits: Habits) -> None:
    host = pick_host(rng, "files", "backup")
    file = make_file(rng, skewed(rng, habits.file_bytes, 0.8, 500_000))
    sending = rng.random() < 0.45
    if rng.random() < 0.55:
        (upload if sending else download)(rng, host, [file])
        return
    program = rng.choice((SCP, RSYNC))
    server = bracketed(resolve(host))
    if sending:
        run(*program, file, f"{server}:uploads/")
    else:
        with TemporaryDirectory(dir=LAB) as downloads:
            run(*program, f"{server}:{file.name}", downloads)
