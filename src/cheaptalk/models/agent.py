"""The user's own Python agent, asked and journalled like a model."""

import asyncio
import inspect
import json
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.models.base import Failure, Reply, Request
from cheaptalk.models.spec import ModelSpec


def load_agent(reference: str) -> Callable[[Any], Any]:
    """A function of the view, or the `decide` method of an object or class."""
    found = plugins.load(reference)
    try:
        agent = found() if isinstance(found, type) else found
    except Exception as error:
        raise InputError(f"cannot create {reference}: {type(error).__name__}: {error}") from error
    decide: Callable[[Any], Any] = getattr(agent, "decide", agent)
    if not callable(decide):
        raise InputError(f"{reference} is neither a function nor an object with a decide method")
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


class Agent:
    def __init__(self, spec: ModelSpec) -> None:
        self._decide = load_agent(spec.id)

    async def ask(self, request: Request) -> Reply:
        try:
            # An async function only makes its coroutine in the thread, and runs on the loop.
            answer = await _in_thread(self._decide, request.view)
            if inspect.isawaitable(answer):
                answer = await answer
            text = answer if isinstance(answer, str) else json.dumps(answer, default=str)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise  # We cancelled it, for a timeout or an interrupt.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            inside = frame.filename != __file__
            place = (
                f"{Path(frame.filename).name}, line {frame.lineno}" if inside else "on being called"
            )
            raise Failure("agent", f"raised {type(error).__name__}: {error} ({place})") from error
        return Reply(request={"view": request.record}, text=text)

    async def close(self) -> None:
        """There is nothing to release."""
