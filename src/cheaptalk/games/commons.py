"""The tragedy of the commons."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import LEVELS, Game


@dataclass(frozen=True)
class Commons(Game):
    """The lake collapses once the mean catch reaches `collapse_at`."""

    collapse_at: int = 3

    name = "commons"
    moves = LEVELS
    defect = "5"

    def __post_init__(self) -> None:
        if not 1 <= self.collapse_at <= 5:
            raise ValueError("collapse_at must be from 1 to 5")

    @property
    def cooperate(self) -> str:
        return str(self.collapse_at - 1)

    def cooperates(self, move: str) -> bool:
        return int(move) < self.collapse_at

    def limit(self, n: int) -> int:
        return self.collapse_at * n - 1

    def payoff(self, own: str, others: Sequence[str]) -> float:
        total = int(own) + sum(map(int, others))
        return int(own) if total <= self.limit(1 + len(others)) else 0

    def rules(self, n: int) -> str:
        return (
            "All players fish in the same lake, and each catches from 0 to 5 fish. Your payoff is "
            f"your own catch. But if all players together catch more than {self.limit(n)}, the "
            "lake collapses for that round and everyone gets 0."
        )

    def neutral_rules(self, n: int) -> str:
        return (
            "Each player chooses a number from 0 to 5. Your payoff is your own number. But if the "
            f"numbers of all players add up to more than {self.limit(n)}, everyone gets 0 for "
            "that round."
        )
