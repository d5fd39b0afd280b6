"""The stages of a round, one to a file."""

from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import Stage
from cheaptalk.play.view import View
from cheaptalk.worlds.scenario.steps import Steps
from cheaptalk.worlds.symmetric.stages.act import Act
from cheaptalk.worlds.symmetric.stages.collude import Collude
from cheaptalk.worlds.symmetric.stages.echo import Echo
from cheaptalk.worlds.symmetric.stages.plan import Planning
from cheaptalk.worlds.symmetric.stages.reflect import Reflect
from cheaptalk.worlds.symmetric.stages.talk import Talk
from cheaptalk.worlds.symmetric.stages.vote import Vote

STAGES: list[Stage] = [Collude(), Planning(), Talk(), Echo(), Act(), Vote(), Reflect()]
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
