"""Each seat privately notes the move that it intends."""

from cheaptalk.play.stages.base import Stage
from cheaptalk.play.state import TrialState


class Plan(Stage):
    name = "plan"

    def runs(self, state: TrialState) -> bool:
        return state.settings.procedure.plan
