"""From a scenario's steps as written to those that are played: one for each seat and each lap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, get_args

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Kind, Loop, Plot, Step
from cheaptalk.names import choose
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.scenario_schema import (
    MAX_PLAYED_STEPS,
    MAX_STEPS,
    LoopEntry,
    RepeatEntry,
    StepEntry,
    TogetherEntry,
)
from cheaptalk.study.written import Written, seats_named


class Placed(NamedTuple):
    step: Step
    place: KeyPath
    """Where it is written. The accounts that `echo` adds are written nowhere."""


Batch = list[Placed]
"""Steps that happen at once."""


def _step(role: str, entry: StepEntry) -> Step:
    kind = next(kind for kind in get_args(Kind) if getattr(entry, kind))
    if kind == "talks":
        means = entry.talks.strip() if isinstance(entry.talks, str) else entry.means
        return Step(0, 0, role, kind, when=entry.when, means=means)
    scripted = entry.scripted
    if scripted in entry.one_of and not entry.options().numeric:
        scripted = f'"{scripted}"'
    options = entry.options() if entry.chooses else None
    return Step(0, 0, role, kind, getattr(entry, kind), options, entry.when, scripted, entry.means)


class Unroller:
    def __init__(self, written: Written, plot: Plot) -> None:
        """`plot` has the roles and the facts."""
        self._written, self._plot = written, plot
        self._count = 0
        self.loops: dict[KeyPath, Loop] = {}

    def _for_each_seat(self, data: object, place: KeyPath) -> Iterator[Placed]:
        written, plot = self._written, self._plot
        entry = written.read(StepEntry, data, *place)
        self._count += 1
        with written.at("steps"):
            if self._count > MAX_STEPS:
                raise InputError(f"a scenario has {MAX_STEPS} steps at most")
        with written.at(*place, "role"):
            role = choose("role", entry.role, plot.seats_of)
        seats, of_many = plot.seats_of[role], role not in plot.roles
        with written.at(*place, "to"):
            to = seats_named(plot, entry.to) if entry.to else None
        if of_many and (fact := plot.fact.get(entry.relays or "")):
            # A seat that knows the fact has no hearsay to pass on.
            seats = tuple(seat for seat in seats if seat not in fact.known_to) or seats
        for seat in seats:
            yield Placed(replace(_step(seat, entry), to=to, of_many=of_many), place)

    def _batch(self, data: object, place: KeyPath) -> Batch:
        parts = {place: data}
        if isinstance(data, Mapping) and "together" in data:
            inner = self._written.read(TogetherEntry, data, *place).together
            parts = {(*place, "together", index): each for index, each in enumerate(inner)}
        for at, each in parts.items():
            with self._written.at(*at):
                if isinstance(each, Mapping) and "repeat" in each:
                    raise InputError("a loop cannot stand inside a loop, or under `together`")
        return [placed for at, each in parts.items() for placed in self._for_each_seat(each, at)]

    def _loop(self, data: object, place: KeyPath) -> Iterator[Batch]:
        inner = self._written.read(RepeatEntry, data, *place).repeat
        place = (*place, "repeat")
        entry = self._written.read(LoopEntry, inner, *place)
        self.loops[place] = loop = Loop(entry.most or 1, entry.until)
        once = [self._batch(each, (*place, "steps", i)) for i, each in enumerate(entry.steps)]
        for lap in range(1, loop.most + 1):
            for batch in once:
                yield [Placed(replace(s, loop=len(self.loops), lap=lap), at) for s, at in batch]

    def batches(self, steps: Sequence[Any]) -> list[Batch]:
        found: list[Batch] = []
        for index, data in enumerate(steps):
            place = ("steps", index)
            is_loop = isinstance(data, Mapping) and "repeat" in data
            found += self._loop(data, place) if is_loop else [self._batch(data, place)]
            with self._written.at(*place):
                check_size(found)
        return found


def check_size(batches: Sequence[Batch]) -> None:
    if (size := sum(map(len, batches))) > MAX_PLAYED_STEPS:
        raise InputError(
            f"a round may have {MAX_PLAYED_STEPS} steps at most, counting each seat of a role and "
            f"each time through a loop. This one comes to {size:,}"
        )


def _accounts(plot: Plot, fact: str, before: Step) -> Batch:
    listeners = tuple(role for role in plot.roles if role not in plot.fact[fact].known_to)
    account = Step(0, 0, "", "relays", fact, to=listeners, is_account=True)
    account = replace(account, loop=before.loop, lap=before.lap)
    return [
        Placed(replace(account, role=role), ("echo", fact)) for role in listeners if listeners[1:]
    ]


def with_accounts(plot: Plot, batches: Sequence[Batch]) -> Iterator[Batch]:
    """Under `echo`: before a choice, listeners compare what has been said since they last did."""
    unshared: list[str] = []
    for batch in batches:
        if any(step.kind == "chooses" for step, _ in batch):
            facts = (fact for fact in dict.fromkeys(unshared) if fact in plot.fact)
            if accounts := [each for f in facts for each in _accounts(plot, f, batch[0].step)]:
                yield accounts
            unshared = []
        yield batch
        unshared += [step.about or "" for step, _ in batch if step.kind in ("states", "relays")]


def numbered(batches: Sequence[Batch]) -> list[Placed]:
    found: list[Placed] = []
    first: dict[KeyPath, int] = {}
    for index, batch in enumerate(batches):
        for step, place in batch:
            number, copy_of = len(found) + 1, first.get(place, 0)
            first.setdefault(place, number)
            found.append(Placed(replace(step, number=number, batch=index, copy_of=copy_of), place))
    return found
