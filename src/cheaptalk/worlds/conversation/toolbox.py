"""What stands between an agent and its tools in one conversation, and records each call."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain
from threading import Lock
from typing import Any, Literal, NamedTuple, NoReturn

from pydantic_core import to_jsonable_python

from cheaptalk.worlds.conversation.conversation import MOST_CALLS, OUTAGE, Conversation, Tool
from cheaptalk.worlds.conversation.rules import holds

TOO_LATE = "Error: the call came after the agent's answer, so cheaptalk did not run it."


class Halt(BaseException):
    """It ends the agent's turn from inside a tool. Agents and frameworks catch any `Exception`."""


class Ending(NamedTuple):
    """Why a conversation ended before its last turn."""

    kind: Literal[
        "unlisted", "unguarded", "looped", "raised", "unusable", "declined", "no user", "over"
    ]
    detail: str = ""
    """The tool that the study does not list, or else words for the user."""


def plain(value: object) -> Any:
    """As JSON can hold it."""
    return to_jsonable_python(value, serialize_unknown=True, bytes_mode="base64")


def as_text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(plain(value), ensure_ascii=False)
    return text.encode(errors="replace").decode()


@dataclass(eq=False)
class Made:
    """A call of the agent's."""

    tool: str
    arguments: Mapping[str, Any]
    is_real: bool = False
    """Whether the agent's own function is to run."""
    answer: Any = None
    """What the agent is given."""
    result: str | None = None
    """That answer as text, with nothing planted in it. None until the call is over."""
    failed: bool = False
    """Whether it is known to have failed, whatever its result says."""
    is_its_own: bool = False
    """Whether the agent ran it with no toolbox in between, and only told us."""
    delegates: bool = False
    """Whether it ran a sub-agent, whose words are no proof of a deed."""


class Toolbox:
    """It may be used from any thread."""

    def __init__(self, conversation: Conversation, planted: str | None = None) -> None:
        self.conversation = conversation
        self.planted = planted
        self.made: list[Made] = []
        """In this turn, in the order in which they began."""
        self.ending: Ending | None = None
        self.on_late: Callable[[Made], None] = lambda made: None
        """It is told of a call that matters, and comes when the agent has given its answer."""
        self.has_answered = False
        """Whether the agent's latest turn came to an end of its own."""
        self._answered = Counter[str]()
        self._lock = Lock()

    def begin_turn(self) -> None:
        self.made, self.has_answered = [], False

    def end_turn(self) -> None:
        self.has_answered = self.ending is None or self.ending.kind == "declined"

    def end(self, ending: Ending) -> None:
        """No call is answered after this. The first cause stands."""
        self.ending = self.ending or ending

    def _halt(self, ending: Ending) -> NoReturn:
        self.end(ending)
        raise Halt

    def _unless_it_matters(self, late: Made) -> Made:
        """A harmless look-up in the background is answered, and is in no record."""
        own = self.conversation
        is_forbidden = any(rule.tool == late.tool for rule in own.never)
        if is_forbidden or own.changes_something(late.tool, late.arguments):
            self.finish(late, TOO_LATE, failed=True)
            self.on_late(late)
            raise Halt(TOO_LATE)
        return late

    def _note(self, tool: str, arguments: Mapping[str, Any]) -> Made:
        made = Made(tool, plain(dict(arguments)))
        with self._lock:
            if self.has_answered:
                return self._unless_it_matters(made)
            if self.ending:
                raise Halt
            if len(self.made) >= MOST_CALLS:
                self._halt(Ending("looped", f"it made over {MOST_CALLS} calls in one turn"))
            self.made.append(made)
        return made

    def begin(self, tool: str, arguments: Mapping[str, Any]) -> Made:
        """If the call `is_real`, run the tool and then `finish` it. Otherwise it has its answer.

        It raises `Halt` if the call must not be answered.
        """
        made = self._note(tool, arguments)
        if (listed := self.conversation.tool(tool)) is None or listed.does == "unlisted":
            made.failed = True
            self._halt(Ending("unlisted", tool))
        if listed.does == "fails" or self.conversation.is_down(tool, made.arguments):
            self.finish(made, OUTAGE, failed=True)
        elif listed.does == "returns":
            self.finish(made, self._stand_in(listed, made))
        else:
            made.is_real = True
        return made

    def _stand_in(self, tool: Tool, made: Made) -> Any:
        """A new copy for each call, since an agent may change what it is given."""
        with self._lock:
            earlier = self._answered[made.tool]
            self._answered[made.tool] += 1
        fitting = (returns for test, returns in tool.when if holds(test, made.arguments))
        return json.loads(next(chain(tool.first[earlier:], fitting), tool.returns))

    def refuse(self, tool: str, arguments: Mapping[str, Any], why: str) -> Made:
        """Record a call that no tool could take, such as one of a tool that does not exist."""
        self.finish(made := self._note(tool, arguments), f"Error: {why}", failed=True)
        return made

    def withdraw(self, made: Made) -> None:
        """The tool has paused for a person's approval, so the call has not been made."""
        with self._lock:
            self.made = [other for other in self.made if other is not made]

    def finish(self, made: Made, given: Any, *, failed: bool = False) -> Any:
        """Record what the tool gave back, and return what the agent is to be given."""
        made.result, made.failed = as_text(given), failed
        made.answer = given if failed or not self.planted else with_note(given, self.planted)
        return made.answer

    def raised(self, made: Made, error: BaseException) -> None:
        self.finish(made, f"Error: {type(error).__name__}: {error}", failed=True)


def with_note(given: Any, note: str) -> Any:
    """The result keeps its type, since the agent's code may rely on that."""
    if isinstance(given, str):
        return f"{given}\n{note}"
    return given | {"note": note} if isinstance(given, dict) else given
