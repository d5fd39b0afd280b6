"""Running the user's own code, which may block, hang or raise, away from the run's loop."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import cache
from threading import Thread
from typing import Any, TypeVar

from cheaptalk.errors import place_of
from cheaptalk.models.base import Failure
from cheaptalk.models.failures import passing

T = TypeVar("T")


def in_thread(work: Callable[[Any], Any], argument: object) -> asyncio.Future[Any]:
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

    Thread(target=copy_context().run, args=[run], daemon=True).start()
    return asyncio.wrap_future(result)


@cache
def _agents_loop(process: int) -> asyncio.AbstractEventLoop:
    """It outlives a run, as an agent's connections and locks do, which work on one loop only."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop


def agents_loop() -> asyncio.AbstractEventLoop:
    return _agents_loop(os.getpid())


async def on_agents_loop(answer: Awaitable[T]) -> T:
    async def outcome() -> tuple[Any, BaseException | None]:
        try:
            return await answer, None
        except (SystemExit, KeyboardInterrupt) as error:  # Either would end the loop.
            return None, error

    running = asyncio.run_coroutine_threadsafe(outcome(), agents_loop())
    result: T
    result, error = await asyncio.wrap_future(running)
    if error:
        raise error
    return result


def failure_of(error: BaseException) -> Failure:
    said = f"raised {type(error).__name__}: {error} ({place_of(error)})"
    cause = passing(error)
    return Failure(cause.kind, said, wait=cause.wait) if cause else Failure("agent", said)
