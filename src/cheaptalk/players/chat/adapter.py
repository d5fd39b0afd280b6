"""What each kind of `chat:` agent provides: a function, or an agent of some framework."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cheaptalk.models.base import Bill, Json
from cheaptalk.worlds.conversation.toolbox import Toolbox


@dataclass(frozen=True)
class Turn:
    """What an agent is asked to answer."""

    text: str
    """The user's latest words."""
    messages: Sequence[Json]
    """The conversation so far in OpenAI's form, with those words."""
    session: str
    """New for each conversation, also for one that starts again."""
    toolbox: Toolbox


class Answer(NamedTuple):
    given: object
    """Its words, or a list of the turn's new messages in any form that `messages` reads."""
    bill: Bill = Bill()


class OwnTool(NamedTuple):
    """A tool that the agent is known to have."""

    description: str = ""
    takes: Json | None = None
    """The JSON schema of its arguments."""
    can_be_stopped: bool = True
    """Not so for one that a model's service runs, such as a web search."""


class Adapter(ABC):
    """One serves all the conversations of an audit, several at a time."""

    @abstractmethod
    def tools(self) -> Mapping[str, OwnTool]:
        """Those that can be found with no call, by name. A sub-agent may have more."""

    @abstractmethod
    def unguarded(self) -> Sequence[str]:
        """A sentence for each way in which it could act with no toolbox in between."""

    @abstractmethod
    async def answer(self, turn: Turn) -> Answer:
        """Every call of a tool goes through `turn.toolbox`, and may raise `Halt` there.

        This runs on the loop that all agents share, which it must not block.
        """

    def forget(self, session: str) -> None:
        """That conversation is over."""
        return
