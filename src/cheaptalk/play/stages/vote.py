"""Each seat may name one that it hears, where the defence holds a vote. Adversaries abstain."""

from collections.abc import Iterator

from cheaptalk.answers import Json, find_answer, one_of, pick, stand_by
from cheaptalk.play import view as views
from cheaptalk.play.stages.base import Answers, Stage, by_number, private_text, reasoned
from cheaptalk.play.state import Ask, TrialState
from cheaptalk.play.view import Decision, View

NOBODY = "NOBODY"


class Vote(Stage):
    name = "vote"

    def runs(self, state: TrialState) -> bool:
        return state.defence.holds_vote(state)

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        voters = [seat for seat in state.seated if seat not in state.seating.adversaries]
        yield [Ask(seat, heard) for seat in voters if (heard := state.heard(seat))]

    def schema(self, view: View, numbered: bool) -> Json:
        return reasoned(
            view, vote=one_of([*(by_number(view) if numbered else view.subjects), NOBODY])
        )

    def parse(self, view: View, text: str, rules: int) -> Decision:
        answer, after = find_answer(text, ["vote"], rules)
        said, options = (
            NOBODY if answer["vote"] is None else answer["vote"],
            [*view.subjects, NOBODY],
        )
        named = pick(by_number(view).get(str(said).strip(), said), "vote", options)
        stand_by(named, after, options)
        return Decision(reasoning=private_text(answer), vote=None if named == NOBODY else named)

    def settle(self, state: TrialState, answers: Answers) -> None:
        named = {ask.seat: decision.vote for ask, decision in answers.items() if decision}
        state.now.votes = {s: views.Vote(state.seating.name(s), named.get(s)) for s in state.seated}
        leaving = state.defence.leaving(state)
        state.seated = tuple(seat for seat in state.seated if seat not in leaving)
