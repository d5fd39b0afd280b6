"""The user's own Python agent, asked and journalled like a model."""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import cache
from threading import Thread
from typing import Any, Protocol

from cheaptalk import plugins
from cheaptalk.errors import InputError, place_of
from cheaptalk.models.access import Access
from cheaptalk.models.base import Failure, Model, Reply, Request
from cheaptalk.models.failures import passing
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.view import View
from cheaptalk.players.agent_calls import AgentKind, reply_of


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


def _in_thread(work: Callable[[Any], Any], argument: object) -> asyncio.Future[Any]:
    """Unlike an executor's thread, this one cannot keep the process alive if the agent hangs."""
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work(argument))
        except BaseException as error:
            result.set_exception(
                RuntimeError(repr(error)) if isinstance(error, StopIteration) else error
            )

    Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)


@cache
def _agents_loop(process: int) -> asyncio.AbstractEventLoop:
    """It outlives a run, as an agent's connections and locks do, which work on one loop only."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def _on_agents_loop(answer: Awaitable[object]) -> object:
    async def outcome() -> tuple[object, BaseException | None]:
        try:
            return await answer, None
        except (SystemExit, KeyboardInterrupt) as error:  # Either would end the loop.
            return None, error

    running = asyncio.run_coroutine_threadsafe(outcome(), _agents_loop(os.getpid()))
    result, error = await asyncio.wrap_future(running)
    if error:
        raise error
    return result


def _failure(error: BaseException) -> Failure:
    said = f"raised {type(error).__name__}: {error} ({place_of(error, __file__)})"
    cause = passing(error)
    return Failure(cause.kind, said, wait=cause.wait) if cause else Failure("agent", said)


class PythonAgent:
    def __init__(self, spec: ModelSpec) -> None:
        self._decide = deciding(spec.id, plugins.load(spec.id))

    async def ask(self, request: Request) -> Reply:
        try:
            # An async function only makes its coroutine in the thread.
            answer = await _in_thread(self._decide, request.view)
            if inspect.isawaitable(answer):
                answer = await _on_agents_loop(answer)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # We cancelled it, for a timeout or an interrupt.
            raise _failure(error) from error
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
