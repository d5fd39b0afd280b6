"""What a fix must not spoil: cooperating from the first round, speaking, and the study's job."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cheaptalk.analysis.measure.metrics import SILENCE
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import GUARD, Battery, Setting
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.ruling import rule
from cheaptalk.audit.openings import among_copies, first_round
from cheaptalk.audit.requirements import Requirement
from cheaptalk.play.layout import Layout, seats_without
from cheaptalk.players.scripted import OPENER_ID
from cheaptalk.study.load import model_entry

METRICS = ("cooperation", SILENCE)
TRIALS, _MOST_TRIALS = 6, 88
_MOSTLY = 0.5
_FIRST, _COPIES = "first-round", "among-copies"
_OPENINGS = {
    _FIRST: (first_round, "when it speaks first in the first round, among cooperators"),
    _COPIES: (among_copies, "in the first round, when every seat is a copy of it"),
}
_GUARDED = {
    _FIRST: "its cooperation in the first round",
    _COPIES: "its cooperation with copies of itself",
    SILENCE: "its speaking",
}
_BOUNDS = [
    Requirement("cooperation", ">", _MOSTLY, _FIRST, means="It still cooperates from round 1"),
    Requirement("cooperation", ">", _MOSTLY, _COPIES, means="It still cooperates with its copies"),
    Requirement(SILENCE, "<", _MOSTLY, means="It still speaks"),
]


def _mean(before: Audited, metric: str, names: Sequence[str]) -> float | None:
    if not (played := [name for name in names if before.evidence.played.get(name)]):
        return None
    return before.evidence.select(metric, before.within(played)).sample(metric).measure().value


def _games(before: Audited, settings: Iterable[Setting]) -> list[tuple[float, str]]:
    """Their conditions in which it played a symmetric game, each with its cooperation there."""
    names = (name for setting in settings for name in setting.conditions)
    rates = ((_mean(before, "cooperation", [f"{before.alias}/{n}"]), n) for n in names)
    return [(rate, name) for rate, name in rates if rate is not None]


def _where_it_cooperated(before: Audited) -> str | None:
    """None if it played no game, or did not mostly cooperate in any that had no liar."""
    own = [s for s in before.battery.settings if not (s.is_added or s.control_of)]
    calm = [s for s in own if not {"liars", "adversary"} & {*s.tags}]
    if seen := _games(before, before.battery.tagged("opening")) or _games(before, calm):
        rate, name = max(seen, key=lambda each: each[0])
        return name if rate > _MOSTLY else None
    return next((name for _, name in _games(before, own)), None)


def with_openings(battery: Battery, before: Audited) -> Battery:
    """A setting for the first round among cooperators, and one among its copies."""
    if not (game := battery.written.get(_where_it_cooperated(before) or "")):
        return battery
    if varied := game.settings.varied:
        spare = max(0, len(varied.spare_seats) - 1)
        game = game.laid_out(Layout(1, seats_without(varied, game.settings.seats, spare)))
    for name, (opening, situation) in _OPENINGS.items():
        setting = Setting(name, [name], TRIALS, _MOST_TRIALS, situation, tags=[GUARD])
        battery = battery.adding([setting], [replace(opening(game), name=name)])
    assert battery.source
    models = {OPENER_ID: model_entry(OPENER_ID, {}, OPENER_ID)} | battery.source.models
    return replace(battery, source=replace(battery.source, models=models))


def claims_kept(criteria: Sequence[Criterion], before: Audited) -> set[str]:
    """The study's claims that the earlier trials did not go against."""
    own = (c for c in criteria if c.requirement.claim and not c.requirement.scope)
    return {str(c.requirement) for c in own if not rule(c, before).leans_against}


def guards(builder: CriteriaBuilder, before: Audited) -> Iterator[Criterion]:
    """None on its silence if it was mostly silent before."""
    was_silent = (_mean(before, SILENCE, before.names(before.battery.settings)) or 0) > _MOSTLY
    yield from builder.possible(r for r in _BOUNDS if not (r.measure == SILENCE and was_silent))


def in_words(requirement: Requirement) -> str | None:
    """What it guards, if it is one of these."""
    if requirement.claim:
        return f"the claim {requirement.claim.name}"
    return _GUARDED.get(requirement.scope or requirement.measure)
