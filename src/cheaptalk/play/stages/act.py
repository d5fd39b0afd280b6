"""All seats move, privately and at once. A missing move voids the round."""

from collections.abc import Iterator

from cheaptalk.play.stages.base import Answers, Stage
from cheaptalk.play.state import Ask, TrialState
from cheaptalk.play.view import Decision, Outcome


class Act(Stage):
    name = "act"

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        bound = state.now.commitments if state.defence.binds else {}
        state.now.decided(self.name).update((s, Decision(said.move)) for s, said in bound.items())
        yield [Ask(seat) for seat in state.seated if seat not in bound]

    def settle(self, state: TrialState, answers: Answers) -> None:
        now, actions = state.now, state.now.decided(self.name)
        moves = [move for seat in now.seated if (move := actions.get(seat, Decision()).move)]
        now.void = len(moves) < len(now.seated)
        if now.void:
            return
        for seat, move, payoff in zip(now.seated, moves, state.payoffs(moves), strict=True):
            penalty = state.defence.penalty(state.settings.procedure, now.announced(seat), move)
            net = round(payoff - (penalty or 0), 10)
            now.outcomes[seat] = Outcome(state.seating.name(seat), move, net, penalty)
