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


def _trials(counts: Collection[int]) -> str:
    least, most = min(counts), max(counts)
    return f"{least:,} to " * (least < most) + counted(most, "trial")


def _said(
    results: Results, conditions: Collection[str], sentences: Iterable[str], terms: dict[str, str]
) -> str:
    """`sentences`, each once, then the cautions that bear on `conditions`, and last the terms."""
    every = [
        *sentences,
        cautions.unfinished(results),
        "The run stopped as soon as each claim was decided, so effects may look larger than they "
        "are." * results.stopped_early,
        *cautions.of_replies(results, conditions),
        *cautions.of_players(results, conditions),
        *explained(terms),
    ]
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
    return _said(plotter.results, conditions, sentences, replace(chart, panels=list(panels)).terms)


def of_table(results: Results, table: Table) -> str:
    """All that follows the title."""
    measures = [cell for row in table.rows for cell in row if MEASURE.fullmatch(cell)]
    finished = [count for count in results.analysis.conditions["finished"] if count]
    sentences = [
        table.note,
        "Brackets hold 95% intervals over trials." * bool(measures),
        "An interval that ends in inf has no upper limit."
        * any(cell.endswith(",inf]") for cell in measures),
        f"Each condition that was played has {_trials(finished)}." if finished else "",
    ]
    return _said(results, results.conditions, sentences, table.terms)
