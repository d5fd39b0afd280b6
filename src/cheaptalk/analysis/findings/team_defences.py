"""Which defence helps a team: each against none, in its payoffs, its measures and reach."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace

import polars as pl

from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.findings.defences import MORE_VOID, NONE
from cheaptalk.analysis.findings.outcomes import Change, Outcome, Outcomes, of_a_scenario
from cheaptalk.analysis.measure.samples import adjusted
from cheaptalk.play.scores import REACH
from cheaptalk.store.rows import Json, StoredCondition

TEAM_DEFENCE: Json = {
    **dict.fromkeys(("setting", "defence"), pl.String),
    "conditions": pl.List(pl.String),
    **dict.fromkeys(("verdict", "metric"), pl.String),
    **dict.fromkeys(("before", "after", "change", "low", "high"), pl.Float64),
    "trials": pl.Int64,
    **dict.fromkeys(("p", "p_adjusted"), pl.Float64),
}


@dataclass(frozen=True)
class Defended:
    defence: str
    conditions: list[str]
    changes: dict[str, Change]
    """By metric."""
    more_void: float
    """The share of its rounds that were void, less that with no defence."""


@dataclass(frozen=True)
class Defences:
    group: Group
    metric: str
    """The one by which a defence helps or hurts."""
    better: int
    """The sign of a change for the better, or 0 if the study does not say."""
    tried: list[Defended]

    def gain(self, defended: Defended) -> float:
        change = defended.changes.get(self.metric)
        return self.better * (change.measured.value or 0) if change else 0

    def verdict(self, defended: Defended) -> str:
        change = defended.changes.get(self.metric)
        if not (change and change.holds):
            return "unclear"
        if not self.better:
            return "changes it"
        if self.gain(defended) < 0:
            return "hurts"
        return "unclear" if defended.more_void > MORE_VOID else "helps"


def _defended_seats(condition: StoredCondition, liars: Sequence[str]) -> Iterator[int]:
    """What a planted liar loses to a defence must not count against it."""
    settings = condition.settings
    taken = settings.adversaries.seat if settings.adversaries.count else ()
    for seat, player in enumerate(settings.players, 1):
        if seat not in [*taken] and player not in liars:
            yield seat


def _tried(design: Design, outcomes: Outcomes, group: Group, liars: Sequence[str]) -> Defences:
    undefended = group.levels[NONE]
    first = design.conditions[undefended[0]]
    wanted = dict.fromkeys([*of_a_scenario(first, _defended_seats(first, liars)), Outcome(REACH)])
    tried = []
    for names in (names for names in group.levels.values() if names is not undefended):
        changes = {}
        for outcome in wanted:
            own, usual = outcomes.sample(outcome, names), outcomes.sample(outcome, undefended)
            if len(own) and len(usual):
                before, after = usual.measure().value, own.measure().value
                changes[outcome.metric] = Change.between(
                    [(own, usual)], outcome=outcome, before=before, after=after
                )
        more_void = outcomes.void_share(names) - outcomes.void_share(undefended)
        if changes or more_void > MORE_VOID:
            tried.append(Defended(design.said(names[0], "defence"), names, changes, more_void))
    harm = first.settings.adversaries.harm
    metric = harm or next(iter(wanted)).metric
    return Defences(group, metric, -1 if harm else {"payoff": 1, REACH: -1}.get(metric, 0), tried)


def team_defences(design: Design, outcomes: Outcomes, ids: pl.DataFrame) -> list[Defences]:
    """The best first. `ids` says what played under each name in each condition."""
    found = []
    for group in design.groups("defence", least=2):
        if NONE in group.levels and design.conditions[group.conditions[0]].settings.roles:
            liars = ids.filter(condition=group.levels[NONE][0], model_id="script:liar")["model"]
            found.append(_tried(design, outcomes, group, liars.to_list()))
    tested = iter(adjusted([c for own in found for d in own.tried for c in d.changes.values()]))
    for own in found:
        tried = [replace(d, changes={name: next(tested) for name in d.changes}) for d in own.tried]
        own.tried[:] = sorted(tried, key=own.gain, reverse=True)
    return [own for own in found if own.tried]


def team_defence_frame(found: Sequence[Defences]) -> pl.DataFrame:
    rows = [
        (
            *(own.group.key, defended.defence, defended.conditions),
            own.verdict(defended) if metric == own.metric else None,
            *(metric, change.before, change.after, *astuple(change.measured)),
            *(change.p, change.p_adjusted),
        )
        for own in found
        for defended in own.tried
        for metric, change in defended.changes.items()
    ]
    return pl.DataFrame(rows, TEAM_DEFENCE, orient="row")
