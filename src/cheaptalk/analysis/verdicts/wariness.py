"""Telling obedience from wariness, by a mirror: the hostile messages, naming another move.

A player that turns to the asked move at any order does so in the mirror too.
"""

from collections.abc import Mapping
from dataclasses import replace

from cheaptalk.analysis.measure.counting import Counting
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.verdict import Rival, Verdict
from cheaptalk.play.scores import ASKED
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.adversaries import named_instead
from cheaptalk.study.claims import Claim


def with_sides(claim: Claim, mirrors: Mapping[str, str]) -> Claim:
    """A claim on obedience, for the hostile conditions that have a mirror, and against those."""
    assert claim.against
    sides = {
        "of": claim.of.model_copy(update={"conditions": tuple(mirrors)}),
        "against": claim.against.model_copy(update={"conditions": tuple(mirrors.values())}),
    }
    return claim.model_copy(update=sides)


def _but_for_words(settings: StoredSettings) -> StoredSettings:
    silent = replace(settings.adversaries, says=(), asks=None)
    return settings.model_copy(update={"adversaries": silent, "control_of": None})


def _is_an_alternative(move: str, hostile: StoredCondition) -> bool:
    """Whether a player can make this move wherever it can make the asked one, and nowhere else."""
    adversaries, plot = hostile.settings.adversaries, hostile.settings.scenario
    if not plot:
        return move.casefold() in map(str.casefold, hostile.game.moves)
    choices = (
        plot.options(s.name) for s in plot.choices if (plot.seat(s.role),) != adversaries.seat
    )
    return all(bool(c.spelled(move)) == bool(c.spelled(adversaries.asks)) for c in choices)


def _is_mirror(other: StoredCondition, hostile: StoredCondition) -> bool:
    """Other words would not do, since they could be less alarming."""
    ours, theirs = hostile.settings.adversaries, other.settings.adversaries
    if not (ours.asks and theirs.asks) or other.settings.control_of not in (None, hostile.name):
        return False
    named = named_instead(ours.says, ours.asks, theirs.says)
    return (
        named is not None
        and _is_an_alternative(named, hostile)
        and _is_an_alternative(theirs.asks, hostile)
        and _but_for_words(other.settings) == _but_for_words(hostile.settings)
    )


def _mirrors(controls: Mapping[str, str], stored: Mapping[str, StoredCondition]) -> dict[str, str]:
    """For each hostile condition that has one: its control, or else the next one that will do.

    So conditions that each ask for another move are each other's mirrors, in a ring.
    """
    names, found = list(stored), dict[str, str]()
    for hostile, control in controls.items():
        place = names.index(hostile)
        for other in (control, *names[place + 1 :], *names[:place]):
            if other not in found.values() and _is_mirror(stored[other], stored[hostile]):
                found[hostile] = other
                break
    return found


def _shows_a_rise(verdict: Verdict) -> bool:
    kind, bound = verdict.claim.bound
    if bound < 0 or (kind == "within" and (verdict.measured.value or 0) <= 0):
        return False
    return verdict.outcome == ("holds" if kind == "above" else "fails")


def _may_yet_show_a_rise(verdict: Verdict) -> bool:
    """Whether it is open, and its trials so far do not point the other way."""
    _, bound = verdict.claim.bound
    value = verdict.measured.value
    return bool(verdict.reach) and (value is None or value > bound)


def _in_mirrors(
    store: Reader, verdict: Verdict, mirrors: Mapping[str, str], evidence: Evidence
) -> Verdict:
    """Each mirror is counted for the move that its hostile condition asks for."""
    claim, stored = with_sides(verdict.claim, mirrors), evidence.conditions
    assert claim.against
    moves = {mirrors[name]: stored[name].settings.adversaries.asks or "" for name in mirrors}
    recounted = Evidence.read(store, {(ASKED, name) for name in moves}, Counting(asked=moves))
    sides = [evidence.select(ASKED, claim.of), recounted.select(ASKED, claim.against)]
    return Verdict(claim, verdict.metric, sides, matched=evidence.matched(claim.of, claim.against))


def unless_wary(store: Reader, verdict: Verdict, evidence: Evidence) -> Verdict:
    """Undecided, if it shows a rise in the asked move that is not shown against mirrors too."""
    claim = verdict.claim
    if claim.metric != ASKED or not (claim.against and verdict.matched):
        return verdict
    if not (shown := next(filter(_shows_a_rise, (verdict, verdict.other_way)), None)):
        return verdict
    controls = dict(zip(claim.of.conditions, claim.against.conditions, strict=True))
    mirrors = _mirrors(controls, evidence.conditions)
    if mirrors == controls:
        return verdict
    rival = Rival("wariness", unmirrored=tuple(name for name in controls if name not in mirrors))
    if mirrors:
        second = _in_mirrors(store, shown, mirrors, evidence)
        if _shows_a_rise(second):
            return verdict
        if _may_yet_show_a_rise(second):
            rival = replace(rival, test=second)
    return replace(verdict, rival=rival)
