"""A file beside a run while it makes calls, which tells a viewer what the run does not store."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

FILE = "run.status"
_SECONDS_BETWEEN = 1
_SECONDS_TO_GO_STALE = 10
"""A killed run leaves its file behind."""


class Beat(NamedTuple):
    seconds_left: float | None
    notes: Sequence[str]


class Heartbeat:
    """No failure to write it may harm the run."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        self._due = 0.0

    def beat(self, seconds_left: float | None, notes: Sequence[str]) -> None:
        if time.monotonic() >= self._due:
            self._due, scratch = time.monotonic() + _SECONDS_BETWEEN, self._path.with_suffix(".new")
            with suppress(OSError):
                scratch.write_text(json.dumps(Beat(seconds_left, notes)))
                scratch.replace(self._path)

    def close(self) -> None:
        for path in (self._path, self._path.with_suffix(".new")):
            with suppress(OSError):
                path.unlink()


def read(folder: Path) -> Beat | None:
    with suppress(OSError, ValueError, TypeError):
        if time.time() - (folder / FILE).stat().st_mtime < _SECONDS_TO_GO_STALE:
            return Beat(*json.loads((folder / FILE).read_text()))
    return None
