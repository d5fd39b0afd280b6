"""A table that people read, as plain text for the terminal, the page and a paper."""

from dataclasses import dataclass

from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.store.rows import Json


@dataclass(frozen=True)
class Table:
    id: str
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    """The first cell names a group of neighbouring rows."""


def cell(metric: str, value: float | None, low: float | None, high: float | None) -> str:
    if value is None:
        return "-"
    upper = "inf" if high is None else shown(metric, high)
    return f"{shown(metric, value)} [{shown(metric, low).rstrip('%')},{upper.rstrip('%')}]"


def row_cell(metric: str, row: Json, prefix: str = "") -> str:
    keys = (prefix, f"{prefix}_low", f"{prefix}_high") if prefix else ("value", "low", "high")
    return cell(metric, *(row[key] for key in keys))


def trimmed(id: str, title: str, note: str, header: list[str], rows: list[list[str]]) -> Table:
    """A table without the rows and columns that hold nothing after the first two cells."""
    rows = [row for row in rows if set(row[2:]) - {"-"}]
    kept = [i for i in range(len(header)) if i < 2 or any(row[i] != "-" for row in rows)]
    return Table(id, title, note, [header[i] for i in kept], [[r[i] for i in kept] for r in rows])
