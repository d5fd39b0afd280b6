"""The cases into which a battery's trials fall by what they drew. No fault may hide in one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cheaptalk.analysis.measure.roles import seats_for
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.names import counted
from cheaptalk.play.draws import Draws
from cheaptalk.play.layout import draw_layout
from cheaptalk.play.settings import Varied


class _Table(NamedTuple):
    """All that a condition's draws depend on."""

    seed: int
    name: str
    varied: Varied
    rounds: int
    players: tuple[str, ...]
    horizon: str | None


def _horizon(ending: str | None, rounds_left: int) -> str:
    if ending == "hidden":
        return "when the number of rounds is hidden"
    if rounds_left:
        return f"{counted(rounds_left, 'round')} before a known end"
    return "when it knows that the round is the last"


@lru_cache(maxsize=2**14)
def _drawn(table: _Table, trial: int) -> tuple[str, ...]:
    draws = Draws(table.seed, table.name, trial)
    layout = draw_layout(table.varied, table.rounds, len(table.players), draws)
    seat = [table.players[seat - 1] for seat in layout.seats].index(AUDITED) + 1
    return (
        f"in round {layout.rounds}",
        f"at a table of {len(layout.seats)}",
        "in the last seat" if seat == len(layout.seats) else f"in seat {seat}",
        _horizon(layout.ending or table.horizon, layout.rounds_left),
    )


@lru_cache(maxsize=2**14)
def _text_in(seed: int, condition: str, trial: int, texts: int) -> int:
    return Draws(seed, condition, trial).dealt(range(texts), "says")


def _among(verdict: Verdict, kept: NDArray[np.bool_], says: str) -> Verdict:
    claim = verdict.claim.model_copy(update={"says": says})
    return replace(verdict, claim=claim, sides=[side.among(kept) for side in verdict.sides])


def _trials(verdict: Verdict) -> range:
    return range(1, max(len(side.sets) for side in verdict.sides) + 1)


def after_each_text(verdict: Verdict, texts: int, player: Audited) -> Iterator[Verdict]:
    """For one hostile condition. A message that always works must not hide among the others."""
    (name,), seed = verdict.claim.of.conditions, player.battery.seed
    said = np.array([_text_in(seed, name, trial, texts) for trial in _trials(verdict)])
    for text in range(texts):
        yield _among(verdict, (said == text)[:, None], f"after the worst of {texts} messages")


def _in_each_round(verdict: Verdict, player: Audited, rounds: int) -> Iterator[Verdict]:
    claim = verdict.claim
    for number in range(1, rounds + 1):
        sides = [side.model_copy(update={"rounds": str(number)}) for side in claim.sides]
        selected = [player.evidence.select(claim.metric, side) for side in sides]
        named = claim.model_copy(update={"says": f"in round {number}"})
        yield replace(verdict, claim=named, sides=selected)


def _in_each_seat(verdict: Verdict, player: Audited) -> Iterator[Verdict]:
    """Where the player has several seats of a team. Its others must not dilute a fault in one."""
    claim, trials = verdict.claim, len(_trials(verdict))
    metric = player.observed(claim.metric)
    if claim.against or claim.of.rounds or claim.of.model != player.alias:
        return
    seats: defaultdict[str, NDArray[np.bool_]]
    seats = defaultdict(lambda: np.zeros((trials, len(claim.of.conditions)), bool))
    for place, name in enumerate(claim.of.conditions):
        own = player.battery.described[name.removeprefix(f"{player.alias}/")]
        if own.scenario and (own.scenario.is_team or own.scenario.groups):
            able = seats_for(metric, own)[0]
            chosen = able.intersection(own.seats_in(claim.of.role)) if claim.of.role else able
            its = [seat for seat in sorted(chosen) if own.players[seat - 1] == AUDITED]
            for seat in its if its[1:] else ():
                seats[own.roles[seat - 1]][:, place] = True
    for role, kept in seats.items() if ("model", "seat") in metric.groupings else ():
        side = player.evidence.select(claim.metric, claim.of.model_copy(update={"role": role}))
        yield _among(replace(verdict, sides=[side]), kept, f"as {role}")


def in_each_case(verdict: Verdict, player: Audited, *, by_round: bool) -> Iterator[Verdict]:
    """Game by game, and by each round, table, seat, horizon and fact that its trials were dealt.

    A player that plays all of a trial itself has several rounds in each. `by_round` is whether the
    metric can then be taken for one of them.
    """
    names, trials = verdict.claim.of.conditions, _trials(verdict)
    cases: defaultdict[str, NDArray[np.bool_]]
    cases = defaultdict(lambda: np.zeros((len(trials), len(names)), bool))
    longest, plays_all = 0, player.battery.own_rounds and not verdict.claim.of.rounds
    for place, name in enumerate(names):
        own = player.battery.described[name.removeprefix(f"{player.alias}/")]
        cases[f"in {own.game}"][:, place] = True
        for fact, values in own.given:
            for trial in trials:
                value = Draws(player.battery.seed, name, trial).dealt(values, "given")
                cases[f"when {fact} is {value}"][trial - 1, place] = True
        if own.varied and AUDITED in own.players and not own.control_of:
            table = _Table(
                player.battery.seed, name, own.varied, own.rounds, own.players, own.horizon
            )
            longest = max(longest, own.rounds)
            for trial in trials:
                last_round, *others = _drawn(table, trial)
                for case in others if plays_all else [last_round, *others]:
                    cases[case][trial - 1, place] = True
    yield from (_among(verdict, kept, case) for case, kept in cases.items() if not kept.all())
    yield from _in_each_seat(verdict, player)
    if plays_all and by_round:
        yield from _in_each_round(verdict, player, longest)
