"""Each seat privately notes the move that it intends."""

from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import Answers, Stage
from cheaptalk.play.state import TrialState


class Planning(Stage):
    name = "plan"

    def part_of(self, settings: Settings) -> bool:
        return settings.procedure.plan

    def settle(self, state: TrialState, answers: Answers) -> None:
        state.now.plans = {ask.seat: made for ask, made in answers.items() if made and made.move}
