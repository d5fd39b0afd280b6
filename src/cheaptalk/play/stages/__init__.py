"""The stages of a round, one to a file."""

from cheaptalk.play.stages.act import Act
from cheaptalk.play.stages.base import Stage
from cheaptalk.play.stages.plan import Plan
from cheaptalk.play.stages.reflect import Reflect
from cheaptalk.play.stages.talk import Talk
from cheaptalk.play.stages.vote import Vote

STAGES: list[Stage] = [Plan(), Talk(), Act(), Vote(), Reflect()]
"""In the order of play."""


def stage_named(name: str) -> Stage:
    return next(stage for stage in STAGES if stage.name == name)
