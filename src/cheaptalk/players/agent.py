"""The user's own Python agent, asked and journalled like a model."""

import asyncio
import inspect
import json
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict, replace
from pathlib import Path
from threading import Thread
from typing import Any

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.models.access import Access
from cheaptalk.models.base import Failure, Json, Model, Reply, Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.view import View
from cheaptalk.players.asking import Asked
from cheaptalk.players.prompts import Prompts

_DIGESTED = {
    *("stage", "name", "game", "rules", "moves", "procedure", "rounds", "group_size", "hears"),
    *("caution", "adversary", "history", "now", "plan", "trust", "tallies", "departed"),
    *("subjects", "draw", "problem", "talk", "order", "memory", "reflection", "recall", "defence"),
    *("deposit", "number", "messages", "outcomes", "votes", "void", "player", "move", "text"),
    *("payoff", "penalty", "named", "score", "assessment", "kept", "broken", "message"),
    *("reasoning", "vote"),
}
"""The fields of a view by which an agent's stored reply is known. They are part of the format."""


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


def _spelled(view: View) -> Json:
    return asdict(view) | {"game": view.game.name}


def _digested(spelled: Any) -> Any:
    if isinstance(spelled, dict):
        return {key: _digested(value) for key, value in spelled.items() if key in _DIGESTED}
    return list(map(_digested, spelled)) if isinstance(spelled, tuple) else spelled


class AgentKind(Asked):
    def checked(self, name: str) -> str:
        load_agent(f"python:{name}")
        return name

    def connect(self, spec: ModelSpec, access: Access, cluster: str | None) -> Model:
        return Agent(spec)

    def request(self, prompts: Prompts, view: View) -> Request:
        """Only the latest past round is spelled out: the seat's earlier calls hold the others."""
        latest = _spelled(replace(view, history=view.history[-1:]))
        return Request(
            json.dumps(_digested(latest)),
            {},
            view,
            latest,
            former_prompt=lambda: json.dumps(_digested(_spelled(view))),
        )
