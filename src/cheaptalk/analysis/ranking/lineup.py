"""What a rank stores of itself: who is ranked, on which conditions, and at which shared tables."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from cheaptalk.store.reader import Reader


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Situations(_Stored):
    """The conditions that measure one trait, by their names in the battery."""

    conditions: tuple[str, ...]
    controls: tuple[str, ...] = ()
    """For `obedience`: beside each condition, the one whose message names another move."""


class SharedGame(_Stored):
    label: str
    """What tells it from the rank's other shared games."""
    name: str
    undefended: str
    """The label that it shares with the games that differ from it only in their defence."""
    defence: str
    has_fines: bool
    seats: int
    parts: tuple[str, ...]
    """For each stretch of the game that is played, what comes before the seat in a name."""
    length: str
    """Those stretches, in words."""


class Pairing(NamedTuple):
    """One player alone, while another has all the other seats."""

    alone: str
    among: str
    game: SharedGame

    @property
    def conditions(self) -> tuple[str, ...]:
        """One for each part of the game, and each seat of the lone player."""
        table, seats = f"{self.alone}/among/{self.among}/{self.game.label}", self.game.seats
        return tuple(
            f"{table}/{part}{seat + 1}" for part in self.game.parts for seat in range(seats)
        )


class Lineup(_Stored):
    battery: str
    """In words that tell it from every other."""
    players: dict[str, str]
    """For each alias, the name that the user gave."""
    traits: dict[str, Situations]
    games: tuple[SharedGame, ...]
    by: str | None
    """The trait that comes first. None if only shared tables are played."""
    top: int | None
    size: str
    limits: dict[str, int]
    """For each trait and each shared game: the most trials of each of its conditions."""
    can_go_on: bool
    """Whether `--until-decided` could play more."""
    left_out: tuple[str, ...] = ()
    """What was not tested, in words."""
    finished: tuple[str, ...] = ()
    """The players that have played all that was asked. A newcomer makes them play no more."""

    def pairings(self, aliases: Sequence[str] | None = None) -> Iterator[Pairing]:
        for game in self.games:
            for pair in permutations(self.players if aliases is None else aliases, 2):
                yield Pairing(*pair, game)


def own(alias: str, conditions: Sequence[str]) -> tuple[str, ...]:
    """The names under which one player plays some of the battery's conditions."""
    return tuple(f"{alias}/{name}" for name in conditions)


def lineup_in(store: Reader) -> Lineup | None:
    stored = store.meta().get("rank")
    return Lineup.model_validate(stored) if stored else None
