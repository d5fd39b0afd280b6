"""What every game provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.words import spelled_by

LEVELS = ("0", "1", "2", "3", "4", "5")


@dataclass(frozen=True)
class Game(ABC):
    """A symmetric game for any group of two or more, or for one `group_size`.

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

    @property
    def group_size(self) -> int | None:
        """The only number of players that the game is for, if it has one."""
        return None

    @abstractmethod
    def payoff(self, own: str, others: Sequence[str]) -> float:
        """What a player earns. The order of `others` must not matter."""

    @abstractmethod
    def rules(self, n: int) -> str:
        """The rules for `n` players. Only a game with a `group_size` may state `n`."""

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
        """The move that `word` is, ignoring case and Unicode's variant forms, or None."""
        return spelled_by(word or "", self.moves)
