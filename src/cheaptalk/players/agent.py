"""The user's own Python agent, asked and journalled like a model."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any, Protocol

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.models.access import Access
from cheaptalk.models.base import Model, Reply, Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.view import View
from cheaptalk.players.agent_calls import AgentKind, reply_of
from cheaptalk.players.chat.frameworks.guard import left_alone
from cheaptalk.players.own_code import failure_of, in_thread, on_agents_loop


class _Decides(Protocol):
    def decide(self, view: View, /) -> object: ...


Agent = Callable[[View], object] | _Decides | type[_Decides]


def is_agent(value: object) -> bool:
    return callable(getattr(value, "decide", value))


def agent_id(agent: str | Callable[..., object] | object) -> str:
    """An id as it is. Anything else gets a `python:` id, which loads it in this process."""
    if isinstance(agent, str):
        return agent
    if not is_agent(agent):
        raise InputError(
            "expected an id, a function of the view, or an object with a decide method, "
            f"not {repr(agent)[:80]}"
        )
    return plugins.reference_to(agent)


def chat_id(agent: object) -> str:
    """As `agent_id`, for an agent that holds conversations."""
    return (
        agent
        if isinstance(agent, str)
        else plugins.reference_to(agent).replace("python", "chat", 1)
    )


def deciding(reference: str, found: Any) -> Callable[[Any], Any]:
    """A function of the view, or the `decide` method of an object or class."""
    try:
        agent = found() if isinstance(found, type) else found
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot create {reference}: {type(error).__name__}: {error}") from error
    if not is_agent(agent):
        raise InputError(f"{reference} is neither a function nor an object with a decide method")
    decide: Callable[[Any], Any] = getattr(agent, "decide", agent)
    return decide


class PythonAgent:
    def __init__(self, spec: ModelSpec) -> None:
        self._decide = deciding(spec.id, plugins.load(spec.id))

    async def ask(self, request: Request) -> Reply:
        try:
            with left_alone():
                # An async function only makes its coroutine in the thread.
                answer = await in_thread(self._decide, request.view)
                if inspect.isawaitable(answer):
                    answer = await on_agents_loop(answer)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # We cancelled it, for a timeout or an interrupt.
            raise failure_of(error) from error
        return reply_of(request, answer)

    async def close(self) -> None:
        """There is nothing to release."""


class PythonKind(AgentKind):
    def checked(self, name: str) -> str:
        deciding(f"python:{name}", self.code(name))
        return name

    def code(self, name: str) -> object:
        return plugins.load(f"python:{name}")

    def connect(self, spec: ModelSpec, access: Access, cluster: str | None) -> Model:
        return PythonAgent(spec)
