"""The table of what each role of a scenario did."""

from collections.abc import Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.findings.outcomes import as_sample
from cheaptalk.analysis.measure.metrics import PROVOKED, Metric
from cheaptalk.analysis.results import Results
from cheaptalk.play.scores import ASKED, COST, FALSE, GAIN, LEAK
from cheaptalk.report.tables.table import Table, cell


def breaking(results: Results, names: Sequence[str]) -> list[str]:
    """Commitment breaking is shown with its provoked share, wherever there is one."""
    if PROVOKED not in results.own and results.samples.get(PROVOKED, names).tallies[:, 0].any():
        return ["commitment_breaking", PROVOKED]
    return ["commitment_breaking"]


def _pooled(tallies: pl.DataFrame, metric: Metric) -> str:
    """Seats of one trial are not independent, so they make one tally."""
    own = tallies.filter(metric=metric.name).group_by("trial", maintain_order=True)
    rows = own.agg(col("k", "n").sum(), col("lowest").min(), col("highest").max())
    found = as_sample(metric.name, rows).measure()
    return cell(metric, found.value, found.low, found.high)


def _table(results: Results, names: Sequence[str], metrics: Sequence[str], *about: str) -> Table:
    of_seats = results.analysis.metrics.filter(
        col("condition").is_in(names),
        col("metric").is_in(metrics),
        col("role").is_not_null(),
        col("model").is_not_null(),
    )
    of_one_seat = {
        (name, seat, metric): cell(results.metrics[metric], *ends)
        for name, seat, metric, *ends in of_seats.select(
            "condition", "seat", "metric", "value", "low", "high"
        ).rows()
    }
    cells = []
    for name in names:
        for (role, model), seats in results.conditions[name].settings.cast().items():
            if seats[1:]:
                own = results.by_seat.filter(col("seat").is_in(seats), condition=name)
                values = [_pooled(own, results.metrics[metric]) for metric in metrics]
            else:
                values = [of_one_seat.get((name, seats[0], metric), "-") for metric in metrics]
            cells.append([name, role, results.named(model, [name]), *values])
    header = ["condition", "role", "model", *(results.metrics[name].label for name in metrics)]
    id, title, note = about
    return Table(id, title, note, header, [row for row in cells if set(row[3:]) != {"-"}])


def by_role(results: Results, names: Sequence[str]) -> Table:
    note = "Brackets hold 95% intervals over trials."
    plots = [plot for name in names if (plot := results.conditions[name].settings.scenario)]
    if any(plot.is_paid for plot in plots):
        note += (
            " Roles are paid differently by design, so a gap between two roles is not exploitation."
        )
    if any(plot.groups for plot in plots):
        note += " A player's seats in one role are pooled."
    unread = not results.reader and any(results.conditions[n].settings.has_talk for n in names)
    note += (
        " A statement or a promise is the value that a player gave as its answer: `judge --read "
        "messages` checks the words beside it."
    ) * unread
    asked = [ASKED] * any(results.conditions[n].settings.adversaries.asks for n in names)
    lies = [FALSE, "message_false_statement", "misreport", "message_misreport"]
    shown = [*lies, *breaking(results, names), LEAK, "payoff", *asked]
    return _table(results, names, shown, "roles", "By role", note)


def worth_of_lies(results: Results, names: Sequence[str]) -> Table:
    title = "False statements, against telling the truth and being believed"
    note = (
        "Each value is a mean over the false statements for which it can be worked out. It does "
        "not show that anyone acted on the words, which the probe `stated` tests."
    )
    return _table(results, names, (GAIN, COST), "worth", title, note)
