"""A metric's tallies as arrays, for comparing conditions with permutation tests over trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import METRICS
from cheaptalk.analysis.measure.tallies import COUNTED, WHOLE_TRIAL
from cheaptalk.stats import intervals
from cheaptalk.stats.intervals import Floats, Interval, Sums


@dataclass(frozen=True)
class Sample:
    metric: str
    tallies: Floats
    """One row a trial: k, n, k2, n2."""
    lowest: float
    highest: float

    def __len__(self) -> int:
        return len(self.tallies)

    def interval(self) -> Interval:
        metric, ends = METRICS[self.metric], (self.lowest, self.highest)
        if metric.paired:
            return intervals.paired(self.tallies, *ends, quotient=metric.combines == "quotient")
        k, n, k2, n2 = self.tallies.T
        first = intervals.mean(Sums.of(k, n), *ends)
        if not metric.combines:
            return first
        return intervals.difference(first, intervals.mean(Sums.of(k2, n2), *ends))

    def measure(self) -> "Measurement":
        return Measurement.of(self.interval(), len(self))

    def of_totals(self, totals: Floats) -> Floats:
        """The metric, for each row of summed tallies."""
        combines = METRICS[self.metric].combines
        with np.errstate(all="ignore"):
            first, second = totals[..., 0] / totals[..., 1], totals[..., 2] / totals[..., 3]
            if combines == "quotient":
                return np.where((first > 0) & (second > 0), first / second, np.nan)
            return first - second if combines else first


@dataclass(frozen=True)
class Measurement:
    """A value with its 95% interval."""

    value: float | None
    low: float | None
    high: float | None
    trials: int

    @classmethod
    def of(cls, interval: Interval, trials: int) -> "Measurement":
        value, low, high = (round(float(e), 12) + 0 if np.isfinite(e) else None for e in interval)
        return cls(value, low, high, trials)

    def side(self, reference: float = 0) -> int:
        """1 or -1 if the whole interval is above or below `reference`, else 0."""
        above = self.low is not None and self.low > reference
        return 1 if above else -1 if self.high is not None and self.high < reference else 0


Pairs = Sequence[tuple[Sample, Sample]]


def mean_difference(pairs: Pairs) -> Measurement:
    """The first of each pair less the second, averaged over the pairs."""
    each = [intervals.difference(a.interval(), b.interval()) for a, b in pairs]
    return Measurement.of(intervals.average(each), sum(len(a) + len(b) for a, b in pairs))


class Samples:
    """Looks up the whole-trial tallies of a metric, pooled or for one model."""

    def __init__(self, tallies: pl.DataFrame) -> None:
        whole = tallies.lazy().filter(WHOLE_TRIAL, COUNTED)
        self._tallies = whole.drop("other_model", "seat", "round").collect(engine="in-memory")
        self._by_metric: dict[str, dict[tuple[object, ...], Floats]] = {}

    def get(self, metric: str, conditions: Sequence[str], model: str | None = None) -> Sample:
        if metric not in self._by_metric:
            rows = self._tallies.filter(col("metric") == metric).sort("trial")
            table = rows.select("k", "n", "k2", "n2", "lowest", "highest").fill_null(0).to_numpy()
            places = rows.with_row_index().group_by("condition", "model").agg("index").rows()
            self._by_metric[metric] = {(name, who): table[at] for name, who, at in places}
        known = self._by_metric[metric]
        found = [known[name, model] for name in conditions if (name, model) in known]
        if not found:
            return Sample(metric, np.zeros((0, 4)), 0, 1)
        joined = np.concatenate(found)
        return Sample(metric, joined[:, :4], joined[:, 4].min(), joined[:, 5].max())
