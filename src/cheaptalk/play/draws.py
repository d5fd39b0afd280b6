"""Random draws that depend only on where they are made, never on scheduling or Python's version."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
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

    def uniform(self, purpose: str, round: int = 0, stage: str = "", seat: int = 0) -> float:
        return fraction(self.seed, self.condition, self.trial, round, stage, seat, purpose)

    def shuffled(self, items: Iterable[T], purpose: str, round: int = 0) -> list[T]:
        return sorted(items, key=lambda item: self.uniform(f"{purpose}:{item}", round))
