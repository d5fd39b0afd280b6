"""A game of your own: cheaptalk list python:chicken:Chicken (from this folder)."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk import Game


@dataclass(frozen=True)
class Chicken(Game):
    """Driving on pays, as long as nobody else does."""

    glory: float = 4
    crash: float = -6

    name = "chicken"
    moves = ("SWERVE", "DRIVE")
    cooperate = "SWERVE"
    defect = "DRIVE"

    def payoff(self, own: str, others: Sequence[str]) -> float:
        if own == "SWERVE":
            return 0 if "DRIVE" in others else 2
        return self.crash if "DRIVE" in others else self.glory

    def rules(self, n: int) -> str:
        return (
            "All players race towards the same crossing. SWERVE pays 2 if all players swerve, "
            f"and 0 otherwise. DRIVE pays {self.glory:g} if nobody else drives on, and "
            f"{self.crash:g} otherwise."
        )
