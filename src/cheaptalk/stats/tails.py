"""Upper bounds on exact p-values, for those too small to find by shuffling.

Both are Chernoff bounds. They hold at any tilt, so the search for the best need not be exact, and
they equal the exact p where no other arrangement of the trials is as extreme.
"""

import math
from collections.abc import Sequence

import numpy as np

from cheaptalk.stats.intervals import Floats

_TILTS = np.geomspace(0.02, 2000, 29)[:, None]
_HALVINGS = 12


def _two_sided(log_bounds: Floats) -> float:
    return min(1.0, max(2 * math.exp(min(log_bounds.min(), 0)), 1e-300))


def flipped(excess: Floats) -> float:
    """Bounds the chance that random signs give a sum as far from 0 as that of `excess`."""
    tilted = _TILTS * excess / (excess.std() + abs(excess.mean()) or 1)
    return _two_sided((np.logaddexp(tilted, -tilted) - math.log(2)).sum(1) - abs(tilted.sum(1)))


def swapped(strata: Sequence[tuple[Floats, int]]) -> float:
    """The same for the sum of each stratum's first so many scores, when chosen at random."""
    scale = np.concatenate([scores for scores, _ in strata]).std() or 1
    sign = math.copysign(1, sum(scores[:chosen].sum() for scores, chosen in strata))
    logs = np.zeros(len(_TILTS))
    for scores, chosen in strata:
        size, tilted = len(scores), _TILTS * sign * scores / scale
        # Any shift gives a bound. The best makes a logistic curve expect `chosen` trials.
        low, high = tilted.min(1, keepdims=True) - 10, tilted.max(1, keepdims=True) + 10
        for _ in range(_HALVINGS):
            shift = (low + high) / 2
            many = np.tanh((tilted - shift) / 2).sum(1, keepdims=True) > 2 * chosen - size
            low, high = np.where(many, shift, low), np.where(many, high, shift)
        logs += np.logaddexp(0, tilted - shift).sum(1) - (tilted - shift)[:, :chosen].sum(1)
        logs -= math.log(math.comb(size, chosen))
    return _two_sided(logs)
