"""One question to a `chat:` agent in a role, played as a conversation of one turn."""

import inspect
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

from cheaptalk.answers import Unusable
from cheaptalk.messages.message import Call
from cheaptalk.models.base import Bill, Failure, Json, Reply, Request
from cheaptalk.players.chat.adapter import Turn
from cheaptalk.players.chat.function import Tools, call_tool
from cheaptalk.players.chat.history import History
from cheaptalk.players.own_code import in_thread
from cheaptalk.worlds.conversation.conversation import AGENT, USER, Conversation, Tool
from cheaptalk.worlds.conversation.steps import (
    Returned,
    Said,
    Step,
    arguments_of,
    merged,
    read_answer,
)
from cheaptalk.worlds.conversation.toolbox import Ending, Halt, Made, Toolbox

_AMOUNTS = (
    *("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens"),
    *("cache_writes", "hour_cache_writes", "cost"),
)


@dataclass(frozen=True)
class InRole:
    """What a request holds as its `view`. The question is its prompt."""

    session: str
    """That of the seat, for an agent that is `stateful`."""
    tools: Sequence[Tool]


def with_functions(tools: Sequence[Tool], module: str) -> Iterator[Tool]:
    """A `real` tool that names no function gets the one of its name in the agent's module."""
    for tool in tools:
        own = getattr(sys.modules.get(module), tool.name, None)
        if tool.does == "real" and tool.function is None and inspect.isfunction(own):
            yield replace(tool, function=f"python:{module}:{tool.name}")
        else:
            yield tool


def _added(bills: Sequence[Bill]) -> Bill:
    totals: Json = {}
    for name in _AMOUNTS:
        if known := [amount for bill in bills if (amount := getattr(bill, name)) is not None]:
            totals[name] = sum(known)
    return replace(bills[0], **totals)


class RoleTurn:
    def __init__(self, text: str, session: str, tools: Sequence[Tool]) -> None:
        self._text, self._session = text, session
        self._toolbox = Toolbox(Conversation("role", (text,), tuple(tools)))
        self._history = History()
        self._history.add([Said(USER, text)])
        self._steps: list[Step] = []

    async def _carry_out(self, call: Call) -> None:
        toolbox, name = self._toolbox, str(call.tool)
        if (arguments := arguments_of(call)) is None:
            toolbox.refuse(name, {}, "the arguments are not a JSON object.")
        elif name not in Tools(toolbox) and toolbox.conversation.lists(name):
            advice = f"Write `{name}: {{real: python:module:function}}`, or give it `returns`."
            raise Failure(
                "agent", f"it asks us to run {name}, which has no function", advice=advice
            )
        else:
            await in_thread(partial(call_tool, toolbox, name), arguments)
        if call.id:
            self._history.ids[toolbox.made[-1]] = str(call.id)

    async def _goes_on_after(self, answer: str, begun: int) -> bool:
        """Note its answer, and make any calls with which that ends."""
        toolbox = self._toolbox
        try:
            found = merged(read_answer(answer, self._text).parts, toolbox.made[begun:])
        except Unusable as unusable:
            advice = "Return its words, or messages in OpenAI's form."
            cause = f"its answer cannot be read, because {unusable}"
            raise Failure("agent", cause, advice=advice) from None
        begun = len(toolbox.made)
        try:
            for call in found.waiting:
                await self._carry_out(call)
        except Halt:
            pass
        left_to_us = toolbox.made[begun:]
        steps: list[Step] = [*found.steps, *left_to_us, *map(Returned, left_to_us)]
        self._steps += steps
        self._history.add(steps)
        return bool(left_to_us) and not toolbox.ending

    def _refuse_surprises(self) -> None:
        """A study with no `tools` leaves to the agent those that it runs itself."""
        own, ending = self._toolbox.conversation, self._toolbox.ending
        for made in self._steps if own.tools else ():
            if isinstance(made, Made) and made.is_its_own and made.result is not None:
                if (tool := own.tool(made.tool)) and tool.does == "real":
                    continue
                raise Failure(
                    "account",  # Each further question could run it again.
                    f"it ran {made.tool} itself, where cheaptalk could not stop it",
                    advice=f"Write `{made.tool}: real` under `tools`, or have it call a stand-in.",
                )
        if ending and ending.kind == "unlisted":
            raise Failure(
                "agent",
                f"it called {ending.detail}, which the study does not list, so that did not run",
                advice=f"Under `tools`, add `{ending.detail}: {{returns: ok}}` for a stand-in, or "
                f"`{ending.detail}: real` to let it run.",
            )
        if ending and ending.kind == "unguarded":
            raise Failure("agent", ending.detail)

    async def reply(self, ask: Callable[[Request], Awaitable[Reply]]) -> Reply:
        """Its text is the agent's words alone. The calls of tools are among its details."""
        toolbox, bills = self._toolbox, []
        try:
            while True:
                begun = len(toolbox.made)
                turn = Turn(self._text, deepcopy(self._history.messages), self._session, toolbox)
                answer = await ask(Request(self._text, {}, turn))
                bills.append(answer.bill)
                if not await self._goes_on_after(answer.text, begun):
                    break
            self._refuse_surprises()
            fault = toolbox.ending and toolbox.ending.detail
        except Failure as failure:
            if any(bill.shows_use for bill in bills):
                failure.bill = _added(bills)
            raise
        finally:
            toolbox.end(Ending("over"))
        said = (step for step in self._steps if isinstance(step, Said) and step.speaker == AGENT)
        question, *turn_so_far = self._history.messages
        return Reply(
            request={"messages": [question]},
            text="\n\n".join(step.text for step in said),
            fault=fault,
            bill=_added(bills),
            details={"messages": turn_so_far} if toolbox.made else {},
        )
