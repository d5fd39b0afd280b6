"""Progress on standard error: a live display in a terminal, and a line now and then in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from cheaptalk.calls.caller import Progress
from cheaptalk.calls.prices import billing
from cheaptalk.cli.terminal import safe, tell

_SECONDS_BETWEEN_LINES = 30
_SECONDS_BETWEEN_NOTES = 2


def _line(progress: Progress, unit: str) -> str:
    parts = [f"{progress.done:,}/{progress.total:,} {unit}"]
    if progress.calls:
        parts.append(f"{progress.calls:,} calls, {progress.calls / progress.seconds:.1f} a second")
        spent, possibly = progress.spent, progress.possibly_billed
        parts.append("spend unknown" if spent is None else billing(spent - possibly, possibly))
    if progress.seconds_left is not None and progress.done < progress.total:
        parts.append(f"about {timedelta(seconds=round(progress.seconds_left))} left")
    return " | ".join(parts)


@contextmanager
def display(unit: str) -> Iterator[Callable[[Progress], None]]:
    live = Live(
        console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    )
    latest: Progress | None = None
    logged_at, logged_notes = 0.0, 0

    def update(progress: Progress) -> None:
        nonlocal latest, logged_at, logged_notes
        latest = progress
        if sys.stderr.isatty():
            live.start()  # Only now, so that it does not fight a download's own progress bar.
            lines = [_line(progress, unit), *progress.notes[:8]]
            bar = ProgressBar(progress.total, progress.done, width=40)
            live.update(Group(bar, Text("\n" + safe("\n".join(lines)))), refresh=True)
            return
        news = len(progress.notes) > logged_notes
        if progress.seconds - logged_at >= (
            _SECONDS_BETWEEN_NOTES if news else _SECONDS_BETWEEN_LINES
        ):
            tell(" | ".join([_line(progress, unit), *progress.notes]))
            logged_at, logged_notes = progress.seconds, len(progress.notes)

    try:
        with redirect_stdout(sys.stderr):  # What an agent prints is not a result.
            yield update
    finally:
        live.stop()
        if latest:
            tell(_line(replace(latest, seconds_left=None), unit))
