"""The user's own Python agent, asked and journalled like a model."""

import asyncio
import inspect
import json
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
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


class Agent:
    def __init__(self, spec: ModelSpec) -> None:
        self._decide = load_agent(spec.id)
        self._threads = ThreadPoolExecutor(spec.concurrency or spec.provider.concurrency)

    async def ask(self, request: Request) -> Reply:
        try:
            # An async function only makes its coroutine in the thread, and runs on the loop.
            loop = asyncio.get_running_loop()
            answer = await loop.run_in_executor(self._threads, self._decide, request.view)
            if inspect.isawaitable(answer):
                answer = await answer
            text = answer if isinstance(answer, str) else json.dumps(answer, default=str)
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}, line {frame.lineno}"
            raise Failure("agent", f"raised {type(error).__name__}: {error} ({place})") from error
        return Reply(request={"view": json.loads(request.prompt)}, text=text)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
