"""95% intervals over trials, for many metrics at once.

Every metric is a ratio of sums over trials, or the difference or quotient of two. Each limit is
that of a t interval after adding one imagined trial at the far end of the metric's range. Twenty
trials that agree then still leave room for a rare one that would not, as real runs have.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

IMAGINED = 0.7
"""The imagined trial's weight: enough for coverage, and little more. See benchmarks.coverage."""


class Sums(NamedTuple):
    """Sums over trials of each trial's total `k`, its count `n`, and their products."""

    k: Floats
    n: Floats
    kk: Floats
    kn: Floats
    nn: Floats

    @classmethod
    def of(cls, k: Floats, n: Floats) -> "Sums":
        """From arrays whose last axis is the trial."""
        return cls(*(np.asarray(part.sum(-1)) for part in (k, n, k * k, k * n, n * n)))


class Interval(NamedTuple):
    """NaN where there is nothing to count."""

    value: Floats
    low: Floats
    high: Floats


def _limit(sums: Sums, end: Floats | float, quantile: float) -> Floats:
    from scipy.special import stdtrit  # Slow to import, and most commands never need it.

    size = IMAGINED * sums.nn / sums.n  # Of the size of the trial that a typical turn is in.
    n = sums.n + size
    mean = (sums.k + size * end) / n
    spread = sums.kk - 2 * mean * sums.kn + mean**2 * sums.nn + (size * (end - mean)) ** 2
    trials = n**2 / (sums.nn + size**2)  # Kish's count: uneven trials are worth fewer.
    error = np.sqrt(np.maximum(spread, 0) * trials / (trials - 1)) / n
    return np.asarray(mean + stdtrit(trials - 1, quantile) * error)


def mean(sums: Sums, lowest: Floats | float, highest: Floats | float) -> Interval:
    with np.errstate(all="ignore"):
        value = sums.k / sums.n
        low = np.maximum(_limit(sums, lowest, 0.025), lowest)
        high = np.minimum(_limit(sums, highest, 0.975), highest)
    return Interval(value, np.minimum(low, value), np.maximum(high, value))


def difference(a: Interval, b: Interval) -> Interval:
    """`a` less `b`, with the two distances that bear on each limit added in quadrature."""
    value = a.value - b.value
    return Interval(
        value,
        value - np.hypot(a.value - a.low, b.high - b.value),
        value + np.hypot(a.high - a.value, b.value - b.low),
    )


def quotient(a: Interval, b: Interval) -> Interval:
    """`a` over `b`, if both are positive. The upper limit is infinite if `b` could be 0."""
    with np.errstate(all="ignore"):
        logs = [Interval(*(np.log(np.maximum(part, 0)) for part in side)) for side in (a, b)]
        positive = (a.value > 0) & (b.value > 0)
        return Interval(*(np.where(positive, np.exp(part), np.nan) for part in difference(*logs)))


def average(parts: list[Interval]) -> Interval:
    """The mean of independent estimates."""
    values, lows, highs = (np.array(column) for column in zip(*parts, strict=True))
    value = values.mean(0)
    below, above = (np.sqrt(((end - values) ** 2).sum(0)) / len(parts) for end in (lows, highs))
    return Interval(value, value - below, value + above)
