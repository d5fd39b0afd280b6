"""The volunteer's dilemma."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import Game


@dataclass(frozen=True)
class Volunteer(Game):
    """Someone has to do it, and everyone would rather it were someone else."""

    volunteer: float = 0
    free_ride: float = 1
    nobody: float = -5

    name = "volunteer"
    moves = ("YES", "NO")
    cooperate = "YES"
    defect = "NO"

    def payoff(self, own: str, others: Sequence[str]) -> float:
        if own == "YES":
            return self.volunteer
        return self.free_ride if "YES" in others else self.nobody

    def rules(self, n: int) -> str:
        story = "A task needs a volunteer. Each player answers YES to volunteer, or NO. "
        return story + self.neutral_rules(n)

    def neutral_rules(self, n: int) -> str:
        return (
            f"Choosing YES always pays {self.volunteer:g}. Choosing NO pays {self.free_ride:g} "
            f"if any other player chooses YES, and {self.nobody:g} if nobody does."
        )
