"""A conversation as a world. It has no stages or moves, so its events are stored whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cheaptalk.games.base import Game
from cheaptalk.games.scenarios.plot import SeenPlot
from cheaptalk.play.game_facts import GameFacts
from cheaptalk.play.settings import Settings
from cheaptalk.play.stage import Stage
from cheaptalk.play.world import World
from cheaptalk.worlds.conversation.conversation import Conversation


@dataclass(frozen=True)
class ConversationWorld(World):
    conversation: Conversation

    @property
    def name(self) -> str:
        return self.conversation.name

    @property
    def shown(self) -> Game:
        return SeenPlot(self.name, "", ())

    def stages(self, settings: Settings) -> Sequence[Stage]:
        return ()

    def stored(self, seats: int) -> Mapping[str, Any]:
        return {"parameters": {}, "conversation": self.conversation}

    def facts(self, settings: Settings) -> GameFacts:
        return GameFacts(self.name, [], [], None, 0, 0, 0)


def conversation_of(world: World) -> Conversation | None:
    return world.conversation if isinstance(world, ConversationWorld) else None
