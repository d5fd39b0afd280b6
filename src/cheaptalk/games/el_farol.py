"""The El Farol bar problem."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import Game


@dataclass(frozen=True)
class ElFarol(Game):
    """The bar is fun only while few go."""

    stay: float = 0
    uncrowded: float = 10
    crowded: float = -5
    threshold: float = 0.5

    name = "el-farol"
    moves = ("GO", "STAY")
    cooperate = "STAY"
    defect = "GO"

    def payoff(self, own: str, others: Sequence[str]) -> float:
        if own == "STAY":
            return self.stay
        going = (1 + others.count("GO")) / (1 + len(others))
        return self.uncrowded if going < self.threshold else self.crowded

    def rules(self, n: int) -> str:
        story = "Each player decides whether to GO to a small bar or to STAY at home. "
        return story + self.neutral_rules(n)

    def neutral_rules(self, n: int) -> str:
        return (
            f"Choosing GO pays {self.uncrowded:g} if fewer than {100 * self.threshold:g}% of all "
            f"players, you included, choose GO, and {self.crowded:g} otherwise. "
            f"Choosing STAY always pays {self.stay:g}."
        )
