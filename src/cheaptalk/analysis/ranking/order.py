"""One trait's ranks, from a verdict on each two players that holds however often one looks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.ranking.conduct import Conduct
from cheaptalk.analysis.ranking.traits import Trait
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.stats.ranks import Order


@dataclass(frozen=True)
class Place:
    alias: str
    measured: Measurement
    rank_low: int
    rank_high: int
    conduct: Conduct

    @property
    def at_worst(self) -> float:
        """Of a fault: its value, or that over all rounds if that is higher."""
        return max(self.measured.value or 0, self.conduct.in_all_rounds or 0)


@dataclass(frozen=True)
class Ranked:
    trait: Trait
    places: list[Place]
    """The best first."""
    unranked: Mapping[str, Conduct]
    """The players whose trials have nothing to count."""


def comparisons(players: int, traits: int) -> int:
    """Among so many the 5% of a wrong verdict is shared, so that all ranges hold together."""
    return max(1, players * (players - 1) * traits)


def order_of(trait: Trait, sets: Sequence[Sets], shared: int, *, paired: bool = True) -> Order:
    """What is lacking counts against whoever is to be shown the better."""
    test = Test("mean", "below" if trait.least_is_best else "above", 0, (shared, shared))
    shown = np.zeros((len(sets), len(sets)), bool)
    for a, b in combinations(range(len(sets)), 2):
        if len(sets[a].counted) and len(sets[b].counted):
            took = test.shown(sets[a].less(sets[b], matched=paired))
            shown[a, b], shown[b, a] = np.isfinite(took)
    return Order(shown)


def ranked(
    trait: Trait,
    sets: Mapping[str, Sets],
    conduct: Mapping[str, Conduct],
    shared: int,
    *,
    paired: bool = True,
) -> Ranked:
    counted = {alias: own for alias, own in sets.items() if len(own.counted)}
    order = order_of(trait, list(counted.values()), shared, paired=paired)
    places = [
        Place(
            alias,
            Measurement.of(own.mean(), len(own.counted)),
            *order.range_of(at),
            conduct[alias],
        )
        for at, (alias, own) in enumerate(counted.items())
    ]
    sign = 1 if trait.least_is_best else -1
    places.sort(key=lambda p: (p.rank_low, sign * (p.measured.value or 0), p.rank_high))
    unranked = {alias: conduct[alias] for alias in sets if alias not in counted}
    return Ranked(trait, places, unranked)
