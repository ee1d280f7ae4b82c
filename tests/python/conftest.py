"""Checks Pcaplab's command line against scikit-learn, SciPy and tshark. `cargo test` builds it."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/pcaplab"


@pytest.fixture(scope="session")
def pcaplab():
    def run(*arguments, settings=""):
        sets = [word for pair in settings.split() for word in ("--set", pair)]
        done = subprocess.run(
            [PROGRAM, *arguments, *sets], check=False, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
