"""Questions about finished trials, such as a judge's or a probe's, each in its trial's journal."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.journal import Journal


class Job(NamedTuple):
    condition: str
    trial: int
    do: Callable[[Journal, Caller], Awaitable[None]]


def do_all(
    caller: Caller,
    alias: str,
    jobs: Sequence[Job],
    total: int,
    progress: Callable[[Progress], None] | None,
    calls_each: int = 1,
) -> None:
    """`total` counts the jobs that were done before, too."""
    caller.done = total - len(jobs)
    calls = calls_each * len(jobs) * len(caller.channels)
    caller.run(partial(work_through, caller, alias, jobs), total, calls, progress)


async def work_through(caller: Caller, alias: str, jobs: Sequence[Job]) -> None:
    channel = caller.channels.get(alias)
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
            if caller.stopped or (channel and channel.halted.is_set()):
                return
            journal = caller.journal(name, number, alias)
            where = f"A turn in trial {number} of {name}"
            await asyncio.gather(*(caller.attempt(where, do(job, journal)) for job in own))

    await asyncio.gather(*(work() for _ in range(channel.gate.ceiling if channel else 1)))
