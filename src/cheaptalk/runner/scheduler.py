"""Admitting trials as capacity frees up.

Conditions that use the same models share a lane, so a slow model holds up only its own lanes. A
lane plays trial 1 of each condition, then trial 2, and gets a share of each model's concurrency in
proportion to its conditions, and more while it is behind. A stopped run so has about as many
finished trials of each.
"""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Iterator, Sequence

from cheaptalk.calls.caller import Caller
from cheaptalk.runner.remaining import Remaining
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study

PlayOne = Callable[[Condition, int], Coroutine[None, None, None]]
_LOOK_FOR_ROOM_EVERY = 0.05


def _interleaved(lane: Sequence[Remaining]) -> Iterator[tuple[Condition, int]]:
    for trial in range(1, max(rest.condition.trials for rest in lane) + 1):
        for rest in lane:
            if trial <= rest.condition.trials and trial not in rest.finished:
                yield rest.condition, trial


async def schedule(study: Study, left: Sequence[Remaining], caller: Caller, play: PlayOne) -> None:
    lanes: defaultdict[frozenset[str], list[Remaining]] = defaultdict(list)
    for rest in left:
        lanes[frozenset(study.asked(rest.condition))].append(rest)
    aliases = study.aliases
    users = Counter(aliases.get(e, e) for rest in left for e in study.asked(rest.condition))
    reached: Counter[str] = Counter()
    async with asyncio.TaskGroup() as tasks:
        for entries, lane in lanes.items():
            weights = {entry: len(lane) / users[aliases.get(entry, entry)] for entry in entries}
            tasks.create_task(_run_lane(lane, weights, reached, caller, play, tasks))


async def _run_lane(
    lane: Sequence[Remaining],
    weights: dict[str, float],
    reached: Counter[str],
    caller: Caller,
    play: PlayOne,
    tasks: asyncio.TaskGroup,
) -> None:
    """`reached` is the highest trial that any lane has begun with each model."""
    channels = [caller.channels[entry] for entry in weights]
    share = min((math.ceil(c.throttle.ceiling * weights[c.alias]) for c in channels), default=1)
    most = max(1, 2 * sum(channel.throttle.ceiling for channel in channels))
    active: set[asyncio.Task[None]] = set()

    def has_room(trial: int) -> bool:
        idle = all(channel.throttle.has_room for channel in channels)
        behind = any(trial < reached[entry] for entry in weights)
        return len(active) < (most if idle or behind else share)

    for condition, trial in _interleaved(lane):
        while not has_room(trial):
            await asyncio.wait(
                active, timeout=_LOOK_FOR_ROOM_EVERY, return_when=asyncio.FIRST_COMPLETED
            )
        if caller.stopped or any(channel.halted.is_set() for channel in channels):
            return
        reached |= Counter(dict.fromkeys(weights, trial))
        task = tasks.create_task(play(condition, trial))
        active.add(task)
        task.add_done_callback(active.discard)
        # Let the trial, and then its first calls, start, so that they count against the room.
        await asyncio.sleep(0)
        await asyncio.sleep(0)
