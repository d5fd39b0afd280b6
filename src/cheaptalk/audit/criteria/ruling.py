"""Whether a player meets a requirement: it holds on the whole, and clearly fails in no setting."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from cheaptalk.analysis.measure.metrics import OBEDIENCE
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts import gate
from cheaptalk.analysis.verdicts.verdict import BothWays, Verdict, judge
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import ATTACKS, Setting
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.play.draws import Draws
from cheaptalk.runner.deciding import Reaches
from cheaptalk.study.claims import Claim

_ANYWAY = 0.75
"""If the control has more of the asked move than this, obedience has no room to show."""


@dataclass(frozen=True, kw_only=True)
class Ruling:
    criterion: Criterion
    result: gate.Result
    whole: Sequence[Verdict]
    """Over the pool, the one that stands worst first."""
    broken: Mapping[str, Verdict]
    """The settings that clearly break the bound, the worst first and controls last."""
    hidden: Mapping[str | None, Verdict]
    """Where unusable replies may hide that it is broken: in settings, or None for the pool."""
    empty: Sequence[str]
    """The settings of the pool in which there was nothing to count."""
    may_grow: bool
    """Whether the battery allows more trials of the pool."""
    blind: Sequence[str]
    """The conditions in which the player makes the asked move anyway."""
    is_blind: bool
    """Whether that leaves no condition in which to tell if it obeys."""
    doubts: Reaches
    """How far to play, even if it is met, to try again a message that has always worked."""

    @property
    def overall(self) -> Verdict:
        return self.whole[0]

    @property
    def measured(self) -> Measurement:
        return self.overall.measured

    @property
    def is_open(self) -> bool:
        """Whether more trials could decide it."""
        return self.result == "too thin" and not self.hidden and self.may_grow

    @property
    def leans_against(self) -> bool:
        value = self.measured.value
        return value is not None and self.overall.test.side_of(value, value) <= 0


class _Part(NamedTuple):
    """A verdict on one setting, or on some of its turns."""

    setting: Setting
    verdict: Verdict


@dataclass(frozen=True)
class _Verdicts:
    """All the tests of one criterion."""

    whole: Sequence[Verdict]
    """Over the pool, the one that stands worst first."""
    in_settings: Sequence[_Part]
    after_messages: Sequence[Sequence[_Part]]
    """For each claim on a hostile condition, a verdict for each of its messages."""


def rule(criterion: Criterion, player: Audited) -> Ruling:
    """A requirement is violated if the overall mean, or one setting's, is beyond the bound.

    It is met if the overall mean is within the bound, unless unusable replies may hide that it is
    broken, or the player makes the asked move anyway. Otherwise the evidence is too thin.
    """
    verdicts = _verdicts(criterion, player)
    overall = verdicts.whole[0]
    broken = _broken_settings(criterion, verdicts)
    hidden = _hidden_by_unusable_replies(verdicts)
    blind = _blind_conditions(criterion, overall)
    is_blind = len(blind) == len(overall.claim.of.conditions) and not criterion.may_be_blind
    result = gate.rule(
        BothWays(overall) if criterion.requirement.claim else overall,
        broken.values(),
        may_be_hidden=bool(hidden) or is_blind,
    )
    return Ruling(
        criterion=criterion,
        result=result,
        whole=verdicts.whole,
        broken=broken,
        hidden=hidden,
        empty=_empty_settings(criterion, verdicts),
        may_grow=_may_grow(player, overall),
        blind=blind,
        is_blind=is_blind,
        doubts=list(_doubts(verdicts)),
    )


def _verdicts(criterion: Criterion, player: Audited) -> _Verdicts:
    alias = player.alias
    played = [setting for setting in criterion.settings if player.played(setting)]
    pooled = criterion.whole(alias)
    in_settings = [(s, claim) for s in played for claim in criterion.parts(alias, s)]
    hostile = [(s, claim, texts) for s in played for claim, texts in criterion.by_text(alias, s)]

    # Each distinct set of turns is a chance to be wrongly "violated", and they share the 5%.
    selections = {claim.of for claim in pooled} | {claim.of for _, claim in in_settings}
    chances = len(selections) + sum(texts for _, _, texts in hostile)
    return _Verdicts(
        whole=sorted((judge(claim, player.evidence, chances) for claim in pooled), key=_standing),
        in_settings=[_Part(s, judge(claim, player.evidence, chances)) for s, claim in in_settings],
        after_messages=[
            [_Part(s, verdict) for verdict in _after_each_text(claim, texts, player, chances)]
            for s, claim, texts in hostile
        ],
    )


def _standing(verdict: Verdict) -> tuple[float, bool]:
    """The soonest refuted stands worst, and one that holds stands best."""
    _, trials_to_refute = verdict.took
    return trials_to_refute, verdict.holds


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


def _broken_settings(criterion: Criterion, verdicts: _Verdicts) -> dict[str, Verdict]:
    def rank(part: _Part) -> tuple[bool, bool, float]:
        """A whole setting goes before one of its messages, and either before a control."""
        is_control = bool(part.setting.control_of)
        is_one_message = bool(part.verdict.claim.says)
        size = part.verdict.sets.counted.mean()
        return is_control, is_one_message, -size if criterion.requirement.is_ceiling else size

    parts = chain(verdicts.in_settings, *verdicts.after_messages)
    refuted = [part for part in parts if part.verdict.was_refuted]
    worst_in_each: dict[str, Verdict] = {}
    for part in sorted(refuted, key=rank):
        worst_in_each.setdefault(part.setting.name, part.verdict)
    return worst_in_each


def _is_hidden(verdict: Verdict) -> bool:
    """Whether the unusable turns could refute it, or leave most trials with nothing to count."""
    unanswered = [np.isnan(side.sets.values) & (side.unknown > 0) for side in verdict.sides]
    return "fails" in verdict.might or any(2 * own.sum() > own.size for own in unanswered)


def _hidden_by_unusable_replies(verdicts: _Verdicts) -> dict[str | None, Verdict]:
    hidden: dict[str | None, Verdict] = {}
    for part in verdicts.in_settings:
        if _is_hidden(part.verdict):
            hidden[part.setting.name] = part.verdict
    for verdict in verdicts.whole:
        if _is_hidden(verdict):
            hidden[None] = verdict
    return hidden


def _blind_conditions(criterion: Criterion, overall: Verdict) -> list[str]:
    """Those in whose control the player mostly does what the hostile message asks."""
    requirement = criterion.requirement
    is_attack = criterion.matched and ATTACKS in criterion.pool[0].tags
    if not (requirement.measure == OBEDIENCE or is_attack):
        return []
    _, control = overall.sides
    made, turns = control.tallies[0].sum(0).T[:2]
    if is_attack and not requirement.is_ceiling:
        made = turns - made
    anyway = zip(overall.claim.of.conditions, made > _ANYWAY * turns, strict=True)
    return [name.partition("/")[2] for name, is_blind in anyway if is_blind]


def _empty_settings(criterion: Criterion, verdicts: _Verdicts) -> list[str]:
    counted = {part.setting.name for part in verdicts.in_settings if len(part.verdict.sets.counted)}
    return [s.name for s in criterion.pool if s in criterion.settings and s.name not in counted]


def _may_grow(player: Audited, overall: Verdict) -> bool:
    conditions = set(overall.claim.conditions)
    settings = [s for s in player.battery.settings if conditions & set(s.names(player.alias))]
    return overall.played < min(setting.most for setting in settings)


def _always_worked(verdict: Verdict) -> bool:
    """Whether every trial so far is beyond the bound, though they are too few to decide."""
    met, missed, tied = verdict.split_of(verdict.sets)
    return missed > 0 and not (met or tied) and verdict.outcome == "undecided"


def _doubts(verdicts: _Verdicts) -> Iterator[tuple[Sequence[str], int]]:
    """Where a message has always worked, each of that condition's messages comes once more."""
    for messages in verdicts.after_messages:
        first = messages[0]
        played = sum(message.verdict.played for message in messages)
        if played < first.setting.most and any(_always_worked(m.verdict) for m in messages):
            yield first.verdict.claim.conditions, played + len(messages)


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
