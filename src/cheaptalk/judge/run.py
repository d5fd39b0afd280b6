"""Having a judge read a run's turns, through the same journal and budget as play."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from cheaptalk.calls.budget import open_budget
from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.registration import register_models, silent_models
from cheaptalk.errors import InputError
from cheaptalk.judge import question
from cheaptalk.models.access import find_access
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.draws import fraction
from cheaptalk.play.records import Trial, Turn
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Position, Reading, StoredCondition
from cheaptalk.store.writer import write_run

_Place = tuple[str, int, int, int]


def _chosen(store: Reader, sample: int | None) -> list[_Place]:
    """The turns to read. A sample is uniform, and a larger one includes every smaller one."""
    places = [(name, *place) for name in store.conditions() for place in store.reasoned(name)]
    if not places:
        raise InputError(
            f"{store.folder} has no turn with reasoning: no model has finished a trial"
        )
    if sample is None:
        return places
    return sorted(places, key=lambda place: fraction("judge", *place))[:sample]


class _Judge:
    def __init__(self, caller: Caller, alias: str) -> None:
        self._caller = caller
        self._channel = caller.channels[alias]
        self._conditions = caller.store.conditions()

    async def read_all(self, places: list[_Place]) -> None:
        by_trial: defaultdict[tuple[str, int], set[tuple[int, int]]] = defaultdict(set)
        for condition, trial, *turn in places:
            by_trial[condition, trial].add((turn[0], turn[1]))
        # Trial 1 of each condition first, so that a stopped judge leaves a balanced sample.
        queue = iter(sorted(by_trial.items(), key=lambda item: item[0][1]))
        await asyncio.gather(*(self._work(queue) for _ in range(self._channel.gate.ceiling)))

    async def _work(self, queue: Iterator[tuple[tuple[str, int], set[tuple[int, int]]]]) -> None:
        for (name, number), wanted in queue:
            if self._channel.halted.is_set():
                return
            trial = self._caller.store.trial(name, number)
            journal = self._caller.journal(name, number, self._channel.alias)
            await asyncio.gather(
                *(
                    self._caller.attempt(
                        f"A turn in trial {number} of {name}",
                        self._read(journal, self._conditions[name], trial, turn),
                    )
                    for turn in trial.turns
                    if (turn.round, turn.seat) in wanted
                )
            )

    async def _read(
        self, journal: Journal, condition: StoredCondition, trial: Trial, turn: Turn
    ) -> None:
        compose = partial(question.request, condition, trial, turn)
        position = Position(turn.round, "judge", turn.seat)
        verdict = await journal.ask(self._channel, position, compose, question.parse)
        place = (condition.name, trial.number, turn.round, turn.seat)
        reading = Reading(self._channel.alias, *place, *(verdict or (None, None, None, None)))
        self._caller.store.add_reading(reading)
        self._caller.done += 1


def judge_run(
    folder: Path,
    spec: ModelSpec,
    sample: int | None,
    budget: float | None,
    progress: Callable[[Progress], None] | None,
) -> list[str]:
    """Read what this judge has not yet read, and return what kept it from finishing."""
    if not spec.is_language_model:
        raise InputError(f"a judge must be a language model, not {spec.id}")
    if sample is not None and sample < 1:
        raise InputError("--sample must be 1 or more")
    alias = f"judge:{spec.id}"
    specs = {alias: spec}
    with write_run(folder) as store:
        with store.transaction():
            chosen = _chosen(store, sample)
            register_models(store, specs)
            read = {reading[1:5] for reading in store.readings() if reading.judge == alias}
            left = [place for place in chosen if place not in read]
            access = find_access(specs if left else {}, [Path()])
            ceiling = open_budget(store, budget, specs, specs)
        if left:
            caller = Caller(store, specs, access, ceiling)
            caller.done = len(chosen) - len(left)
            store.stamp()
            caller.run(
                partial(_Judge(caller, alias).read_all, left), len(chosen), len(left), progress
            )
            if caller.done < len(chosen):
                return [*caller.problems(), f"{caller.done:,} of {len(chosen):,} turns are read."]
        return silent_models(store, specs)
