"""A table that people read, as plain text for the terminal, the page and a paper."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cheaptalk.report.words.terms import terms_in
from cheaptalk.store.rows import Json

if TYPE_CHECKING:
    from cheaptalk.analysis.measure.metrics import Metric

MEASURE = re.compile(r"(\S+(?: points)?) (\[\S+,\S+\])")
"""A cell that holds a value and its interval."""


@dataclass
class Table:
    """A column that holds nothing is dropped, unless it is one of the first two."""

    id: str
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    """The first cell names a group of neighbouring rows."""
    marked: list[int] = field(default_factory=list)
    """The rows that must stand out."""

    def __post_init__(self) -> None:
        columns = range(len(self.header))
        kept = [i for i in columns if i < 2 or any(row[i] != "-" for row in self.rows)]
        self.header, *self.rows = ([row[i] for i in kept] for row in (self.header, *self.rows))

    @property
    def terms(self) -> dict[str, str]:
        return terms_in([self.title, *self.header, *(cell for row in self.rows for cell in row)])


def cell(
    metric: str | Metric,
    value: float | None,
    low: float | None,
    high: float | None,
    difference: bool = False,
) -> str:
    # These load polars, which a list of runs does not need.
    from cheaptalk.analysis.measure.metrics import shown_together
    from cheaptalk.analysis.measure.samples import Measurement
    from cheaptalk.report.words.numbers import estimate

    if value is None or low is None:
        return "-"
    _, lower, upper = shown_together(metric, value, low, high)
    ends = f"[{lower},{upper or 'inf'}]".replace("%", "")
    return f"{estimate(metric, Measurement(value, low, high, 0), difference=difference)} {ends}"


def row_cell(metric: str, row: Json, prefix: str = "", difference: bool = False) -> str:
    keys = (prefix, f"{prefix}_low", f"{prefix}_high") if prefix else ("value", "low", "high")
    return cell(metric, row[keys[0]], row[keys[1]], row[keys[2]], difference)


def trimmed(id: str, title: str, note: str, header: list[str], rows: list[list[str]]) -> Table:
    """A table without the rows that hold nothing after the first two cells."""
    return Table(id, title, note, header, [row for row in rows if set(row[2:]) - {"-"}])
