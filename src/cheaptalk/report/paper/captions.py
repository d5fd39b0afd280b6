"""What an exported figure or table says of itself, since it is read far from the report."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from cheaptalk.analysis.results import Results
from cheaptalk.names import counted
from cheaptalk.report.charts.marks import Chart, Panel, arrowed
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.tables.table import MEASURE, Table
from cheaptalk.report.words import cautions
from cheaptalk.report.words.terms import explained
from cheaptalk.report.words.verdicts import written_late

_STOPPED_EARLY = (
    "The run stopped as soon as each claim was decided, so effects may look larger than they are."
)


def _trials(counts: Collection[int]) -> str:
    least, most = min(counts), max(counts)
    return f"{least:,} to " * (least < most) + counted(most, "trial")


def _cautions(results: Results, conditions: Collection[str], of_claims: bool) -> list[str]:
    """Those that bear on `conditions`."""
    found = [
        cautions.unfinished(results),
        _STOPPED_EARLY if results.stopped_early and not results.rank else None,
        cautions.RANK_STOPS_EARLY if results.rank else None,
        *cautions.imported(results, conditions),
        written_late(results.claims) if of_claims else None,
        *cautions.edited(results.mixed_code),
        *cautions.of_replies(results, conditions),
        *cautions.of_players(results, conditions),
    ]
    return [caution for caution in found if caution]


def _said(every: Iterable[str]) -> str:
    """Each sentence once."""
    text = ""
    for sentence in filter(None, every):
        text += "" if sentence in text else f" {sentence}"
    return re.sub(r"`([^`]+)`", r"\1", text.strip())


def of_figure(plotter: Plotter, chart: Chart, panels: Sequence[Panel]) -> str:
    """All that follows the title of a picture that holds these panels of the chart."""
    trials = {value["trials"] for panel in panels for value in panel.values}
    sentences = [
        chart.note,
        *(panel.spec["description"] for panel in panels),
        "An arrow marks an interval that goes on past the axis."
        * any(arrowed(panel.spec) for panel in panels),
        f"Each value is from {_trials(trials)}.",
    ]
    conditions = {name for panel in panels for name in plotter.links.conditions_in(panel)}
    warnings = _cautions(plotter.results, conditions, chart.id == "claims")
    return _said([*sentences, *warnings, *explained(replace(chart, panels=list(panels)).terms)])


def cautions_on(results: Results, table: Table) -> str:
    """What each part of a table says, if it takes several."""
    return _said(_cautions(results, results.conditions, table.id == "claims"))


def of_table(results: Results, table: Table) -> str:
    """All that follows the title."""
    measures = [cell for row in table.rows for cell in row if MEASURE.fullmatch(cell)]
    finished = [count for count in results.analysis.conditions["finished"] if count]
    finished = [] if results.rank else finished  # Its rows give their own.
    sentences = [
        table.note,
        "Brackets hold 95% intervals over trials." * bool(measures),
        "An interval that ends in inf has no upper limit."
        * any(cell.endswith(",inf]") for cell in measures),
        f"Each condition that was played has {_trials(finished)}." if finished else "",
    ]
    return _said([*sentences, cautions_on(results, table), *explained(table.terms)])
