"""All seats move, privately and at once. A missing move voids the round."""

from collections import defaultdict
from collections.abc import Iterator

from cheaptalk.play.stage import Answers, Stage
from cheaptalk.play.state import Ask, Audience, TrialState
from cheaptalk.play.view import Decision, Outcome


def _bound(state: TrialState) -> dict[int, str]:
    promises = state.now.promises if state.settings.effects.binds else {}
    return {seat: own[0] for seat, own in promises.items()}


def _executed(state: TrialState, seat: int) -> str:
    chosen, noise = state.now.chosen[seat], state.settings.procedure.noise
    if noise and (draw := state.draws.uniform("slip", state.now.number, "act", seat)) < noise:
        others = [move for move in state.settings.shown_game.moves if move != chosen]
        return others[int(draw / noise * len(others))]
    return chosen


def _as_seen(state: TrialState, seat: int, watcher: int) -> Outcome:
    """A penalty gives away an announcement, so each sees only that for what it was told itself."""
    own = state.now.outcomes[seat]
    if watcher == seat:
        return own
    hears = watcher in state.listeners[seat]
    if own.penalty is not None and state.settings.procedure.audience == "each":
        lost = state.penalty(seat, state.now.told(seat, watcher)) if hears else None
        return Outcome(
            own.player, own.move, round(own.payoff + own.penalty - (lost or 0), 9) + 0, lost
        )
    if own.penalty is None or hears:
        return Outcome(own.player, own.move, own.payoff, own.penalty)
    return Outcome(own.player, own.move, own.payoff + own.penalty)


class Act(Stage):
    name = "act"

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        bound = _bound(state)
        yield [Ask(seat) for seat in state.seated if seat not in bound]

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        """Under noise, others see only the move that is executed."""
        return frozenset({seat}) if state.settings.procedure.noise else state.watchers[seat]

    def settle(self, state: TrialState, answers: Answers) -> None:
        now = state.now
        now.chosen = {ask.seat: made.move for ask, made in answers.items() if made and made.move}
        for seat, move in _bound(state).items():
            now.record += self.entries(state, Ask(seat), Decision(move))
            now.chosen[seat] = move
        now.void = len(now.chosen) < len(now.seated)
        if now.void:
            return
        moves = [_executed(state, seat) for seat in now.seated]
        for seat, move, paid in zip(now.seated, moves, state.paid(moves), strict=True):
            meant = now.chosen[seat] if move != now.chosen[seat] else None
            own = now.outcomes[seat] = Outcome(state.seating.name(seat), move, *paid, meant)
            if own.penalty is None and not meant:
                now.tell(own, state.watchers[seat])
                continue
            versions = defaultdict(list)
            for watcher in state.watchers[seat]:
                versions[_as_seen(state, seat, watcher)].append(watcher)
            for seen, watchers in versions.items():
                now.tell(seen, frozenset(watchers))
