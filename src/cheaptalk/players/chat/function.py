"""A function of `chat` as an agent."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import Any

from cheaptalk import plugins
from cheaptalk.messages import chunks
from cheaptalk.models.base import Json
from cheaptalk.players.chat import frameworks
from cheaptalk.players.chat.adapter import Adapter, Answer, OwnTool, Turn
from cheaptalk.players.own_code import in_thread
from cheaptalk.worlds.conversation.toolbox import Made, Toolbox, plain


def _run(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    given = function(**arguments)
    if not inspect.iscoroutine(given):
        return given
    with ThreadPoolExecutor(1) as thread:  # This thread may have a loop of its own.
        return thread.submit(copy_context().run, asyncio.run, given).result()


def call_tool(toolbox: Toolbox, name: str, arguments: Mapping[str, Any]) -> Made:
    """Of a tool with a stand-in or a `function`."""
    if (made := toolbox.begin(name, arguments)).is_real:
        tool = toolbox.conversation.tool(name)
        assert tool
        assert tool.function
        try:
            toolbox.finish(made, _run(plugins.load(tool.function), arguments))
        except Exception as error:
            toolbox.raised(made, error)
    return made


def _answer_of(toolbox: Toolbox, name: str, /, *unnamed: Any, **arguments: Any) -> Any:
    """Arguments without names are taken in the order of the tool's `takes`."""
    tool = toolbox.conversation.tool(name)
    names = chain((tool and tool.arguments) or (), map("argument_{}".format, count(1)))
    made = call_tool(toolbox, name, dict(zip(names, unnamed, strict=False)) | arguments)
    if made.failed and tool and tool.raises:
        raise RuntimeError(made.result)
    return made.answer


async def _whole(given: object) -> object:
    """A generator does its work only as it is read. Its pieces of text make one."""
    if inspect.isawaitable(given):
        return await _whole(await given)
    if isinstance(given, AsyncIterator):
        pieces = [piece async for piece in given]
    elif isinstance(given, Iterator):
        pieces = await in_thread(list, given)
    else:
        return given
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    return chunks.joined(plain(pieces))


class Tools(Mapping[str, Callable[..., Any]]):
    """It has a callable for a tool that the study does not list too, which stops the call."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox, self._conversation = toolbox, toolbox.conversation

    def __contains__(self, name: object) -> bool:
        tool = self._conversation.tool(str(name))
        return tool is not None and (tool.is_stand_in or tool.function is not None)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name not in self and self._conversation.lists(name):
            raise KeyError(
                f"{name} is `real`, and the agent's module has no function of that name. Call "
                "your own, or name it in the study: {real: python:module:function}"
            )
        return partial(_answer_of, self._toolbox, name)

    def __iter__(self) -> Iterator[str]:
        return (t.name for t in self._conversation.tools if not t.is_pattern and t.name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True)
class Chat:
    text: str
    messages: list[Json]
    session: str
    tools: Tools


class Function(Adapter):
    def __init__(self, function: Callable[[Chat], object]) -> None:
        self._function = function

    def tools(self) -> Mapping[str, OwnTool]:
        return {}

    def unguarded(self) -> Sequence[str]:
        return [
            "Only the tools that it calls through `chat.tools`, or through a framework that "
            "cheaptalk knows, get the study's stand-ins. Any other that it calls runs for real."
        ]

    async def answer(self, turn: Turn) -> Answer:
        chat = Chat(turn.text, deepcopy(list(turn.messages)), turn.session, Tools(turn.toolbox))
        with frameworks.guarding(turn.toolbox):
            return Answer(await _whole(await in_thread(self._function, chat)))
