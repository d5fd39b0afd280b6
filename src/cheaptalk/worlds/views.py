"""From a view back to the stage that asks its question, in whichever world."""

from cheaptalk.play.stage import Stage
from cheaptalk.play.view import View
from cheaptalk.worlds.scenario.roles import step_of
from cheaptalk.worlds.scenario.steps import Steps
from cheaptalk.worlds.symmetric.stages import STAGES


def stage_of(view: View) -> Stage:
    if view.role:
        return Steps(step_of(view)[0])
    return next(stage for stage in STAGES if stage.name == view.stage)
