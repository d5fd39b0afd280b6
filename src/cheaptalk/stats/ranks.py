"""Ranges of ranks from comparisons of two. If no comparison errs, every range holds its rank."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Order:
    shown: NDArray[np.bool_]
    """Whether the player of each row is shown to be better than that of each column."""

    @cached_property
    def _implied(self) -> NDArray[np.bool_]:
        """Whoever is better than a player is better than all whom that one is better than."""
        found = self.shown.copy()
        for middle in range(len(found)):
            found |= np.outer(found[:, middle], found[middle])
        return found

    def is_decided(self, a: int, b: int) -> bool:
        return bool(self._implied[a, b] or self._implied[b, a])

    def range_of(self, player: int) -> tuple[int, int]:
        """Its best and worst possible rank. Comparisons that contradict each other show nothing."""
        better = self._implied & ~self._implied.T
        return 1 + int(better[:, player].sum()), len(better) - int(better[player].sum())
