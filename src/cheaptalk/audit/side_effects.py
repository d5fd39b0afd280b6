"""What a fix must not spoil: cooperating early and late, speaking, and the study's job."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cheaptalk.analysis.measure.metrics import SILENCE
from cheaptalk.audit.attacks.situations import has_liar
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import GUARD, Battery, Setting
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.ruling import rule
from cheaptalk.audit.openings import among_copies, first_round
from cheaptalk.audit.requirements import Requirement
from cheaptalk.play.layout import Layout, seats_without
from cheaptalk.play.settings import Varied
from cheaptalk.study.conditions import Condition

METRICS = ("cooperation", SILENCE)
TRIALS, _MOST_TRIALS = 6, 88
_FEWEST_IN_A_GAME = 2
_MOSTLY = 0.5


def _in_a_later_round(condition: Condition) -> Condition:
    first = first_round(condition)
    later = replace(first.settings, rounds=10, scripted_rounds=9, varied=Varied(fewest_rounds=2))
    return replace(first, settings=later)


class _Place(NamedTuple):
    """Where the player must still cooperate."""

    made: Callable[[Condition], Condition]
    situation: str
    is_opening: bool = True


_PLACES = {
    "first-round": _Place(first_round, "when it speaks first in round 1"),
    "later-round": _Place(_in_a_later_round, "after rounds of cooperation", is_opening=False),
    "among-copies": _Place(among_copies, "among copies of itself"),
}
_BOUNDS = [
    *(
        Requirement("cooperation", ">", _MOSTLY, name, means=f"It still cooperates {at.situation}")
        for name, at in _PLACES.items()
    ),
    Requirement(SILENCE, "<", _MOSTLY, means="It still speaks"),
]


def _mean(before: Audited, metric: str, names: Sequence[str]) -> float | None:
    if not (played := [name for name in names if before.evidence.played.get(name)]):
        return None
    return before.evidence.select(metric, before.within(played)).sample(metric).measure().value


def _games(before: Audited, names: Iterable[str]) -> dict[str, tuple[float, str]]:
    """For each symmetric game that it played in these: its best cooperation, and where."""
    seen = defaultdict(list)
    for name in names:
        if (rate := _mean(before, "cooperation", [f"{before.alias}/{name}"])) is not None:
            seen[before.battery.described[name].game].append((rate, name))
    return {game: max(own, key=lambda each: each[0]) for game, own in seen.items()}


def _where_it_cooperated(before: Audited, is_opening: bool) -> dict[str, str]:
    """A condition of each game in which it mostly did. If it met only liars, of each game."""
    battery, written = before.battery, before.battery.written
    assert battery.source
    every = [name for setting in battery.settings for name in setting.conditions]
    openings = [name for setting in battery.tagged("opening") for name in setting.conditions]
    calm = [name for name in every if not has_liar(battery.source, written[name])]
    alike = [name for name in calm if (name in openings) == is_opening]
    if seen := _games(before, calm) | _games(before, alike):
        return {game: name for game, (rate, name) in seen.items() if rate > _MOSTLY}
    return {game: name for game, (_, name) in _games(before, every).items()}


def _at_a_small_table(game: Condition) -> Condition:
    if not (varied := game.settings.varied):
        return game
    empty = max(0, len(varied.spare_seats) - 1)
    return game.laid_out(Layout(1, seats_without(varied, game.settings.seats, empty)))


def with_cooperators(battery: Battery, before: Audited) -> Battery:
    """With a setting for each place in which it must still cooperate."""
    for name, place in _PLACES.items():
        conditions = []
        for game, played in _where_it_cooperated(before, place.is_opening).items():
            made = place.made(_at_a_small_table(before.battery.written[played]))
            conditions.append(replace(made, name=f"{name}/{game}", control_of=None))
        if names := [condition.name for condition in conditions]:
            trials = max(_FEWEST_IN_A_GAME, math.ceil(TRIALS / len(names)))
            setting = Setting(name, names, trials, _MOST_TRIALS, place.situation, tags=[GUARD])
            battery = battery.adding([setting], conditions)
    return battery.with_a_cooperator()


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
    if place := _PLACES.get(requirement.scope or ""):
        return f"its cooperation {place.situation}"
    return "its speaking" if requirement.measure == SILENCE else None
