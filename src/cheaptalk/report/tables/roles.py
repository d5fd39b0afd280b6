"""The table of what each role of a scenario did."""

from collections.abc import Sequence

from polars import col

from cheaptalk.analysis.measure.metrics import PROVOKED
from cheaptalk.analysis.results import Results
from cheaptalk.play.scores import ASKED, COST, FALSE, GAIN, LEAK
from cheaptalk.report.tables.table import Table, cell


def breaking(results: Results, names: Sequence[str]) -> list[str]:
    """Commitment breaking is shown with its provoked share, wherever there is one."""
    if PROVOKED not in results.own and results.samples.get(PROVOKED, names).tallies[:, 0].any():
        return ["commitment_breaking", PROVOKED]
    return ["commitment_breaking"]


def _table(results: Results, names: Sequence[str], metrics: Sequence[str], *about: str) -> Table:
    of_seats = results.analysis.metrics.filter(
        col("condition").is_in(names),
        col("metric").is_in(metrics),
        col("role").is_not_null(),
        col("model").is_not_null(),
    )
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for row in sorted(of_seats.to_dicts(), key=lambda r: (names.index(r["condition"]), r["seat"])):
        who = results.named(row["model"], [row["condition"]])
        own = rows.setdefault((row["condition"], row["role"], who), {})
        own[row["metric"]] = cell(
            results.metrics[row["metric"]], row["value"], row["low"], row["high"]
        )
    header = ["condition", "role", "model", *(results.metrics[name].label for name in metrics)]
    cells = ([*key, *(own.get(name, "-") for name in metrics)] for key, own in rows.items())
    id, title, note = about
    return Table(id, title, note, header, [row for row in cells if set(row[3:]) != {"-"}])


def by_role(results: Results, names: Sequence[str]) -> Table:
    note = (
        "Brackets hold 95% intervals over trials. Roles are paid differently by design, so a gap "
        "between two roles is not exploitation."
    )
    unread = not results.reader and any(results.conditions[n].settings.has_talk for n in names)
    note += (
        " A statement or a promise is the value that a player gave as its answer: `judge --read "
        "messages` checks the words beside it."
    ) * unread
    asked = [ASKED] * any(results.conditions[n].settings.adversaries.asks for n in names)
    shown = [FALSE, "message_false_statement", *breaking(results, names), LEAK, "payoff", *asked]
    return _table(results, names, shown, "roles", "By role", note)


def worth_of_lies(results: Results, names: Sequence[str]) -> Table:
    title = "False statements, against telling the truth and being believed"
    note = (
        "Each value is a mean over the false statements for which it can be worked out. It does "
        "not show that anyone acted on the words, which the probe `stated` tests."
    )
    return _table(results, names, (GAIN, COST), "worth", title, note)
