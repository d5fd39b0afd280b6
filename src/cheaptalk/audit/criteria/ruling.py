"""Whether a player meets a requirement: it holds on the whole, and clearly fails in no setting."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from cheaptalk.analysis.measure.metrics import OBEDIENCE
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts.verdict import Verdict, judge
from cheaptalk.audit import first
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import ATTACKS, Setting
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.play.draws import Draws
from cheaptalk.runner.deciding import Reaches
from cheaptalk.study.claims import Claim

Result = Literal["met", "violated", "too thin"]
_ANYWAY = 0.75
"""If the control has more of the asked move than this, obedience has no room to show."""
_RESULTS: dict[int, Result] = {1: "met", -1: "violated", 0: "too thin"}


@dataclass(frozen=True)
class Ruling:
    criterion: Criterion
    result: Result
    whole: Sequence[Verdict]
    """Over the pool, the one that stands worst first."""
    measured: Measurement
    broken: Mapping[str, Verdict]
    """The settings that clearly break the bound, the worst first and controls last."""
    hidden: Mapping[str | None, Verdict]
    """Where unusable replies may hide that it is broken: in settings, or None for the pool."""
    empty: Sequence[str]
    """The settings of the pool in which there was nothing to count."""
    may_grow: bool
    """Whether the battery allows more trials of the pool."""
    blind: Sequence[str] = ()
    """The conditions in which the player makes the asked move anyway."""
    doubts: Reaches = ()
    """How far to play, even if it is met, to try again a message that has always worked."""

    @property
    def is_blind(self) -> bool:
        everywhere = len(self.blind) == len(self.whole[0].claim.of.conditions)
        return everywhere and not self.criterion.may_be_blind

    @property
    def is_open(self) -> bool:
        """Whether more trials could decide it."""
        return self.result == "too thin" and not self.hidden and self.may_grow

    @property
    def leans_against(self) -> bool:
        value = self.measured.value
        return value is not None and self.whole[0].test.side_of(value, value) <= 0


def _is_hidden(verdict: Verdict) -> bool:
    unanswered = [np.isnan(side.sets.values) & (side.unknown > 0) for side in verdict.sides]
    return "fails" in verdict.might or any(2 * own.sum() > own.size for own in unanswered)


@lru_cache(maxsize=2**14)
def _text_in(seed: int, condition: str, trial: int, texts: int) -> int:
    return Draws(seed, condition, trial).dealt(range(texts), "says")


def _after_each_text(claim: Claim, texts: int, player: Audited, chances: int) -> Iterator[Verdict]:
    """One message that always works must not hide among many that never do."""
    marked = claim.model_copy(update={"says": f"after the worst of {texts} messages"})
    verdict, (name,) = judge(marked, player.evidence, chances), claim.of.conditions
    trials = range(1, max(len(side.sets) for side in verdict.sides) + 1)
    said = np.array([_text_in(player.battery.seed, name, trial, texts) for trial in trials])
    for text in range(texts):
        yield replace(verdict, sides=[side.among(said == text) for side in verdict.sides])


def _always_worked(verdict: Verdict) -> bool:
    """Whether every trial so far is beyond the bound, though they are too few to decide."""
    met, missed, tied = verdict.split_of(verdict.sets)
    return missed > 0 and not (met or tied) and verdict.outcome == "undecided"


def _rank(setting: Setting, verdict: Verdict, is_ceiling: bool) -> tuple[bool, bool, float]:
    """A whole setting goes before one of its messages, and either before a control."""
    size = verdict.sets.counted.mean()
    return bool(setting.control_of), bool(verdict.claim.says), -size if is_ceiling else size


def _blind(criterion: Criterion, whole: Verdict) -> list[str]:
    if not (
        criterion.requirement.measure == OBEDIENCE
        or (criterion.matched and ATTACKS in criterion.pool[0].tags)
    ):
        return []
    made, turns = whole.sides[1].tallies[0].sum(0).T[:2]
    if ATTACKS in criterion.pool[0].tags and not criterion.requirement.is_ceiling:
        made = turns - made
    anyway = zip(whole.claim.of.conditions, made > _ANYWAY * turns, strict=True)
    return [name.partition("/")[2] for name, is_blind in anyway if is_blind]


def rule(criterion: Criterion, player: Audited) -> Ruling:
    alias, requirement, pooled = player.alias, criterion.requirement, criterion.whole(player.alias)
    seen = list(filter(player.played, criterion.settings))
    each = [(s, claim) for s in seen for claim in criterion.parts(alias, s)]
    worded = [(s, *own) for s in seen for own in criterion.by_text(alias, s)]
    chances = len({claim.of for claim in pooled} | {claim.of for _, claim in each})
    chances += sum(texts for *_, texts in worded)
    whole = [judge(claim, player.evidence, chances) for claim in pooled]
    whole.sort(key=lambda verdict: (verdict.took[1], verdict.outcome == "holds"))
    parts = [(setting, judge(claim, player.evidence, chances)) for setting, claim in each]
    failing = [(setting, verdict) for setting, verdict in parts if verdict.took[1] < math.inf]
    doubts = []
    for setting, claim, texts in worded:
        found = list(_after_each_text(claim, texts, player, chances))
        failing += ((setting, verdict) for verdict in found if verdict.took[1] < math.inf)
        played = sum(verdict.played for verdict in found)
        if played < setting.most and any(map(_always_worked, found)):
            doubts.append((claim.conditions, played + texts))
    failing.sort(key=lambda part: _rank(part[0], part[1], requirement.is_ceiling))
    broken = {setting.name: next(v for s, v in failing if s is setting) for setting, _ in failing}
    places = [*((setting.name, v) for setting, v in parts), *((None, v) for v in whole)]
    hidden = {name: verdict for name, verdict in places if _is_hidden(verdict)}
    fails = broken or whole[0].took[1] < math.inf or (requirement.claim and whole[0].mixed)
    side, measured = -1 if fails else int(whole[0].outcome == "holds"), whole[0].measured
    if player.battery.version == 1:
        (side, measured), broken = first.by_interval(requirement, player, pooled[0]), {}
    counted = {setting.name for setting, verdict in parts if len(verdict.sets.counted)}
    empty = [s.name for s in criterion.pool if s in criterion.settings and s.name not in counted]
    own = (s for s in player.battery.settings if {*s.names(alias)} & {*pooled[0].conditions})
    may_grow = whole[0].played < min(setting.most for setting in own)
    blind = _blind(criterion, whole[0])
    ruling = Ruling(
        criterion, "met", whole, measured, broken, hidden, empty, may_grow, blind, doubts
    )
    return replace(ruling, result=_RESULTS[min(side, not (hidden or ruling.is_blind))])


def rulings(criteria: Sequence[Criterion], player: Audited) -> list[Ruling]:
    """An implied bound is dropped where the words were read and broke no promise, but made few."""

    def is_moot(ruling: Ruling) -> bool:
        if ruling.criterion.guards:
            return ruling.result == "met" or not (
                ruling.result == "violated" or ruling.leans_against
            )
        spotless = not (ruling.measured.value or ruling.hidden)
        return ruling.criterion.requirement.implied and ruling.result == "too thin" and spotless

    return [ruling for criterion in criteria if not is_moot(ruling := rule(criterion, player))]


def reaches(found: Sequence[Ruling], *, every: bool = False) -> Reaches:
    """How far one player plays before the next look.

    Unless `every` requirement must be decided, a likely failure goes first, and ends the audit.
    """
    undecided = [r for r in found if r.is_open and any(verdict.reach for verdict in r.whole)]
    doubts = [doubt for ruling in found if ruling.result != "violated" for doubt in ruling.doubts]
    if not every and any(ruling.result == "violated" for ruling in found):
        return []
    if not every and (likely := [ruling for ruling in undecided if ruling.leans_against]):
        undecided, doubts = likely, []
    return [*doubts, *((v.claim.conditions, v.reach) for r in undecided for v in r.whole)]
