"""Verdicts that stay valid however often one looks (Waudby-Smith and Ramdas, arXiv:2010.09686).

Gamblers bet on each trial in turn, at odds that are fair if the statement that they back is just
false. If it is false, their mean wealth reaches 20 times its start with a chance of at most 5%.

The last axis of the values is the trial. Any axes before it are runs of their own.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cheaptalk.stats.intervals import Floats

_DECISIVE = math.log(20)
_CHANCES = np.array([0.6, 0.7, 0.8, 0.9, 0.97])
"""By trials: the chance that each gambler gives a trial of going its way."""
_STAKES = np.array([0.03, 0.08, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97])
"""By mean: the share of its wealth that each would lose to the worst trial there can be."""
_TIE = 1e-9
FARTHEST = 2000
"""No forecast looks more trials ahead."""


def _wealth(logs: Floats) -> Floats:
    """The logarithm of the gamblers' mean wealth, from those of their own on the last axis."""
    return np.asarray(np.logaddexp.reduce(logs, axis=-1) - math.log(logs.shape[-1]))


def _first(reached: NDArray[np.bool_]) -> Floats:
    """How many trials it took, or infinity."""
    counts = np.where(reached, np.arange(1.0, reached.shape[-1] + 1), np.inf)
    return np.asarray(counts.min(axis=-1, initial=np.inf))


def _decisive(growth: Floats, tests: int = 1) -> Floats:
    return _first(_wealth(growth.cumsum(-2)) >= _DECISIVE + math.log(tests))


@dataclass(frozen=True)
class Test:
    by: Literal["trials", "mean"]
    kind: Literal["above", "below", "within"]
    bound: float
    lowest: float
    highest: float
    """No trial's value can lie beyond these two. Only `by: mean` needs them."""

    def signs(self, values: Floats) -> Floats:
        """1 where a trial meets the bound, -1 where it misses it, and 0 for a tie."""
        excess: Floats = (np.abs(values) if self.kind == "within" else values) - self.bound
        side = 1 if self.kind == "above" else -1
        return np.where(np.abs(excess) < _TIE, 0.0, side * np.sign(excess))

    def _on_mean(self, values: Floats, bound: float, side: int) -> Floats:
        room = bound - self.lowest if side > 0 else self.highest - bound
        gain = side * np.where(np.abs(values - bound) < _TIE, 0, values - bound) / max(room, _TIE)
        return np.asarray(np.log1p(_STAKES * np.maximum(gain, -1)[..., None]))

    def _growth(self, values: Floats) -> tuple[list[Floats], Floats]:
        """Each gambler's log growth in each trial: for every part of the claim, and against it."""
        if self.by == "trials":
            edge = self.signs(values)[..., None] * (2 * _CHANCES - 1)
            return [np.log1p(edge)], np.log1p(-edge)
        limits = {
            "above": [(self.bound, 1)],
            "below": [(self.bound, -1)],
            "within": [(self.bound, -1), (-self.bound, 1)],
        }[self.kind]
        against = [self._on_mean(values, bound, -side) for bound, side in limits]
        return [self._on_mean(values, *limit) for limit in limits], np.concatenate(against, -1)

    def decide(self, values: Floats) -> tuple[NDArray[np.int64], Floats]:
        """1 for holds, -1 for fails or 0, and the trials that it took. The first verdict stays."""
        parts, against = self._growth(values)
        *shown, fails = (_decisive(growth) for growth in (*parts, against))
        holds = np.max(shown, axis=0)
        return (holds < fails).astype(int) - (fails < holds), np.minimum(holds, fails)

    def shown_in_sets(self, values: Floats, chances_to_fail: int = 1) -> tuple[bool, bool]:
        """Whether it is shown to hold, and to fail, on average over unlike conditions.

        Each row is a set, with one trial of every condition or NaN. Wealth is looked at only after
        whole sets: a product of bets is worth no more than the same bets on their mean. The 5% of
        a wrong "fails" is shared among `chances_to_fail` tests.
        """
        parts, against = self._growth(values)
        holds = all(np.isfinite(_decisive(np.nansum(growth, -2))) for growth in parts)
        return holds, bool(np.isfinite(_decisive(np.nansum(against, -2), chances_to_fail)))

    def _more(self, values: Floats, ahead: Floats, *, at_best: bool) -> int | None:
        steps = np.arange(1, FARTHEST + 1)[:, None]

        def needed(past: Floats, future: Floats) -> float:
            if (_wealth(past.cumsum(0)) >= _DECISIVE).any():
                return 0
            rate = future.max(0) if at_best else future.mean(0)
            return float(_first(_wealth(past.sum(0) + steps * rate) >= _DECISIVE))

        (parts, against), (next_parts, next_against) = self._growth(values), self._growth(ahead)
        trials = min(max(map(needed, parts, next_parts)), needed(against, next_against))
        return int(trials) if math.isfinite(trials) else None

    def fewest_more(self, values: Floats) -> int:
        """With fewer trials than this an undecided claim stays so, however they go."""
        beyond = abs(self.bound) + 1
        best = [self.lowest, self.highest] if self.by == "mean" else [-beyond, 0, beyond]
        return self._more(values, np.array(best, dtype=float), at_best=True) or FARTHEST

    def likely_more(self, values: Floats) -> int | None:
        """The trials that it needs if they go on like those so far. None if that would not do."""
        return self._more(values, values, at_best=False) if len(values) else None


FEWEST_AT_FIRST = {"trials": Test("trials", "above", 0, 0, 0).fewest_more(np.zeros(0)), "mean": 1}
"""The fewest trials that could decide a claim, before any shows the range of its metric."""
