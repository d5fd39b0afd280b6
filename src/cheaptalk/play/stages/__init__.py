"""The stages of a round, one to a file."""

from cheaptalk.play.settings import Settings
from cheaptalk.play.stages.act import Act
from cheaptalk.play.stages.base import Stage
from cheaptalk.play.stages.collude import Collude
from cheaptalk.play.stages.echo import Echo
from cheaptalk.play.stages.plan import Plan
from cheaptalk.play.stages.reflect import Reflect
from cheaptalk.play.stages.steps import Steps
from cheaptalk.play.stages.talk import Talk
from cheaptalk.play.stages.vote import Vote
from cheaptalk.play.view import View

STAGES: list[Stage] = [Collude(), Plan(), Talk(), Echo(), Act(), Vote(), Reflect()]
"""In the order of play."""
_STEPS = Steps()


def stages_of(settings: Settings) -> list[Stage]:
    """Of stored stages, one that is no longer registered is passed over."""
    if settings.plot:
        return [_STEPS]
    if settings.stages is None:
        return [stage for stage in STAGES if stage.part_of(settings)]
    return [stage for name in settings.stages for stage in STAGES if stage.name == name]


def stage_of(view: View) -> Stage:
    return _STEPS if view.role else next(stage for stage in STAGES if stage.name == view.stage)
