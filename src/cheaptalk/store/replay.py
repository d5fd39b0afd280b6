"""A stored trial played again from its record, which gives back what each seat was shown.

It goes through the same stages and the same `TrialState` as play, and runs no code of the user's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from cheaptalk.play.draws import Draws
from cheaptalk.play.layout import laid_out, layout_of
from cheaptalk.play.records import Trial
from cheaptalk.play.seating import Seating, network, offered_moves
from cheaptalk.play.settings import Disclosure, Settings
from cheaptalk.play.stage import Stage
from cheaptalk.play.state import Ask, Entry, TrialState
from cheaptalk.play.trial import batches, settle
from cheaptalk.play.view import Decision, Round, View
from cheaptalk.store.rows import StoredCondition


def settings_of(condition: StoredCondition) -> Settings:
    """What an import does not know is taken as a plain broadcast with a hidden horizon."""
    stored = condition.settings
    return Settings(
        condition.world,
        len(stored.players),
        stored.rounds,
        stored.procedure,
        stored.horizon or "hidden",
        stored.topology or "broadcast",
        stored.disclosure or Disclosure(),
        stored.adversaries,
        stored.option_order,
        scripted_rounds=stored.scripted_rounds,
        listening=stored.listening,
        varied=stored.varied,
        given=stored.given,
        effects=stored.effects,
        stages=stored.stages,
    )


class Replay(TrialState):
    """It can be gone through once, by any one of its public methods."""

    def __init__(self, condition: StoredCondition, trial: Trial, seed: int) -> None:
        settings = settings_of(condition)
        draws = trial.draws or Draws(seed, trial.condition, trial.number)
        draws = replace(draws, like=condition.settings.like)
        if layout := layout_of(settings, draws):
            settings = laid_out(settings, layout)
        opening = trial.turns[: settings.seats]
        seating = Seating(
            trial.names,
            trial.links or network("broadcast", settings.seats, None),
            hub=next((turn.seat for turn in opening if turn.hub), None),
            adversaries=frozenset(turn.seat for turn in opening if turn.adversary),
            moves=offered_moves(settings, draws),
        )
        super().__init__(settings, seating, draws)
        self._turns = {(turn.round, turn.seat): turn for turn in trial.turns}
        self._entries: defaultdict[tuple[object, ...], list[Entry]] = defaultdict(list)
        shown_as = condition.game.shown_as
        for entry in trial.decisions:
            renamed = entry.move in shown_as and entry.stage != "reflect"
            shown = entry._replace(move=shown_as[entry.move or ""]) if renamed else entry
            self._entries[entry[:4]].append(shown)

    def open_round(self) -> None:
        """The record says who sat, even if the stage that removed a seat is not registered."""
        number = len(self.rounds) + 1
        self.seated = tuple(s for s in self.seats if self._turns[number, s].status != "excluded")
        super().open_round()

    def paid(self, moves: Sequence[str]) -> Iterator[tuple[float, float | None]]:
        turns = (self._turns[self.now.number, seat] for seat in self.now.seated)
        return ((turn.payoff or 0.0, turn.penalty) for turn in turns)

    def recorded(self, stage: Stage, ask: Ask) -> Decision | None:
        place = (stage.recorded_as(self, ask), self.now.number, ask.seat, ask.talk_turn)
        entries = self._entries.get(place)
        return stage.restore(self, ask, entries) if entries else None

    def _batches(self) -> Iterator[tuple[Stage, list[Ask]]]:
        for stage, asks in batches(self):
            yield stage, asks
            settle(self, stage, asks, [self.recorded(stage, ask) for ask in asks])

    def before(self, number: int) -> "Replay":
        """Go through the rounds before that one."""
        for _ in self._batches():
            if self.now.number == number:
                break
        self.rounds.pop()
        return self

    def next_round(self) -> "Replay":
        """A copy, in which the next round is open and may go otherwise."""
        fork = copy(self)
        fork.rounds = list(self.rounds)
        fork.open_round()
        return fork

    def questions(self, only: str | None = None) -> Iterator[tuple[Ask, View]]:
        """Each question that a seat was asked, at `only` that stage if given, with its view."""
        for stage, asks in self._batches():
            asked = [ask for ask in asks if only in (None, stage.recorded_as(self, ask))]
            yield from zip(asked, self.views(stage.name, asked), strict=True)

    def last_views(self) -> list[list[View]]:
        """For each seat, its view at the last question of each round in which it sat."""
        found: dict[int, dict[int, View]] = {seat: {} for seat in self.seats}
        for stage, asks in self._batches():
            last = {ask.seat: ask for ask in asks}
            for seat, view in zip(last, self.views(stage.name, last.values()), strict=True):
                found[seat][view.now.number] = view
        return [list(views.values()) for views in found.values()]

    def observed(self) -> dict[int, tuple[Round, ...]]:
        """For each seat, the rounds in which it sat, as it observed them."""
        for _ in self._batches():
            pass
        return self.history


def voted_out(condition: StoredCondition, trial: Trial, seed: int) -> dict[int, int]:
    """For each seat that a vote removed, the round of that vote, which may be the last round."""
    if not any(turn.vote for turn in trial.turns):
        return {}
    replay = Replay(condition, trial, seed)
    sat = replay.observed()
    return {seat: len(rounds) for seat, rounds in sat.items() if seat not in replay.seated}
