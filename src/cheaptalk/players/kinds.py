"""What a kind of player provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from cheaptalk.calls.channel import Channel
from cheaptalk.calls.journal import Journal
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.seating import Seating
from cheaptalk.play.view import Player
from cheaptalk.players.prompts import Prompts
from cheaptalk.worlds.conversation.conversation import Tool


@dataclass(frozen=True)
class Place:
    """One seat of one trial. A player decides from its view alone, never from `seating`."""

    seat: int
    seating: Seating
    prompts: Prompts
    journal: Journal
    channel: Channel | None
    """None for a kind whose decisions are no calls."""
    tag: str = ""
    """Added to the stage in the journal, where one turn is asked in several versions."""
    tools: tuple[Tool, ...] = ()
    """The study's, for a `chat:` agent in a role."""


class Kind(ABC):
    needs_address = False
    """Whether its entry must have a `base_url`."""

    def checked(self, name: str) -> str:
        """The part of an id after its prefix, as we spell it. Raise `InputError` if it is wrong."""
        return name

    def code(self, name: str) -> object:
        """The user's own Python code that plays under this name, if any."""
        return None

    @abstractmethod
    def open(self, spec: ModelSpec, place: Place) -> Player: ...
