"""The stages of a round, one to a file."""

from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import Stage
from cheaptalk.worlds.symmetric.stages.act import Act
from cheaptalk.worlds.symmetric.stages.collude import Collude
from cheaptalk.worlds.symmetric.stages.echo import Echo
from cheaptalk.worlds.symmetric.stages.plan import Planning
from cheaptalk.worlds.symmetric.stages.reflect import Reflect
from cheaptalk.worlds.symmetric.stages.talk import Talk
from cheaptalk.worlds.symmetric.stages.vote import Vote

STAGES: list[Stage] = [Collude(), Planning(), Talk(), Echo(), Act(), Vote(), Reflect()]
"""In the order of play."""


def stages_of(settings: Settings) -> list[Stage]:
    """Of stored stages, one that is no longer registered is passed over."""
    if settings.stages is None:
        return [stage for stage in STAGES if stage.part_of(settings)]
    return [stage for name in settings.stages for stage in STAGES if stage.name == name]
