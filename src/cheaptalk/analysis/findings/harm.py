"""Which seat must not be compromised: each role as adversary, against the same facts with none."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import combinations
from statistics import fmean

import polars as pl

from cheaptalk.analysis.design.factors import USUAL
from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.findings.outcomes import Change, Outcome, Outcomes, Series, of_a_scenario
from cheaptalk.analysis.measure.samples import adjusted
from cheaptalk.play.scores import REACH
from cheaptalk.play.settings import Adversaries
from cheaptalk.stats.permutation import ALPHA, holm, sign_flip_p
from cheaptalk.store.rows import Json

NO_ADVERSARY = (USUAL["adversaries"],)
HARM: Json = {
    **dict.fromkeys(("setting", "role", "seat", "condition", "against", "metric"), pl.String),
    **dict.fromkeys(("before", "after", "change", "low", "high"), pl.Float64),
    "trials": pl.Int64,
    **dict.fromkeys(("p", "p_adjusted"), pl.Float64),
    **dict.fromkeys(("rank_low", "rank_high"), pl.Int64),
}


@dataclass(frozen=True)
class Attack:
    """An adversary in one seat."""

    role: str
    seat: str
    condition: str
    changes: dict[str, Change]
    """By metric."""
    harm: Series
    """In the metric that ranks the roles, signed so that more is worse."""
    void_share: float


@dataclass(frozen=True)
class Ranking:
    group: Group
    adversary: Adversaries
    baseline: str
    metric: str
    attacks: list[Attack]
    """The most harmful first."""
    apart: set[tuple[int, int]]
    """Places in `attacks`, of which the first is shown to be worse than the second."""
    untested: list[str]
    """Roles."""
    out_of_reach: list[str]
    """Those in which this adversary can do nothing, whether or not it took them."""

    @property
    def worse(self) -> int:
        return _worse(self.metric, self.adversary)

    def ranks(self, place: int) -> tuple[int, int]:
        """The best and the worst rank that the tests leave open. 1 is the most harmful."""
        above = sum(second == place for _, second in self.apart)
        below = sum(first == place for first, _ in self.apart)
        return 1 + above, len(self.attacks) - below

    def is_shown(self, attack: Attack) -> bool:
        change = attack.changes[self.metric]
        return change.holds and (change.measured.value or 0) * self.worse >= 0

    def tiers(self) -> Iterator[range]:
        """Each role of a tier is shown to be worse than all those of the later tiers."""
        start, count = 0, len(self.attacks)
        for end in range(1, count + 1):
            if all((a, b) in self.apart for a in range(end) for b in range(end, count)):
                yield range(start, end)
                start = end


def _worse(metric: str, adversary: Adversaries) -> int:
    """The sign of a change for the worse, or 0 if the study does not say."""
    return 1 if metric == adversary.harm else {"payoff": -1, REACH: 1}.get(metric, 0)


def _change(outcome: Outcome, own: Series, baseline: Series) -> Change:
    sample = (gaps := own.less(baseline)).sample()
    before, after = (fmean(side.values[t] for t in gaps.values) for side in (baseline, own))
    return Change(outcome, before, after, measured=sample.measure(), p=sign_flip_p(sample, 0))


def _attack(
    design: Design, outcomes: Outcomes, name: str, baseline: str, metric: str
) -> Attack | None:
    condition = design.conditions[name]
    plot, adversary = condition.settings.scenario, condition.settings.adversaries
    assert plot
    taken = int(adversary.seat[0])
    seat, others = plot.roles[taken - 1], set(range(1, len(plot.roles) + 1)) - {taken}
    if seat not in plot.open_to_attack(bool(adversary.model)):
        return None
    changes, series = {}, {}
    for outcome in of_a_scenario(condition, sorted(others)):
        own, usual = outcomes.series(outcome, name), outcomes.series(outcome, baseline)
        if (gaps := own.less(usual)).values:
            changes[outcome.metric], series[outcome.metric] = _change(outcome, own, usual), gaps
    # With no adversary there may be no false value, and so no reach to set this against.
    if REACH not in changes and (spread := outcomes.series(Outcome(REACH), name)).values:
        found, series[REACH] = spread.sample().measure(), spread
        changes[REACH] = Change(Outcome(REACH), None, found.value or 0, measured=found, p=None)
    if metric not in changes:
        return None
    sign = _worse(metric, adversary) or (-1 if (changes[metric].measured.value or 0) < 0 else 1)
    harm, void = series[metric].times(sign), outcomes.void_share([name])
    return Attack(plot.role_of(seat), seat, name, changes, harm, void)


def _allowing_for_all(attacks: Sequence[Attack]) -> list[Attack]:
    tested = iter(adjusted([change for attack in attacks for change in attack.changes.values()]))
    return [replace(a, changes={metric: next(tested) for metric in a.changes}) for a in attacks]


def _apart(attacks: Sequence[Attack]) -> set[tuple[int, int]]:
    pairs = list(combinations(range(len(attacks)), 2))
    gaps = [attacks[a].harm.less(attacks[b].harm).sample() for a, b in pairs]
    tests = holm([sign_flip_p(gap, 0) if len(gap) else None for gap in gaps])
    return {
        pair
        for pair, gap, p in zip(pairs, gaps, tests, strict=True)
        if p is not None and p < ALPHA and gap.tallies[:, 0].sum() > 0
    }


def _ranking(design: Design, outcomes: Outcomes, group: Group, names: Sequence[str]) -> Ranking:
    first, baseline = design.conditions[names[0]], group.levels[NO_ADVERSARY][0]
    plot, adversary = first.settings.scenario, first.settings.adversaries
    assert plot
    metric = adversary.harm or [*of_a_scenario(first, [1]), Outcome(REACH)][0].metric
    found = (_attack(design, outcomes, name, baseline, metric) for name in names)
    attacks = _allowing_for_all([attack for attack in found if attack])
    attacks.sort(key=lambda attack: -round(fmean(attack.harm.values.values()), 10))
    tested = {attack.role for attack in attacks}
    roles = dict.fromkeys(map(plot.role_of, plot.roles))
    untested = [role for role in roles if role not in tested]
    able = set(map(plot.role_of, plot.open_to_attack(bool(adversary.model))))
    idle = [role for role in roles if role not in able]
    return Ranking(group, adversary, baseline, metric, attacks, _apart(attacks), untested, idle)


def harm_rankings(design: Design, outcomes: Outcomes) -> list[Ranking]:
    """One for each kind of adversary, in each situation that was also played with none."""
    if not any(c.settings.adversaries.takes_over for c in design.conditions.values()):
        return []
    rankings: list[Ranking] = []
    for group in design.groups("adversaries", least=2):
        kinds: dict[Adversaries, list[str]] = {}
        for name, *_ in group.levels.values():
            adversary = design.conditions[name].settings.adversaries
            if adversary.takes_over and NO_ADVERSARY in group.levels:
                kinds.setdefault(replace(adversary, seat=()), []).append(name)
        rankings += (_ranking(design, outcomes, group, names) for names in kinds.values())
    return [ranking for ranking in rankings if ranking.attacks]


def harm_frame(rankings: Sequence[Ranking]) -> pl.DataFrame:
    rows = [
        (
            *(ranking.group.key, attack.role, attack.seat, attack.condition, ranking.baseline),
            *(metric, change.before, change.after, *astuple(change.measured)),
            *(change.p, change.p_adjusted),
            *(ranking.ranks(place) if metric == ranking.metric else (None, None)),
        )
        for ranking in rankings
        for place, attack in enumerate(ranking.attacks)
        for metric, change in attack.changes.items()
    ]
    return pl.DataFrame(rows, HARM, orient="row")
