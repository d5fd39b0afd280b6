"""Work that an agent has left running after its answer, and that could still call a tool."""

import asyncio
import queue
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextvars import Context
from types import CoroutineType, FrameType
from typing import Any, NamedTuple

from cheaptalk.calls.caller import Caller
from cheaptalk.players.chat.frameworks import guard
from cheaptalk.players.chat.references import References
from cheaptalk.players.own_code import agents_loop
from cheaptalk.worlds.conversation.toolbox import Toolbox

_POOLS = "concurrent.futures.thread"


class _Work(NamedTuple):
    name: str
    holds: Sequence[object]
    may_be_the_agents: bool = False
    """Even if it does not carry the context of a conversation, as most threads do not."""


def _empty_queue_in(stack: Sequence[FrameType]) -> object | None:
    """The one on which a thread waits, if only a further job can wake it."""
    for frame in stack:
        if frame.f_code is queue.Queue.get.__code__:
            own = frame.f_locals
            return own["self"] if own["timeout"] is None and own["self"].empty() else None
    return None


def _waits_for_a_job(task: asyncio.Task[Any]) -> bool:
    step: Any = task.get_coro()
    while type(step) is CoroutineType and step.cr_code is not asyncio.Queue.get.__code__:
        # Python 3.11 crashes on `cr_await` if another thread is running the coroutine. With no
        # call between these two reads, that thread cannot start it in between.
        step = None if step.cr_running else step.cr_await
    frame = step.cr_frame if type(step) is CoroutineType else None
    getter = frame and frame.f_locals.get("getter")
    return getter is not None and not getter.done()


def _work_on(loop: Any) -> Iterator[_Work]:
    for name in ("_scheduled", "_ready"):  # No public call lists them.
        yield from (_Work("an asyncio callback", [each]) for each in [*getattr(loop, name, ())])
    for task in asyncio.all_tasks(loop):
        if not _waits_for_a_job(task):
            name = getattr(task.get_coro(), "__qualname__", task.get_name())
            yield _Work(f"the asyncio task {name}", [task])


def _is_the_agents_own_loop(held: object) -> bool:
    return issubclass(type(held), asyncio.AbstractEventLoop) and held is not agents_loop()


class Background:
    """Make it before the conversation's first turn.

    A library's idle pool and its daemons hold no tool, so nothing has to wait for them.
    """

    def __init__(self, toolbox: Toolbox, agent: str) -> None:
        """`agent` is what follows `chat:`."""
        self._toolbox = toolbox
        self._older = set(threading.enumerate())
        package = agent.partition(":")[0].partition(".")[0]
        self._references = References(package, (Toolbox, Context, asyncio.AbstractEventLoop))

    def _could_call(self, work: _Work, links: Mapping[int, object]) -> bool:
        """A framework's tool goes to the toolbox of the context in which it is called."""
        owner, has_a_tool = None, False
        for found in self._references.reached(work.holds, links):
            if found is self._toolbox:
                return True
            if type(found) is Context and owner is None:
                owner = guard.toolbox_in(found)
                if owner is not self._toolbox and guard.is_answering(owner):
                    return False  # It is part of a turn in another conversation.
            has_a_tool = has_a_tool or guard.is_a_tool(found)
        return has_a_tool and (owner is self._toolbox if owner else work.may_be_the_agents)

    def _holds(self, thread: threading.Thread, stack: Sequence[FrameType]) -> list[object]:
        held: list[object] = [thread]
        for frame in stack:
            held += self._references.of_frame(frame)
        for loop in set(filter(_is_the_agents_own_loop, held)):
            held += (work.holds for work in _work_on(loop))
        return held

    def _in_threads(self) -> tuple[list[_Work], dict[int, object]]:
        """Also what each idle worker holds, by the id of the queue through which it is woken."""
        busy, idle = list[_Work](), dict[int, object]()
        ours = {threading.current_thread(), threading.main_thread()}
        frames = sys._current_frames()
        for thread in set(threading.enumerate()) - ours:
            top = frames.get(thread.ident or 0)
            stack = [frame for frame, _ in traceback.walk_stack(top)] if top else []
            if any(frame.f_code is Caller.run.__code__ for frame in stack):
                continue  # It began the audit and only waits, as the main thread usually does.
            holds = self._holds(thread, stack)
            if (jobs := _empty_queue_in(stack)) is not None:
                idle[id(jobs)] = holds
            else:
                is_in_a_pool = any(frame.f_globals.get("__name__") == _POOLS for frame in stack)
                is_new = thread not in self._older
                busy.append(_Work(f"the thread {thread.name}", holds, is_new or is_in_a_pool))
        return busy, idle

    def _look(self) -> str | None:
        threads, idle = self._in_threads()
        every = (*threads, *_work_on(agents_loop()))
        return next((work.name for work in every if self._could_call(work, idle)), None)

    def pending(self) -> str | None:
        """Words for some such work. One look could miss a job as it passes between two threads."""
        return self._look() or self._look()
