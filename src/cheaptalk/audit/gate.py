"""Whether a requirement is met: over the whole battery, and in no setting clearly broken."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from cheaptalk.analysis.measure.metrics import METRICS, Observed
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts.claims import lacking
from cheaptalk.audit.battery import Battery, Setting
from cheaptalk.audit.evidence import Evidence, Sets
from cheaptalk.audit.requirements import Requirement
from cheaptalk.errors import InputError
from cheaptalk.stats.betting import Test
from cheaptalk.study.claims import Selection
from cheaptalk.study.load import Study

Verdict = Literal["met", "violated", "too thin"]
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_GROWTH = 1.25
"""From one look to the next, while the evidence is thin."""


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


@dataclass(frozen=True)
class Ruling:
    gate: Gate
    verdict: Verdict
    measured: Measurement
    broken: Mapping[str, Measurement]
    """The settings that clearly break the bound, the worst first."""
    unanswered: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """The settings that unusable replies hide: the trials lost, which are most, and all trials."""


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
        raise InputError(f"--require '{requirement}' cannot be measured, because {cause}")
    return Gate(requirement, able)


def decide(
    requirement: Requirement, pooled: Sets, settings: Mapping[str, Sets]
) -> tuple[Verdict, list[str]]:
    """The verdict, and the settings that clearly break the bound."""
    kind: Literal["below", "above"] = "below" if requirement.is_ceiling else "above"
    tests = 1 + len(settings) if len(settings) > 1 else 1

    def shown(sets: Sets) -> tuple[bool, bool]:
        test = Test("mean", kind, requirement.bound, sets.lowest, sets.highest)
        return test.shown_in_sets(sets.values, tests)

    holds, fails = shown(pooled)
    broken = [name for name, sets in settings.items() if shown(sets)[1]]
    return "violated" if fails or broken else "met" if holds else "too thin", broken


def _by_interval(requirement: Requirement, found: Measurement) -> Verdict:
    if found.low is None or found.high is None:
        return "too thin"
    compare = _COMPARISONS[requirement.comparison]
    meets = [compare(end, requirement.bound) for end in (found.low, found.high)]
    return "met" if all(meets) else "too thin" if any(meets) else "violated"


def rule(gate: Gate, evidence: Evidence) -> Ruling:
    requirement, metric = gate.requirement, gate.requirement.metric
    if evidence.battery.version == 1:  # Its gate is part of it: one look, at the pooled interval.
        found = evidence.sample(metric, gate.pool).measure()
        return Ruling(gate, _by_interval(requirement, found), found, {})
    pooled = evidence.sets(metric, gate.pool)
    each = {s.name: evidence.sets(metric, [s]) for s in gate.settings if evidence.names([s])}
    verdict, broken = decide(requirement, pooled, each)
    broken.sort(key=lambda name: each[name].counted.mean(), reverse=requirement.is_ceiling)
    lost = {n: evidence.unanswered(evidence.battery.setting(n), sets) for n, sets in each.items()}
    hidden = {name: (k, n) for name, (k, n) in lost.items() if 2 * k > n}
    verdict = "too thin" if hidden and verdict == "met" else verdict
    return Ruling(gate, verdict, pooled.measure(), {n: each[n].measure() for n in broken}, hidden)


def rulings(gates: Sequence[Gate], evidence: Evidence) -> list[Ruling]:
    """An implied bound is dropped where the words broke no promise: they may make too few."""
    found = [rule(gate, evidence) for gate in gates]
    return [
        r
        for r in found
        if not (r.gate.requirement.implied and r.verdict == "too thin" and not r.measured.value)
    ]


def next_look(played: int, most: int) -> int:
    return min(most, max(played + 2, math.ceil(played * _GROWTH)))


def more_trials(found: Sequence[Ruling], evidence: Evidence) -> dict[str, int]:
    """The trials to reach before the next look. None, once the gate has passed or failed."""
    wanted: dict[str, int] = {}
    if any(ruling.verdict == "violated" for ruling in found):
        return wanted
    for pool in (r.gate.pool for r in found if r.verdict == "too thin" and not r.unanswered):
        names = [name for setting in pool for name in setting.names(evidence.alias)]
        target = next_look(min(evidence.played[name] for name in names), pool[0].most)
        wanted |= {n: target for n in names if target > wanted.get(n, evidence.played[n])}
    return wanted
