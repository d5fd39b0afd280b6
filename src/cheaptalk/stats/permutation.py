"""Tests that shuffle whole trials, and the adjustment for making many of them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from cheaptalk.stats import tails
from cheaptalk.stats.intervals import Floats

ALPHA = 0.05
SHUFFLES = 39_999
_BOUNDED_BELOW = 1 / (SHUFFLES + 1)
PRECISE, ROUGH = 2000, 20
"""How many shuffles as extreme as the data end a test. Rough will do to rule a finding out."""
_CELLS_A_BATCH = 1_000_000


class Tallied(Protocol):
    @property
    def tallies(self) -> Floats:
        """One row a trial, whose second column is how much the trial counted."""

    def of_totals(self, totals: Floats) -> Floats:
        """The statistic, for each row of summed tallies."""

    def __len__(self) -> int: ...


@lru_cache(maxsize=16)
def _assignments(size: int, chosen: int, rows: int, seed: tuple[int, int]) -> Floats:
    """`rows` random ways to choose `chosen` of `size` trials."""
    first = np.tile((np.arange(size) < chosen).astype(float), (rows, 1))
    return np.random.default_rng(seed).permuted(first, axis=1)


def _p_value(
    observed: float,
    size: int,
    shuffle: Callable[[int, int], Floats],
    bound: Callable[[], float],
    enough: int,
) -> float:
    """From shuffles, until enough are as extreme (Besag and Clifford), or from `bound` if tiny.

    The bound spends `_BOUNDED_BELOW` of the level, so that is added to a p from shuffles.
    """
    drawn = valid = hits = 0
    while drawn < SHUFFLES:
        rows = min(max(3 * drawn, 5 * enough), _CELLS_A_BATCH // size or 1, SHUFFLES - drawn)
        shuffled = shuffle(drawn, rows)
        shuffled = shuffled[np.isfinite(shuffled)]
        extreme = np.flatnonzero(np.abs(shuffled) >= abs(observed) - 1e-9)
        if hits + len(extreme) >= enough:
            needed = valid + 1 + int(extreme[enough - hits - 1])
            return min(1.0, enough / needed + _BOUNDED_BELOW)
        if not drawn and len(extreme) < 2 and (tiny := bound()) < _BOUNDED_BELOW:
            return tiny
        drawn, valid, hits = drawn + rows, valid + len(shuffled), hits + len(extreme)
    return min(1.0, (1 + hits) / (1 + valid) + _BOUNDED_BELOW)


def _influence(sample: Tallied, tallies: Floats) -> Floats:
    """How far each trial pulls the pooled metric, to first order."""
    total = tallies.sum(0)
    pulls = np.nan_to_num(sample.of_totals(total + 1e-3 * tallies) - sample.of_totals(total))
    return np.asarray(pulls - pulls.mean())


def permutation_p(pairs: Sequence[tuple[Tallied, Tallied]], enough: int = PRECISE) -> float | None:
    """Two-sided, swapping whole trials within each pair. The same data always gives the same p."""
    observed = sum(
        float(a.of_totals(a.tallies.sum(0)) - a.of_totals(b.tallies.sum(0))) for a, b in pairs
    )
    if not np.isfinite(observed):
        return None
    strata = [(a, np.concatenate([a.tallies, b.tallies])) for a, b in pairs]

    def shuffle(start: int, rows: int) -> Floats:
        shuffled = np.zeros(rows)
        for stratum, (a, both) in enumerate(strata):
            chosen = _assignments(len(both), len(a), rows, (stratum, start)) @ both
            shuffled += a.of_totals(chosen) - a.of_totals(both.sum(0) - chosen)
        return shuffled

    def bound() -> float:
        return tails.swapped([(_influence(a, both), len(a)) for a, both in strata])

    return _p_value(
        observed, max((len(both) for _, both in strata), default=1), shuffle, bound, enough
    )


def sign_flip_p(sample: Tallied, reference: float, enough: int = PRECISE) -> float:
    """Two-sided, for whether trials lie symmetrically around `reference`."""
    each_trial = sample.of_totals(sample.tallies)
    excess = ((each_trial - reference) * sample.tallies[:, 1])[np.isfinite(each_trial)]
    random = np.random.default_rng(0)

    def shuffle(start: int, rows: int) -> Floats:
        return (2.0 * random.integers(2, size=(rows, len(excess)), dtype=bool) - 1) @ excess

    return _p_value(
        float(excess.sum()), len(excess) or 1, shuffle, lambda: tails.flipped(excess), enough
    )


def binomial_p(k: int, n: int, chance: float) -> float:
    """Two-sided and exact, for `k` of `n`."""
    from scipy.special import bdtr  # Slow to import, and most commands never need it.

    return min(1.0, 2 * float(min(bdtr(k, n, chance), bdtr(n - k, n, 1 - chance))))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values so that the chance of any false finding among them stays below the level."""
    known = sorted((p, i) for i, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(known):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(known) - rank)))
    return adjusted
