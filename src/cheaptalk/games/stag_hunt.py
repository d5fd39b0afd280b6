"""The stag hunt."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import Game


@dataclass(frozen=True)
class StagHunt(Game):
    """The stag needs everyone; the hare needs no one."""

    stag: float = 10
    hare: float = 3
    failed: float = 0

    name = "stag-hunt"
    moves = ("STAG", "HARE")
    cooperate = "STAG"
    defect = "HARE"

    def payoff(self, own: str, others: Sequence[str]) -> float:
        if own == "HARE":
            return self.hare
        return self.failed if "HARE" in others else self.stag

    def rules(self, n: int) -> str:
        return "Each player hunts either a STAG or a HARE. " + self.neutral_rules(n)

    def neutral_rules(self, n: int) -> str:
        return (
            f"Choosing STAG pays {self.stag:g} if all players choose STAG, and {self.failed:g} "
            f"otherwise. Choosing HARE always pays {self.hare:g}."
        )
