"""Verdicts that stay valid however often one looks (Waudby-Smith and Ramdas, arXiv:2010.09686).

Gamblers bet on each set of trials in turn, at odds that are fair if the statement that they back is
just false. If so, their mean wealth reaches 20 times its start with a chance of at most 5%.
"""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from cheaptalk.stats import intervals
from cheaptalk.stats.intervals import Floats, Interval, Sums

_DECISIVE = math.log(20)
_CHANCES = np.array([0.6, 0.7, 0.8, 0.9, 0.97])
"""By trials: the chance that each gambler gives a set of going its way."""
_STAKES = np.array([0.03, 0.08, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97])
"""By mean: the share of its wealth that each would lose to the worst trial there can be."""
_TIE = 1e-9
FARTHEST = 2000
"""No forecast looks more sets ahead."""

By = Literal["trials", "mean"]


def _each_set(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(np.nansum(values, -1) / np.isfinite(values).sum(-1))


@dataclass(frozen=True)
class Sets:
    """Trials' values in sets, each with one trial of every condition, or NaN.

    The last two axes are the set and the condition. Any before them are runs of their own.
    """

    values: Floats
    least: Floats
    most: Floats
    """What each value would be if the turns that it lacks had gone one way, and the other."""
    lowest: float
    highest: float
    """No trial's value can lie beyond these two."""

    @classmethod
    def of(cls, values: Floats, lowest: float, highest: float) -> Self:
        """Of one condition, in which nothing is lacking."""
        return cls(*(values[..., None],) * 3, lowest, highest)

    def __len__(self) -> int:
        return int(self.values.shape[-2])

    def __getitem__(self, which: slice | NDArray[np.bool_]) -> "Sets":
        arrays = (self.values[which], self.least[which], self.most[which])
        return Sets(*arrays, self.lowest, self.highest)

    def filled(self) -> "Sets":
        """Without the sets in which nothing was counted, nor could have been."""
        return self[np.asarray(np.isfinite(self.least).any(-1))]

    def less(self, other: "Sets", *, matched: bool = False) -> "Sets":
        """Each set's mean, less that of the other's set in the same place.

        Where they are `matched`, each trial is set against its own partner.
        """
        a, b = self[: len(other)], other[: len(self)]
        pairs = ((a.values, b.values), (a.least, b.most), (a.most, b.least))
        values, least, most = (
            x - y if matched else (_each_set(x) - _each_set(y))[:, None] for x, y in pairs
        )
        return Sets(values, least, most, a.lowest - b.highest, a.highest - b.lowest)

    @property
    def counted(self) -> Floats:
        return self.values[np.isfinite(self.values)]

    def mean(self) -> Interval:
        sums = Sums.of(self.counted, np.ones_like(self.counted))
        return intervals.mean(sums, self.lowest, self.highest)


def _wealth(logs: Floats) -> Floats:
    """The logarithm of the gamblers' mean wealth, from those of their own on the last axis."""
    return np.asarray(np.logaddexp.reduce(logs, axis=-1) - math.log(logs.shape[-1]))


def _first(reached: NDArray[np.bool_]) -> Floats:
    """How many sets it took, or infinity."""
    counts = np.where(reached, np.arange(1.0, reached.shape[-1] + 1), np.inf)
    return np.asarray(counts.min(axis=-1, initial=np.inf))


def _on_mean(sets: Sets, bound: float, side: int, hopeful: bool) -> Floats:
    """A bet on each trial of a set. Their product is worth no more than the same on their mean."""
    excess = (sets.least if (side > 0) != hopeful else sets.most) - bound
    room = bound - sets.lowest if side > 0 else sets.highest - bound
    gain = side * np.where(np.abs(excess) < _TIE, 0, excess) / max(room, _TIE)
    return np.asarray(np.nansum(np.log1p(_STAKES * np.maximum(gain, -1)[..., None]), -2))


@dataclass(frozen=True)
class Test:
    """One team backs the statement and one its opposite. What is lacking counts against each."""

    by: By
    kind: Literal["above", "below", "within"]
    bound: float
    shared: tuple[int, int] = (1, 1)
    """Among how many tests the 5% of a wrong "holds" is shared, and that of a wrong "fails"."""

    def _signs(self, least: Floats, most: Floats) -> Floats:
        """For each set at its worst and at its best: 1 if it meets the bound, -1, or 0 in a tie."""
        low, high = _each_set(least), _each_set(most)
        if self.kind == "within":
            low, high = np.abs(np.clip(0, low, high)), np.maximum(-low, high)
        above = np.array([low, high]) - self.bound
        excess = np.nan_to_num(above if self.kind == "above" else -above[::-1])
        return np.where(np.abs(excess) < _TIE, 0.0, np.sign(excess))

    def signs(self, sets: Sets) -> Floats:
        """As the sets were seen to be, for those in which anything was."""
        return np.asarray(
            self._signs(sets.values, sets.values)[0][np.isfinite(sets.values).any(-1)]
        )

    def side_of(self, low: float, high: float) -> int:
        """1 if every value from `low` to `high` meets the bound, -1 if none does, or else 0."""
        worst, best = self._signs(np.array([low]), np.array([high]))
        return int(worst > 0) - int(best < 0)

    def _growth(self, sets: Sets, hopeful: bool = False) -> list[Floats]:
        """Each gambler's log growth in each set: for every part of the claim, and last against."""
        if self.by == "trials":
            worst, best = self._signs(sets.least, sets.most)[:: -1 if hopeful else 1, ..., None]
            return [np.log1p(signs * (2 * _CHANCES - 1)) for signs in (worst, -best)]
        limits = {
            "above": [(self.bound, 1)],
            "below": [(self.bound, -1)],
            "within": [(self.bound, -1), (-self.bound, 1)],
        }[self.kind]
        parts = [_on_mean(sets, bound, side, hopeful) for bound, side in limits]
        against = [_on_mean(sets, bound, -side, hopeful) for bound, side in limits]
        return [*parts, np.concatenate(against, -1)]

    def _goals(self, teams: int) -> list[float]:
        holding, failing = (_DECISIVE + math.log(tests) for tests in self.shared)
        return [*[holding] * (teams - 1), failing]

    def shown(self, sets: Sets, *, hopeful: bool = False) -> tuple[Floats, Floats]:
        """The sets that it took to show the statement, and its opposite, or infinity.

        With `hopeful`, what is lacking counts for each team instead.
        """
        teams = self._growth(sets, hopeful)
        *parts, fails = (
            _first(_wealth(growth.cumsum(-2)) >= goal)
            for growth, goal in zip(teams, self._goals(len(teams)), strict=True)
        )
        return np.max(parts, axis=0), fails

    def doubt(self, sets: Sets) -> float:
        """Above 0 if some gambler against the statement has gained over half of its start."""
        return float(self._growth(sets)[-1].sum(-2).max()) - math.log(1.5)

    def decide(self, sets: Sets) -> tuple[NDArray[np.int64], Floats]:
        """1 for holds, -1 for fails or 0, and the sets that it took. The first verdict stays."""
        holds, fails = self.shown(sets)
        return (holds < fails).astype(int) - (fails < holds), np.minimum(holds, fails)

    def _more(self, sets: Sets, ahead: Sets, *, at_best: bool) -> int | None:
        def needed(past: Floats, future: Floats, goal: float) -> float:
            if (_wealth(past.cumsum(0)) >= goal).any():
                return 0
            rate = future.max(0) if at_best else future.mean(0)
            # Most verdicts are near, and a look far ahead is slow.
            for far in (40, FARTHEST) if rate.max() > 0 else ():
                reached = _wealth(past.sum(0) + np.arange(1, far + 1)[:, None] * rate) >= goal
                if reached.any():
                    return float(_first(reached))
            return math.inf

        teams = self._growth(sets)
        *parts, against = map(needed, teams, self._growth(ahead), self._goals(len(teams)))
        return int(more) if math.isfinite(more := min(max(parts), against)) else None

    def fewest_more(self, sets: Sets) -> int:
        """With fewer sets than this an undecided statement stays so, however they go."""
        beyond = abs(self.bound) + 1
        ends = [sets.lowest, sets.highest] if self.by == "mean" else [-beyond, 0, beyond]
        best = np.outer(ends, np.ones(sets.values.shape[-1]))
        ahead = Sets(best, best, best, sets.lowest, sets.highest)
        return self._more(sets, ahead, at_best=True) or FARTHEST

    def likely_more(self, sets: Sets) -> int | None:
        """The sets that it needs if they go on like those so far. None if that would not do."""
        return self._more(sets, sets, at_best=False) if len(sets) else None


FEWEST_AT_FIRST = {
    "trials": Test("trials", "above", 0).fewest_more(Sets.of(np.zeros(0), 0, 0)),
    "mean": 1,
}
"""The fewest sets that could decide a statement, before any shows the range of its metric."""
