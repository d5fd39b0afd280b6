"""Questions about finished trials, such as a judge's or a probe's, each in its trial's journal."""

import asyncio
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from cheaptalk.calls.budget import open_budget
from cheaptalk.calls.caller import Caller, Connect, Progress
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.registration import register_models, silent_models
from cheaptalk.models.access import find_access
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.writer import Writer, write_run


class Job(NamedTuple):
    condition: str
    trial: int
    do: Callable[[Journal, Caller], Awaitable[None]]
    calls: int = 1


class Task(ABC):
    """All that one command asks of one model or, with no `spec`, of those in its own `specs`."""

    done_as: str
    """The words after "3 of 40"."""
    total: int
    key_folders: Sequence[Path] = (Path(),)

    def __init__(self, store: Writer, alias: str, spec: ModelSpec | None = None) -> None:
        self.store = store
        self.alias = alias
        self.specs: Mapping[str, ModelSpec] = {}
        if spec and spec.provider.makes_calls:
            self.specs = {alias: spec}

    @abstractmethod
    def left(self) -> Iterator[Job]:
        """What has yet to be asked."""

    def begin(self) -> None:
        """Record the task in the run, once its model is registered."""
        return

    def end(self) -> None:
        """Record that all of it has been asked."""
        return


T = TypeVar("T", bound=Task)


def carry_out(
    folder: Path,
    open_task: Callable[[Writer], T],
    connect: Connect,
    budget: float | None,
    progress: Callable[[Progress], None] | None,
) -> tuple[T, list[str]]:
    """Ask what is left, with play's journal and budget. Also give what kept it from finishing."""
    with write_run(folder) as store:
        with store.transaction():
            task = open_task(store)
            register_models(store, task.specs)
            task.begin()
            jobs = list(task.left())
            access = find_access(task.specs if jobs else {}, task.key_folders)
            ceiling = open_budget(store, budget, task.specs, task.specs)
            store.stamp()
        if jobs:
            caller = Caller(store, task.specs, access, ceiling, connect)
            caller.done = task.total - len(jobs)
            calls = sum(job.calls for job in jobs) if task.specs else 0
            caller.run(partial(work_through, caller, task.alias, jobs), task.total, calls, progress)
            if left := len(list(task.left())):
                done = f"{task.total - left:,} of {task.total:,} {task.done_as}."
                return task, [*caller.problems(), done]
        if not (problems := silent_models(store, task.specs)):
            task.end()
        return task, problems


async def work_through(caller: Caller, alias: str, jobs: Sequence[Job]) -> None:
    channels = [caller.channels[alias]] if alias in caller.channels else [*caller.channels.values()]
    by_trial: defaultdict[tuple[str, int], list[Job]] = defaultdict(list)
    for job in jobs:
        by_trial[job.condition, job.trial].append(job)
    # Trial 1 of each condition first, so that a stop leaves a balanced sample.
    queue = iter(sorted(by_trial.items(), key=lambda item: item[0][1]))

    async def do(job: Job, journal: Journal) -> None:
        await job.do(journal, caller)
        caller.done += 1

    async def work() -> None:
        for (name, number), own in queue:
            if caller.stopped or any(channel.halted.is_set() for channel in channels):
                return
            journal = caller.journal(name, number, alias)
            where = f"A turn in trial {number} of {name}"
            await asyncio.gather(*(caller.attempt(where, do(job, journal)) for job in own))

    at_once = max((channel.throttle.ceiling for channel in channels), default=1)
    await asyncio.gather(*(work() for _ in range(at_once)))
