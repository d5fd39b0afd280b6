"""A metric's tallies as arrays, for comparing conditions with permutation tests over trials."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import METRICS, Metric
from cheaptalk.analysis.measure.tallies import COUNTED, WHOLE_TRIAL
from cheaptalk.stats import intervals
from cheaptalk.stats.intervals import Floats, Interval, Sums
from cheaptalk.stats.permutation import ALPHA, PRECISE, holm, permutation_p


@dataclass(frozen=True)
class Sample:
    metric: str
    tallies: Floats
    """One row a trial: k, n, k2, n2."""
    lowest: float
    highest: float

    def __len__(self) -> int:
        return len(self.tallies)

    @property
    def _arithmetic(self) -> Metric:
        """A user's own metric is a plain average."""
        return METRICS.get(self.metric) or Metric(self.metric)

    def interval(self) -> Interval:
        metric, ends = self._arithmetic, (self.lowest, self.highest)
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
        return self._arithmetic.of_totals(totals)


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


def joined(samples: Sequence[Sample]) -> Sample:
    counted = [sample for sample in samples if len(sample)] or samples
    ends = min(s.lowest for s in counted), max(s.highest for s in counted)
    return Sample(samples[0].metric, np.concatenate([s.tallies for s in samples]), *ends)


Pairs = Sequence[tuple[Sample, Sample]]


def mean_difference(pairs: Pairs) -> Measurement:
    """The first of each pair less the second, averaged over the pairs."""
    each = [intervals.difference(a.interval(), b.interval()) for a, b in pairs]
    return Measurement.of(intervals.average(each), sum(len(a) + len(b) for a, b in pairs))


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A difference with its test. Once `adjusted` among its like, it holds or it does not."""

    measured: Measurement
    p: float | None
    p_adjusted: float | None = None

    @classmethod
    def between(cls, pairs: Pairs, enough: int = PRECISE, **more: Any) -> Self:
        return cls(measured=mean_difference(pairs), p=permutation_p(pairs, enough), **more)

    @property
    def holds(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < ALPHA


C = TypeVar("C", bound=Comparison)


def adjusted(comparisons: Sequence[C]) -> list[C]:
    """So that the chance of any false one among those that hold is 5% at most."""
    raised = holm([comparison.p for comparison in comparisons])
    return [replace(c, p_adjusted=p) for c, p in zip(comparisons, raised, strict=True)]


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
        every = np.concatenate(found)
        return Sample(metric, every[:, :4], every[:, 4].min(), every[:, 5].max())
