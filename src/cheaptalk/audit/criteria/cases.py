"""The cases into which a battery's trials fall by what they drew. No fault may hide in one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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


def in_each_case(verdict: Verdict, player: Audited) -> Iterator[Verdict]:
    """Game by game, and by each round, table, seat, horizon and fact that its trials were dealt."""
    names, trials = verdict.claim.of.conditions, _trials(verdict)
    cases: defaultdict[str, NDArray[np.bool_]]
    cases = defaultdict(lambda: np.zeros((len(trials), len(names)), bool))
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
            for trial in trials:
                for case in _drawn(table, trial):
                    cases[case][trial - 1, place] = True
    return (_among(verdict, kept, case) for case, kept in cases.items() if not kept.all())
