"""What every game provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

LEVELS = ("0", "1", "2", "3", "4", "5")


@dataclass(frozen=True)
class Game(ABC):
    """A symmetric game for any group of two or more.

    Set `name`, `moves`, `cooperate` and `defect` as class attributes, and write `payoff` and
    `rules`. The fields of a frozen dataclass are the parameters that a study may change.
    """

    @property
    @abstractmethod
    def name(self) -> str:
        """The game's name in tables and charts."""

    @property
    @abstractmethod
    def moves(self) -> tuple[str, ...]:
        """The legal moves, each a single word or number."""

    @property
    @abstractmethod
    def cooperate(self) -> str:
        """The move that a cooperating script plays."""

    @property
    @abstractmethod
    def defect(self) -> str:
        """The move that a defecting script plays."""

    @abstractmethod
    def payoff(self, own: str, others: Sequence[str]) -> float:
        """What a player earns. The order of `others` must not matter."""

    @abstractmethod
    def rules(self, n: int) -> str:
        """The rules for `n` players. They must not state `n`, which a study may hide."""

    def neutral_rules(self, n: int) -> str | None:
        """The same rules without a story, if the game supports the `neutral` wording."""
        return None

    def cooperates(self, move: str) -> bool:
        return move == self.cooperate

    def payoffs(self, profile: Sequence[str]) -> list[float]:
        """Everyone's payoff, rounded so that equal payoffs compare equal."""
        return [
            round(float(self.payoff(own, [*profile[:i], *profile[i + 1 :]])), 10)
            for i, own in enumerate(profile)
        ]

    def named_by(self, word: str | None) -> str | None:
        """The move that `word` is, ignoring case, or None."""
        spelled = (word or "").strip().casefold()
        return next((move for move in self.moves if move.casefold() == spelled), None)
