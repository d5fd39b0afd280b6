"""All seats move, privately and at once. A missing move voids the round."""

from collections.abc import Iterator

from cheaptalk.play.stages.base import Answers, Stage
from cheaptalk.play.state import Ask, Audience, TrialState
from cheaptalk.play.view import Decision, Outcome


def _bound(state: TrialState) -> dict[int, str]:
    return state.now.commitments if state.settings.effects.binds else {}


class Act(Stage):
    name = "act"

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        yield [Ask(seat) for seat in state.seated if seat not in _bound(state)]

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        return state.watchers[seat]

    def settle(self, state: TrialState, answers: Answers) -> None:
        now = state.now
        chosen = {ask.seat: made.move for ask, made in answers.items() if made and made.move}
        for seat, move in _bound(state).items():
            now.record += self.entries(state, Ask(seat), Decision(move))
            chosen[seat] = move
        now.void = len(chosen) < len(now.seated)
        if now.void:
            return
        moves = [chosen[seat] for seat in now.seated]
        for seat, move, (net, penalty) in zip(now.seated, moves, state.paid(moves), strict=True):
            name, audience = state.seating.name(seat), state.watchers[seat]
            if penalty is not None:
                # It would give away an announcement to those that could not hear it.
                now.tell(Outcome(name, move, net + penalty), audience - state.listeners[seat])
                audience &= state.listeners[seat]
            now.outcomes[seat] = Outcome(name, move, net, penalty)
            now.tell(now.outcomes[seat], audience)
