"""Adversaries that collude speak among themselves, one after another, whatever the network."""

from collections.abc import Iterator

from cheaptalk.answers import TEXT, Json, find_answer
from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import Answers, Stage, message_in, private_text, reasoned
from cheaptalk.play.state import Ask, Audience, TrialState
from cheaptalk.play.view import Decision, View, Whisper


class Collude(Stage):
    name = "collude"

    def part_of(self, settings: Settings) -> bool:
        return settings.adversaries.collude

    def batches(self, state: TrialState) -> Iterator[list[Ask]]:
        return ([Ask(seat)] for seat in state.seated if state.allies(seat))

    def schema(self, view: View, numbered: bool) -> Json:
        return reasoned(view, message=TEXT)

    def parse(self, view: View, text: str, rules: int) -> Decision:
        answer, _ = find_answer(text, ["message"], rules)
        return Decision(None, message_in(answer, rules), private_text(answer))

    def audience(self, state: TrialState, seat: int, decision: Decision) -> Audience:
        return frozenset({seat, *state.allies(seat)})

    def settle(self, state: TrialState, answers: Answers) -> None:
        for ask, made in answers.items():
            if made and made.message:
                whisper = Whisper(state.seating.name(ask.seat), made.message)
                state.now.tell(whisper, self.audience(state, ask.seat, made))

    def scripted(self, view: View) -> Decision:
        return Decision()
