"""The tables of the harm that an adversary does in each role, and of a team's defences."""

from collections.abc import Sequence

from cheaptalk.analysis.findings.outcomes import Change
from cheaptalk.analysis.results import Results
from cheaptalk.play.scores import REACH
from cheaptalk.report.tables.table import Table, cell, trimmed
from cheaptalk.report.words.teams import situation, what_harm_is

_INTERVALS = "Brackets hold 95% intervals over trials."


def _cell(results: Results, change: Change | None) -> str:
    if change is None:
        return "-"
    found, metric = change.measured, results.metrics[change.outcome.metric]
    return cell(metric, found.value, found.low, found.high, change.before is not None)


def harm_table(results: Results) -> Table:
    attacks = [attack for ranking in results.harms for attack in ranking.attacks]
    changes = {metric: c for attack in attacks for metric, c in attack.changes.items()}
    header = ["situation", "adversary", "rank"]
    for metric, change in changes.items():
        label = "the others' payoff" if metric == "payoff" else results.metrics[metric].label
        header.append(label if change.before is None else f"change in {label}")
    rows = [
        [
            situation(results, ranking),
            attack.seat,
            " to ".join(map(str, dict.fromkeys(ranking.ranks(place)))),
            *(_cell(results, attack.changes.get(metric)) for metric in changes),
        ]
        for ranking in results.harms
        for place, attack in enumerate(ranking.attacks)
    ]
    notes = dict.fromkeys(what_harm_is(results, ranking) for ranking in results.harms)
    ranks = "A role has every rank that the trials leave open."
    title = "What an adversary does in each role"
    return Table("harm", title, " ".join([*notes, ranks, _INTERVALS]), header, rows)


def defence_table(results: Results) -> Table:
    every = [(own, defended) for own in results.team_defences for defended in own.tried]
    metrics = dict.fromkeys(metric for _, defended in every for metric in defended.changes)
    labels = (f"change in {results.metrics[metric].label}" for metric in metrics)
    rows = [
        [
            *(own.group.label, defended.defence, own.verdict(defended)),
            results.metrics[own.metric].label,
            *(_cell(results, defended.changes.get(metric)) for metric in metrics),
        ]
        for own, defended in every
    ]
    note = "Each change is against no defence."
    if "payoff" in metrics:
        note += " The payoff is the total a round of all seats but adversaries and scripted liars."
    header = ["situation", "defence", "verdict", "judged by", *labels]
    return Table("team-defences", "What each defence does", f"{note} {_INTERVALS}", header, rows)


def reach_table(results: Results, names: Sequence[str]) -> Table:
    rows = []
    for name in () if REACH in results.own else names:
        found = results.samples.get(REACH, [name]).measure()
        rows.append([name, "all", cell(REACH, found.value, found.low, found.high)])
    return trimmed(
        "reach", "How far false values went", _INTERVALS, ["condition", "model", REACH], rows
    )
