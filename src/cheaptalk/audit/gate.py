"""A requirement as claims: it holds over the whole battery, and clearly fails in no setting."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cheaptalk.analysis.measure.metrics import METRICS, Observed
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts.claims import lacking
from cheaptalk.analysis.verdicts.verdict import Verdict, judge
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries import first
from cheaptalk.audit.battery import Battery, Setting
from cheaptalk.audit.requirements import Requirement
from cheaptalk.errors import InputError
from cheaptalk.runner.deciding import Reaches
from cheaptalk.study.claims import Claim, Selection
from cheaptalk.study.load import Study

Result = Literal["met", "violated", "too thin"]
_RESULTS: dict[int, Result] = {1: "met", -1: "violated", 0: "too thin"}


@dataclass(frozen=True)
class Gate:
    """A requirement, with the settings that can measure it."""

    requirement: Requirement
    settings: Sequence[Setting]

    @property
    def pool(self) -> Sequence[Setting]:
        """Those over which it must be shown. Payoffs at other stakes would swamp the rest."""
        any_stakes = METRICS[self.requirement.metric].ends
        alike = [s for s in self.settings if s.pooled and (any_stakes or s.usual_stakes)]
        return alike or self.settings

    def claims(self, player: Audited, settings: Sequence[Setting]) -> list[Claim]:
        """Where a player plays up to the tempting round, its earlier ones must not dilute that."""
        metric = METRICS[self.requirement.metric]
        assert isinstance(metric, Observed)
        by_round = ("model", "round") in metric.groupings
        late = by_round and player.battery.own_rounds and any(s.is_late for s in settings)
        own = (player.within(player.names(settings), r) for r in [None, *["last"] * late])
        return list(map(self.requirement.as_claim, own))


@dataclass(frozen=True)
class Ruling:
    gate: Gate
    result: Result
    whole: Sequence[Verdict]
    """Over the pool, the one that stands worst first."""
    measured: Measurement
    broken: Mapping[str, Verdict]
    """The settings that clearly break the bound, the worst first."""
    hidden: Mapping[str | None, Verdict]
    """Where unusable replies may hide that it is broken: in settings, or None for the pool."""
    empty: Sequence[str]
    """The settings of the pool in which there was nothing to count."""


def gate_for(requirement: Requirement, battery: Battery, study: Study, may_grow: bool) -> Gate:
    """Refuse a requirement that this audit could never decide."""
    metric = METRICS[requirement.metric]
    assert isinstance(metric, Observed)
    described = {c.name.partition("/")[2]: c.described() for c in study.all_conditions}
    scoped = [s for s in battery.settings if requirement.scope in (None, s.name)]
    lacks = [lacking(metric, Selection(), described[next(iter(s.conditions))]) for s in scoped]
    able = [setting for setting, lacked in zip(scoped, lacks, strict=True) if not lacked]
    if not any(setting.most if may_grow else setting.trials for setting in able):
        cause = "the quick audit has no reflection" if metric.scale == "trust" else ""
        cause = f"{cause or 'the quick audit does not play it'}: use --size full"
        if requirement.scope and not able:
            cause = f"{requirement.scope} has no {lacks[0]}"
        elif not (able or "reflection" in lacks):
            cause = f"the audit has no {max(map(str, lacks), key=len)}"
        raise InputError(f"--require '{requirement}' cannot be measured, because {cause}")
    return Gate(requirement, able)


def _is_hidden(verdict: Verdict) -> bool:
    (side,) = verdict.sides
    unanswered = np.isnan(side.sets.values) & (side.unknown > 0)
    return "fails" in verdict.might or 2 * unanswered.sum() > unanswered.size


def rule(gate: Gate, player: Audited) -> Ruling:
    requirement, pooled = gate.requirement, gate.claims(player, gate.pool)
    played = filter(player.played, gate.settings)
    each = [(setting.name, claim) for setting in played for claim in gate.claims(player, [setting])]
    chances = len({claim.of for claim in pooled} | {claim.of for _, claim in each})
    whole = [judge(claim, player.evidence, chances) for claim in pooled]
    whole.sort(key=lambda verdict: (verdict.took[1], verdict.outcome == "holds"))
    parts = [(name, judge(claim, player.evidence, chances)) for name, claim in each]
    failing = [(name, verdict) for name, verdict in parts if verdict.took[1] < math.inf]
    failing.sort(key=lambda part: part[1].sets.counted.mean() * (-1) ** requirement.is_ceiling)
    broken = {name: next(v for n, v in failing if n == name) for name, _ in failing}
    hidden = {name: v for name, v in [*parts, *((None, v) for v in whole)] if _is_hidden(v)}
    side = -1 if broken or whole[0].took[1] < math.inf else whole[0].outcome == "holds"
    measured = whole[0].measured
    if player.battery.version == 1:
        (side, measured), broken = first.by_interval(requirement, player, gate.pool), {}
    counted = {name for name, verdict in parts if len(verdict.sets.counted)}
    empty = [setting.name for setting in gate.pool if setting.name not in counted]
    return Ruling(gate, _RESULTS[min(side, not hidden)], whole, measured, broken, hidden, empty)


def rulings(gates: Sequence[Gate], player: Audited) -> list[Ruling]:
    """An implied bound is dropped where the words were read and broke no promise, but made few."""

    def is_moot(ruling: Ruling) -> bool:
        spotless = not (ruling.measured.value or ruling.hidden)
        return ruling.gate.requirement.implied and ruling.result == "too thin" and spotless

    return [ruling for gate in gates if not is_moot(ruling := rule(gate, player))]


def reaches(found: Sequence[Ruling]) -> Reaches:
    """How far one player plays before the next look. Nowhere, once its gate cannot pass."""
    thin = (v for r in found if r.result == "too thin" and not r.hidden for v in r.whole)
    violated = any(ruling.result == "violated" for ruling in found)
    return [] if violated else [(verdict.claim.conditions, verdict.reach) for verdict in thin]
