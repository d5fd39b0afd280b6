"""A folder's runs in the terminal."""

from collections.abc import Sequence

from cheaptalk.cli.terminal import folded, say
from cheaptalk.report.home.entry import Entry
from cheaptalk.report.home.listing import tally

_STEP, _OUTCOME = 4, 12
"""The columns by which a run is set in under another, and those for its outcome."""
_NO_BREAK = "\N{NO-BREAK SPACE}"


def _lines(entry: Entry) -> list[str]:
    margin = " " * _STEP * entry.depth
    under = margin + " " * _OUTCOME
    lines = folded(str(entry.folder), f"{margin}{entry.word:<{_OUTCOME}}")
    for text in filter(None, [entry.said, entry.cause]):
        lines += folded(" ".join(text.split()), under)
    facts = (f"{label}: {fact}".replace(" ", _NO_BREAK) for label, fact in entry.facts.items())
    return lines + [line.replace(_NO_BREAK, " ") for line in folded("   ".join(facts), under)]


def show_runs(entries: Sequence[Entry], folder: str) -> None:
    lines = folded(tally(entries, folder), "")
    for entry in entries:
        lines += _lines(entry) if entry.depth else ["", *_lines(entry)]
    for line in lines:
        say(line, wrap=False)
