"""Counting the same seats on both sides of a comparison, wherever their adversaries sat.

An adversary takes a player's seat, and metrics leave it out. So the side without it would count one
player more, and would differ even if nobody reacted to the adversary at all.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, product
from typing import NamedTuple

import polars as pl

from cheaptalk.analysis.measure.counting import Aside, Counting
from cheaptalk.analysis.measure.observations import batches
from cheaptalk.analysis.measure.tallies import COUNTED, TALLY
from cheaptalk.analysis.measure.tallying import Tallies
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition


class _Seating(NamedTuple):
    hub: int | None
    adversaries: set[int]


@dataclass(frozen=True)
class Table:
    """A condition, in the run that holds it."""

    store: Reader
    condition: StoredCondition

    def placement(self, by_hub: bool) -> tuple[int, str]:
        """How many adversaries sit where. Against another network, a hub is a seat at random."""
        adversaries = self.condition.settings.adversaries
        if not adversaries.count:
            return 0, ""
        if not isinstance(adversaries.seat, str):
            return adversaries.count, str(sorted(adversaries.seat))
        return adversaries.count, adversaries.seat if by_hub else "random"

    @cached_property
    def seatings(self) -> dict[int, _Seating]:
        """By finished trial, in order."""
        hubs: dict[int, int] = {}
        taken: dict[int, set[int]] = {}
        columns = ("trial", "seat", "adversary", "hub")
        for trial, seat, is_adversary, is_hub in self.store.columns(
            "turns", columns, self.condition.name
        ):
            seats = taken.setdefault(trial, set())
            if is_adversary:
                seats.add(seat)
            if is_hub:
                hubs[trial] = seat
        return {trial: _Seating(hubs.get(trial), seats) for trial, seats in taken.items()}


def _are_stars(tables: Iterable[Table]) -> bool:
    return all(table.condition.settings.topology == "star" for table in tables)


def _taken_from(own: Table, other: Table) -> Iterator[tuple[int, int]]:
    """Each trial of `own`, with each seat that an adversary took in its partner in `other`.

    Each trial of a star draws its own hub, so the hub stands for the hub.
    """
    place = other.condition.settings.adversaries.seat
    by_hub = place in ("hub", "spoke") and _are_stars([own, other])
    if not other.condition.settings.adversaries.count:
        return
    for (trial, ours), theirs in zip(own.seatings.items(), cycle(other.seatings.values())):
        swapped = {theirs.hub: ours.hub, ours.hub: theirs.hub} if by_hub else {}
        yield from ((trial, swapped.get(seat) or seat) for seat in theirs.adversaries)


def _partners(a: Sequence[Table], b: Sequence[Table]) -> Iterator[tuple[Table, Table]]:
    """Among conditions with the same players: each, with one whose adversaries' seats it loses.

    They go in pairs if they can. Otherwise each loses the seats that were taken in any other.
    """
    by_hub = _are_stars([*a, *b])
    a, b = (sorted(side, key=lambda table: table.placement(by_hub)) for side in (a, b))
    ours, theirs = ([table.placement(by_hub) for table in side] for side in (a, b))
    if not a or not b or ours == theirs or len({*ours, *theirs}) == 1:
        return
    if len(a) == len(b) and not any(table in b for table in a):
        for first, second in zip(a, b, strict=True):
            if first.placement(by_hub) != second.placement(by_hub):
                yield from ((first, second), (second, first))
    else:
        yield from ((own, other) for own, other in product([*a, *b], repeat=2) if own != other)


def tables(store: Reader, conditions: Iterable[StoredCondition]) -> list[Table]:
    return [Table(store, condition) for condition in conditions]


def same_seats(a: Sequence[Table], b: Sequence[Table]) -> tuple[Aside, Aside]:
    """The seats that each side must set aside. Both are empty if adversaries sit alike."""
    asides: tuple[defaultdict[str, set[tuple[int, int]]], ...] = defaultdict(set), defaultdict(set)
    for players in {tuple(table.condition.settings.players) for table in a}:
        sides = [
            [t for t in side if tuple(t.condition.settings.players) == players] for side in (a, b)
        ]
        for own, other in _partners(*sides):
            for aside, side in zip(asides, sides, strict=True):
                if own in side:
                    aside[own.condition.name].update(_taken_from(own, other))
    return dict(asides[0]), dict(asides[1])


def tallied_again(
    store: Reader,
    conditions: Iterable[StoredCondition],
    counting: Counting,
    metrics: Collection[str],
) -> pl.DataFrame:
    """The whole-trial tallies of some metrics, pooled and by model."""
    parts = (
        Tallies(batch, lambda metric, by: metric.name in metrics and by in ((), ("model",))).rows()
        for batch in batches(store, conditions, counting)
    )
    return pl.concat([pl.DataFrame(schema=TALLY), *parts]).filter(COUNTED)
