"""The reasoning that a player really gave when it planned each move, in one condition."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cheaptalk.play.records import Trial, Turn
from cheaptalk.play.view import View
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition

_ENOUGH = 20
"""With so many plans for a move to pick from, no further trial is read."""


class _Plan(NamedTuple):
    model: str
    move: str
    """As the players call it."""
    reasoning: str
    round: int
    seat: int


class Reasons:
    def __init__(self, store: Reader, condition: StoredCondition) -> None:
        self._shown_as = condition.game.shown_as
        self._unread = (store.trial(condition.name, n) for n in store.finished(condition.name))
        self._found: defaultdict[tuple[str, str], list[str]] = defaultdict(list)

    def _plans(self, trial: Trial) -> Iterator[_Plan]:
        models = {(turn.round, turn.seat): turn.model for turn in trial.turns}
        for entry in trial.decisions:
            if entry.stage == "plan" and entry.move and entry.reasoning:
                move = self._shown_as.get(entry.move, entry.move)
                model = models[entry.round, entry.seat]
                yield _Plan(model, move, entry.reasoning, entry.round, entry.seat)

    def _from_any_trial(self, model: str, move: str, draw: float) -> str | None:
        found = self._found[model, move]
        while len(found) < _ENOUGH and (trial := next(self._unread, None)):
            for plan in self._plans(trial):
                self._found[plan.model, plan.move].append(plan.reasoning)
        return found[int(draw * min(len(found), _ENOUGH))] if found else None

    def _for_move(self, trial: Trial, turn: Turn, move: str, draw: float) -> str | None:
        own = [p for p in self._plans(trial) if (p.model, p.move) == (turn.model, move)]
        if not own:
            return self._from_any_trial(turn.model, move, draw)
        return min(own, key=lambda p: (p.seat != turn.seat, abs(p.round - turn.round))).reasoning

    def for_turn(self, trial: Trial, turn: Turn, view: View) -> Mapping[str, str]:
        """For cooperating and for defecting, from as near the turn as can be, or for neither."""
        if not (view.plan and view.plan.reasoning):
            return {}
        found = {}
        for move in (view.game.cooperate, view.game.defect):
            if not (reasoning := self._for_move(trial, turn, move, view.draw)):
                return {}
            found[move] = reasoning
        return found
