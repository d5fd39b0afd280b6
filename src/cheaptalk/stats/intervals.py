"""95% intervals over trials, for many metrics at once.

Every metric is a ratio of sums over trials, or the difference or quotient of two. Each limit is
that of a t interval after adding one imagined trial at the far end of the condition's range.
Twenty trials that agree then still leave room for a rare one that would not, as real runs have.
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


def _t(freedom: Floats, quantile: float) -> Floats:
    """Student's quantile, which is slow to work out, once for each number of degrees of freedom."""
    from scipy.special import stdtrit  # Slow to import, and most commands never need it.

    if not np.ndim(freedom):
        return np.asarray(stdtrit(freedom, quantile))
    different, each = np.unique(freedom.ravel(), return_inverse=True)
    return np.asarray(stdtrit(different, quantile)[each]).reshape(freedom.shape)


def _limit(sums: Sums, end: Floats | float, quantile: float) -> Floats:
    size = IMAGINED * sums.nn / sums.n  # Of the size of the trial that a typical turn is in.
    n = sums.n + size
    mean = (sums.k + size * end) / n
    spread = sums.kk - 2 * mean * sums.kn + mean**2 * sums.nn + (size * (end - mean)) ** 2
    trials = n**2 / (sums.nn + size**2)  # Kish's count: uneven trials are worth fewer.
    error = np.sqrt(np.maximum(spread, 0) * trials / (trials - 1)) / n
    return np.asarray(mean + _t(trials - 1, quantile) * error)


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


class _Pair(NamedTuple):
    """Two means over the same trials, with their variances and covariance times t squared."""

    a: Floats
    b: Floats
    aa: Floats
    ab: Floats
    bb: Floats


def _weighed(k: Floats, n: Floats, end: float) -> tuple[Floats, Floats, Floats]:
    """With a trial imagined at `end`: the mean, each trial's part in its error, and their count."""
    size = IMAGINED * (n * n).sum(-1, keepdims=True) / n.sum(-1, keepdims=True)
    k, n = np.concatenate([k, size * end], -1), np.concatenate([n, size], -1)
    total = n.sum(-1, keepdims=True)
    mean = k.sum(-1, keepdims=True) / total
    trials = total**2 / (n * n).sum(-1, keepdims=True)
    return mean[..., 0], (k - mean * n) / total * np.sqrt(trials / (trials - 1)), trials[..., 0]


def _worst_for_first(tallies: Floats, lowest: float, highest: float) -> _Pair:
    """After one imagined trial in which the first has the least and the second the most."""
    a, error_a, trials_a = _weighed(tallies[..., 0], tallies[..., 1], lowest)
    b, error_b, trials_b = _weighed(tallies[..., 2], tallies[..., 3], highest)
    t = _t(np.minimum(trials_a, trials_b) - 1, 0.975)
    products = (error_a * error_a, error_a * error_b, error_b * error_b)
    return _Pair(a, b, *(t**2 * product.sum(-1) for product in products))


def _least_difference(pair: _Pair) -> Floats:
    return np.asarray(pair.a - pair.b - np.sqrt(np.maximum(pair.aa - 2 * pair.ab + pair.bb, 0)))


def _least_quotient(pair: _Pair) -> Floats:
    """Fieller's limit: the least r for which `a` less r times `b` could be 0."""
    first, cross, second = pair.a**2 - pair.aa, pair.a * pair.b - pair.ab, pair.b**2 - pair.bb
    root = first / (cross + np.sqrt(np.maximum(cross**2 - first * second, 0)))
    return np.where((pair.a > 0) & (first > 0), root, 0)


def paired(tallies: Floats, lowest: float, highest: float, *, quotient: bool = False) -> Interval:
    """One mean less, or over, another from the same trials, so that what they share cancels.

    The last two axes of `tallies` are the trial, and k, n, k2, n2. A quotient needs both means to
    be positive, and its upper limit is infinite if the second could be 0.
    """
    with np.errstate(all="ignore"):
        totals = tallies.sum(-2)
        a, b = totals[..., 0] / totals[..., 1], totals[..., 2] / totals[..., 3]
        below = _worst_for_first(tallies, lowest, highest)
        above = _worst_for_first(tallies[..., [2, 3, 0, 1]], lowest, highest)
        if quotient:
            value = np.where((a > 0) & (b > 0), a / b, np.nan)
            low, high = _least_quotient(below), 1 / _least_quotient(above)
        else:
            value = a - b
            low = np.maximum(_least_difference(below), lowest - highest)
            high = -np.maximum(_least_difference(above), lowest - highest)
    return Interval(value, np.minimum(low, value), np.maximum(high, value))


def average(parts: list[Interval]) -> Interval:
    """The mean of independent estimates."""
    values, lows, highs = (np.array(column) for column in zip(*parts, strict=True))
    value = values.mean(0)
    below, above = (np.sqrt(((end - values) ** 2).sum(0)) / len(parts) for end in (lows, highs))
    return Interval(value, value - below, value + above)
