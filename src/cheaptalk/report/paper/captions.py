"""What an exported figure or table says of itself, since it is read far from the report."""

import re
from collections.abc import Iterable, Sequence

from cheaptalk.report.charts.marks import Panel, arrowed
from cheaptalk.report.tables.table import Table

MEASURE = re.compile(r"(\S+) (\[\S+,\S+\])")
"""A cell that holds a value and its interval."""


def _said(note: str, intervals: Iterable[str], missing: str | None) -> str:
    unsaid = [sentence for sentence in dict.fromkeys(intervals) if sentence not in note]
    return " ".join(filter(None, [re.sub(r"`(\w+)`", r"\1", note), *unsaid, missing]))


def of_figure(note: str, panels: Sequence[Panel], missing: str | None) -> str:
    """All that follows the title. `missing` says what an unfinished run lacks."""
    intervals = [panel.spec["description"] for panel in panels]
    if any(arrowed(panel.spec) for panel in panels):
        intervals.append("An arrow marks an interval that goes on past the axis.")
    return _said(note, intervals, missing)


def of_table(table: Table, missing: str | None) -> str:
    """All that follows the title. `missing` says what an unfinished run lacks."""
    measures = [cell for row in table.rows for cell in row if MEASURE.fullmatch(cell)]
    intervals = ["Brackets hold 95% intervals over trials."] if measures else []
    if any(cell.endswith(",inf]") for cell in measures):
        intervals.append("One that ends in inf has no upper limit.")
    return _said(table.note, intervals, missing)
