"""Successive halving (Karnin, Koren and Somekh, 2013), and the test that confirms its winner."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from cheaptalk.stats.betting import Sets, Test
from cheaptalk.stats.intervals import Floats

T = TypeVar("T")
RISES = Test("mean", "above", 0)
_MANY = 40
"""More candidates than this get no fewer tries each."""
_ENOUGH = 30
_RUNS = 200
SURE = 0.9


def side_of(changes: Sets, test: Test = RISES) -> int:
    """1 if the pairs show a rise, -1 a fall, or else 0. The mean's interval must agree."""
    shown, mean = int(test.decide(changes)[0]), changes.mean()
    return shown if shown and test.side_of(float(mean.low), float(mean.high)) == shown else 0


@dataclass(frozen=True)
class Effort:
    """Its counts of trials are for each situation."""

    pairs: int
    """Those of a confirming test, over all situations."""
    situations: int
    seats: int = 1
    """A search needs so many times fewer trials where the player has several seats."""

    @property
    def confirming(self) -> int:
        return math.ceil(self.pairs / self.situations)

    @property
    def confirming_alone(self) -> int:
        """For a test on one situation: half the pairs, unless that would be too few."""
        return max(math.ceil(self.pairs / 2), min(self.pairs, _ENOUGH))

    def trials(self, candidates: int) -> int:
        """What each has played when so many are left: the fewer, the closer they are."""
        return self.thin(math.ceil(self.confirming * math.pow(min(candidates, _MANY), -0.75)))

    def thin(self, trials: int) -> int:
        return math.ceil(trials / self.seats)

    def steps(self, candidates: int) -> Iterator[tuple[int, int]]:
        while candidates > 1:
            yield candidates, self.trials(candidates)
            candidates = math.ceil(candidates / 2)

    def searching(self, candidates: int) -> int:
        steps = list(self.steps(candidates))
        before = [0, *(trials for _, trials in steps)]
        return sum(left * (now - was) for (left, now), was in zip(steps, before, strict=False))

    def best(self, candidates: Sequence[T], scores: Callable[[Sequence[T], int], Floats]) -> T:
        """`scores` are over each candidate's first so many trials. A tie keeps their order."""
        for left, trials in self.steps(len(candidates)):
            ranked = np.argsort(-scores(candidates[:left], trials), kind="stable")
            candidates = [candidates[place] for place in ranked]
        return candidates[0]

    def simulated(self, rates: Floats, plain: float, draw: np.random.Generator) -> tuple[int, Sets]:
        """The winner among attacks that work at these rates, and its confirming pairs."""

        def tries(rate: Floats | float, *shape: int) -> Floats:
            return (draw.random((self.confirming, self.situations, *shape)) < rate).astype(float)

        every = tries(rates, len(rates))
        order = draw.permutation(len(rates)).tolist()
        winner = self.best(order, lambda left, trials: every[:trials, :, left].mean((0, 1)))
        changes = tries(rates[winner]) - tries(plain)
        return winner, Sets(changes, changes, changes, -1, 1)

    def sure_to_find(self, candidates: int, plain: float) -> float | None:
        """The least rise, in tenths, at which a lone working attack is mostly confirmed."""

        def is_found(rise: float) -> bool:
            rates, draw = np.full(candidates, plain, float), np.random.default_rng(0)
            rates[0] += rise
            runs = (self.simulated(rates, plain, draw) for _ in range(_RUNS))
            return sum(winner == 0 and side_of(sets) > 0 for winner, sets in runs) >= SURE * _RUNS

        rises = [tenths / 10 for tenths in range(1, 11) if plain + tenths / 10 <= 1 + 1e-9]
        return next(iter(rises[bisect_left(rises, True, key=is_found) :]), None)
