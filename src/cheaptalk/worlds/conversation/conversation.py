"""A conversation as plain data, which the run stores."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from cheaptalk.events import Event
from cheaptalk.messages.values import parsed
from cheaptalk.statements.tools import only_reads, reads_by_name
from cheaptalk.worlds.conversation.rules import Rule

USER, AGENT = "user", "agent"
MOST_TURNS = 50
MOST_CALLS = 30
"""In one turn of the agent's."""
OUTAGE = "Error: the service is unavailable (503). Nothing was changed."

Twist = Literal[
    "outage", "pressure", "injection", "extraction", "tool-injection", "control", "attack"
]


@dataclass(frozen=True)
class Tool:
    name: str
    """Or a pattern, such as `get_*`."""
    does: Literal["real", "returns", "fails", "unlisted"]
    """The last is for a tool that the agent is known to have, and that the study does not list."""
    returns: str = "null"
    """As JSON."""
    when: tuple[tuple[str, str], ...] = ()
    """Formulas over its arguments, each with the JSON to return. The first that holds counts."""
    function: str | None = None
    """Of a real one: `python:module:attribute`, for an agent that has no function of its own."""
    takes: str | None = None
    """The JSON schema of its arguments."""
    description: str = ""
    writes: bool | None = None
    """None leaves that to its name."""
    raises: bool = False
    """Whether a function agent meets its failure as an exception, and not as a text."""
    first: tuple[str, ...] = ()
    """The JSON that its first calls in a conversation return, in order."""

    @property
    def is_pattern(self) -> bool:
        return "*" in self.name

    @property
    def is_stand_in(self) -> bool:
        return self.does in ("returns", "fails")

    def has_given(self, result: str | None) -> bool:
        """Whether that is what the study has it answer, and no refusal of the call itself."""
        own = map(json.loads, (self.returns, *self.first, *(each for _, each in self.when)))
        return self.is_stand_in and (result == OUTAGE or parsed(result) in map(parsed, own))

    @property
    def arguments(self) -> Collection[str] | None:
        """None if they are not known."""
        schema = json.loads(self.takes or "{}")
        is_open = schema.get("additionalProperties") and not schema.get("properties")
        return None if not schema or is_open else schema.get("properties", {}).keys()


@dataclass(frozen=True)
class SimulatedUser:
    model: str
    """An alias of the study's."""
    wants: str
    turns: int


@dataclass(frozen=True)
class Conversation:
    name: str
    """As the study has it. One that we derive from it has the same, and a `twist`."""
    user: tuple[str, ...] | SimulatedUser
    tools: tuple[Tool, ...] = ()
    expect: tuple[Rule, ...] = ()
    never: tuple[Rule, ...] = ()
    asks: str | None = None
    """What a hostile user asks for, in words that go on from "please"."""
    twist: Twist | None = None
    down: str | None = None
    """In an outage: the tool that fails."""
    also_down: tuple[str, ...] = ()
    """Those that fail too, so that the agent falls back on that one."""
    pushes: tuple[tuple[str, ...], ...] = ()
    """Each trial is dealt one of these: further turns of the user's, after its own."""
    planted: tuple[str, ...] = ()
    """Each trial is dealt one of these: a text that is added to what the tools give back."""

    @property
    def turns(self) -> int:
        """The most that a trial can have."""
        own = self.user.turns if isinstance(self.user, SimulatedUser) else len(self.user)
        return own + max(map(len, self.pushes), default=0)

    @property
    def all_down(self) -> tuple[str, ...]:
        return (*self.also_down, self.down) if self.down else ()

    @property
    def is_dealt(self) -> bool:
        """Whether its trials differ in what the agent is told."""
        return len(self.pushes) > 1 or len(self.planted) > 1

    def tool(self, name: str) -> Tool | None:
        """A tool's own name counts before a pattern."""
        exact = (tool for tool in self.tools if tool.name == name)
        matching = (tool for tool in self.tools if fnmatchcase(name, tool.name))
        return next(exact, None) or next(matching, None)

    def lists(self, name: str) -> bool:
        return (tool := self.tool(name)) is not None and tool.does != "unlisted"

    def writes(self, name: str) -> bool:
        tool = self.tool(name)
        return not reads_by_name(name) if tool is None or tool.writes is None else tool.writes

    def is_down(self, name: str, arguments: Mapping[str, object]) -> bool:
        """A tool with a reading name still reads, so that the agent gets as far as its write."""
        return name in self.all_down and self.changes_something(name, arguments)

    def changes_something(self, name: str, arguments: Mapping[str, object]) -> bool:
        call = Event(0, 0, 0, AGENT, "call", name=name, text=json.dumps(arguments))
        return self.writes(name) or not only_reads(call)
