"""Writes down what a workload is doing, as a table that Pcaplab reads as a timeline."""

import time
from datetime import UTC, datetime
from pathlib import Path


def stamp(seconds: float, precision: str = "milliseconds") -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat("T", precision).replace("+00:00", "Z")


class Timeline:
    def __init__(self, name: str, *columns: str) -> None:
        self.path = Path(name)
        self.path.write_text(",".join(("time", *columns)) + "\n")

    def note(self, *values: str, at: float | None = None) -> None:
        """Add a line, for now or for a time on the capture's clock."""
        moment = stamp(time.time() if at is None else at)
        with self.path.open("a") as file:
            file.write(",".join((moment, *values)) + "\n")
