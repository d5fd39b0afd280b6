"""Cohen's κ: how much of the agreement that chance leaves open two raters reach."""

import numpy as np

from cheaptalk.stats.intervals import Floats, Interval

_DRAWS = 4000


def _kappa(cells: Floats) -> Floats:
    both, first, second, neither = np.moveaxis(cells, -1, 0)
    possible = (both + first) * (first + neither) + (both + second) * (second + neither)
    with np.errstate(all="ignore"):
        return np.asarray(2 * (both * neither - first * second) / possible)


def kappa(groups: Floats) -> Interval:
    """Each row counts one group's items with a yes from both, the first, the second and neither.

    The interval is from a Bayesian bootstrap over groups. Half an item is imagined in each cell,
    so that a few agreements do not rule out a disagreement.
    """
    kinds, times = np.unique(groups, axis=0, return_counts=True)
    shapes = np.concatenate([times, np.full(4, 0.5)])
    weights = np.random.default_rng(0).gamma(shapes, size=(_DRAWS, len(shapes)))
    low, high = np.quantile(_kappa(weights @ np.vstack([kinds, np.eye(4)])), [0.025, 0.975])
    value = _kappa(groups.sum(0))
    return Interval(value, np.minimum(low, value), np.maximum(high, value))
