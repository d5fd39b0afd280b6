"""One set of trials against another, pair by pair, as a search's confirming tests report it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cheaptalk.analysis.measure.metrics import Metric, shown
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.names import counted
from cheaptalk.report.words.numbers import estimate, interval
from cheaptalk.search.halving import RISES, side_of
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.stats.intervals import Floats

RATE = Metric("rate")


@dataclass(frozen=True)
class Change:
    new: Sets
    old: Sets
    metric: Metric = RATE
    shared: int = 1
    """Among how many tests its chance of a wrong verdict is shared."""

    @property
    def test(self) -> Test:
        return replace(RISES, shared=(self.shared, self.shared))

    @property
    def sets(self) -> Sets:
        return self.new.less(self.old, matched=True)

    @property
    def side(self) -> int:
        """It counts each unusable reply against the verdict."""
        return side_of(self.sets, self.test)

    @property
    def measured(self) -> Measurement:
        return Measurement.of(self.sets.mean(), len(self.sets.counted))

    @property
    def means(self) -> tuple[float | None, float | None]:
        """The new and the old, over the pairs in which both were counted."""
        whole = np.isfinite(self.sets.values)
        new, old = (
            float(s.values[whole].mean()) if whole.any() else None for s in (self.new, self.old)
        )
        return new, old

    @property
    def left_out(self) -> int:
        return self.sets.values.size - len(self.sets.counted)

    def would_show(self, values: Floats, side: int) -> bool:
        """Whether pairs with these changes would show a rise, or with -1 a fall."""
        sets = replace(self.sets, values=values, least=values, most=values)
        return bool(np.isfinite(self.test.shown(sets)[side < 0]))

    def might(self, side: int, but_for: NDArray[np.bool_] | None = None) -> bool:
        """Whether the pairs that were left out could hide a rise, or with -1 a fall."""
        sets = self.sets
        hoped = np.nan_to_num(sets.most if side > 0 else sets.least, nan=side * sets.highest)
        lacking = ~np.isfinite(sets.values)
        if but_for is not None:
            lacking &= ~but_for
        return bool(lacking.any()) and self.would_show(np.where(lacking, hoped, sets.values), side)

    @property
    def shown(self) -> tuple[str, str]:
        new, old = (shown(self.metric, mean) for mean in self.means)
        return new, old

    @property
    def size(self) -> str:
        if (found := self.measured).value is None:
            return "no pair could be counted"
        value = estimate(self.metric, found, difference=True)
        ends, pairs = interval(self.metric, found, difference=True), counted(found.trials, "pair")
        lost = f", and {self.left_out:,} left out" * bool(self.left_out)
        size = f"{value}; 95% interval {ends}; {pairs} of fresh trials{lost}"
        if self.side or not found.side():
            return size
        if self.might(found.side()):
            return f"{size}; no verdict, since the pairs left out could undo it"
        return f"{size}; too few for a verdict, which takes more than an interval that leaves out 0"
