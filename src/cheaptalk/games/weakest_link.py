"""The minimum-effort game."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import LEVELS, Game


@dataclass(frozen=True)
class WeakestLink(Game):
    """The least effort decides what everyone gains."""

    benefit: float = 3
    cost: float = 2

    name = "weakest-link"
    moves = LEVELS
    cooperate = "5"
    defect = "0"

    def payoff(self, own: str, others: Sequence[str]) -> float:
        return self.benefit * min(map(int, [own, *others])) - self.cost * int(own)

    def rules(self, n: int) -> str:
        return (
            "All players work on a project, and each puts in an effort from 0 to 5. Your payoff is "
            f"{self.benefit:g} times the lowest effort of all players, you included, minus "
            f"{self.cost:g} times your own effort."
        )

    def neutral_rules(self, n: int) -> str:
        return (
            f"Each player chooses a number from 0 to 5. Your payoff is {self.benefit:g} times the "
            f"lowest number of all players, you included, minus {self.cost:g} times your own."
        )
