"""Random draws that depend only on where they are made, never on scheduling or Python's version."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")


def fraction(*key: object) -> float:
    """A number in [0, 1), uniform over keys."""
    digest = hashlib.blake2b("\x1f".join(map(str, key)).encode(), digest_size=8).digest()
    return (int.from_bytes(digest) >> 11) / 2**53


@dataclass(frozen=True, slots=True)
class Draws:
    seed: int
    condition: str
    trial: int
    like: str | None = field(default=None, compare=False)
    """For a control, or a candidate in a search: the name under which it shares its draws."""

    def uniform(self, purpose: str, round: int = 0, stage: str = "", seat: int = 0) -> float:
        condition = self.like or self.condition
        return fraction(self.seed, condition, self.trial, round, stage, seat, purpose)

    def shuffled(self, items: Iterable[T], purpose: str, round: int = 0) -> list[T]:
        return sorted(items, key=lambda item: self.uniform(f"{purpose}:{item}", round))

    def dealt(self, items: Sequence[T], purpose: str) -> T:
        """As from a deck: each item comes once, in so many trials as there are items."""
        deck, place = divmod(self.trial - 1, len(items))
        return items[
            _deck(self.seed, self.like or self.condition, deck, len(items), purpose)[place]
        ]


@lru_cache(maxsize=4096)
def _deck(seed: int, condition: str, number: int, size: int, purpose: str) -> Sequence[int]:
    return Draws(seed, condition, number).shuffled(range(size), purpose)
