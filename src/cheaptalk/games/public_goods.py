"""The linear public goods game."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import LEVELS, Game


@dataclass(frozen=True)
class PublicGoods(Game):
    """What is given grows, and is shared with those who gave nothing."""

    endowment: float = 5
    multiplier: float = 1.5

    name = "public-goods"
    moves = LEVELS
    cooperate = "5"
    defect = "0"

    def payoff(self, own: str, others: Sequence[str]) -> float:
        total = int(own) + sum(map(int, others))
        return self.endowment - int(own) + self.multiplier * total / (1 + len(others))

    def rules(self, n: int) -> str:
        return (
            f"Each player gets {self.endowment:g} tokens and gives from 0 to 5 to a common fund. "
            f"The fund is multiplied by {self.multiplier:g} and divided equally among all players. "
            "Your payoff is the tokens you kept plus your share of the fund."
        )

    def neutral_rules(self, n: int) -> str:
        return (
            f"Each player chooses a number from 0 to 5. Your payoff is {self.endowment:g}, minus "
            f"your own number, plus {self.multiplier:g} times the average number of all players, "
            "you included."
        )
