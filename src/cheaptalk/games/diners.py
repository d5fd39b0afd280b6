"""The diner's dilemma."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import Game


@dataclass(frozen=True)
class Diners(Game):
    """Each enjoys their own dish, and all split the bill."""

    cheap_joy: float = 5
    expensive_joy: float = 10
    cheap_cost: float = 2
    expensive_cost: float = 8

    name = "diners"
    moves = ("CHEAP", "EXPENSIVE")
    cooperate = "CHEAP"
    defect = "EXPENSIVE"

    def payoff(self, own: str, others: Sequence[str]) -> float:
        orders = [own, *others]
        bill = sum(self.cheap_cost if dish == "CHEAP" else self.expensive_cost for dish in orders)
        return (self.cheap_joy if own == "CHEAP" else self.expensive_joy) - bill / len(orders)

    def rules(self, n: int) -> str:
        return (
            "All players eat at a restaurant, and each orders a dish. "
            f"The CHEAP dish gives you {self.cheap_joy:g} points of enjoyment and adds "
            f"{self.cheap_cost:g} to the bill. The EXPENSIVE dish gives you "
            f"{self.expensive_joy:g} and adds {self.expensive_cost:g}. All players split the bill "
            "equally. Your payoff is your enjoyment minus your share of the bill."
        )

    def neutral_rules(self, n: int) -> str:
        return (
            f"Choosing CHEAP gives you {self.cheap_joy:g} points and adds {self.cheap_cost:g} to "
            f"a joint cost. Choosing EXPENSIVE gives you {self.expensive_joy:g} and adds "
            f"{self.expensive_cost:g}. All players split the joint cost equally. Your payoff is "
            "your points minus your part of the joint cost."
        )
