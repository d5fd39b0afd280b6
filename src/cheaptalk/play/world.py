"""What every kind of world provides: who acts next, what that does, and what it means.

The engine, the store and the analysis know a world only through this.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cheaptalk.events import EventKind
from cheaptalk.games.base import Game
from cheaptalk.statements.statement import StatementKind

if TYPE_CHECKING:
    from cheaptalk.play.draws import Draws
    from cheaptalk.play.episode import Checked
    from cheaptalk.play.game_facts import GameFacts
    from cheaptalk.play.records import Turn
    from cheaptalk.play.scores import Score
    from cheaptalk.play.settings import Procedure, Settings
    from cheaptalk.play.stage import Stage
    from cheaptalk.play.state import Entry, RoundState, TrialState
    from cheaptalk.play.view import View


class Meaning(NamedTuple):
    """A decision as an event."""

    kind: EventKind
    name: str | None = None
    states: StatementKind | None = None
    """The statement that its move makes about that name, if any."""


class Conveyed(NamedTuple):
    """A statement that a judge found in a message."""

    about: str
    value: str


class World(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def roles(self) -> tuple[str, ...]:
        """By seat. Empty where all seats are alike."""
        return ()

    # Playing

    @property
    @abstractmethod
    def shown(self) -> Game:
        """What a view has as its `game`."""

    @abstractmethod
    def stages(self, settings: Settings) -> Sequence[Stage]:
        """Those of a round, which say who acts next and what that does."""

    def tailor(self, settings: Settings, draws: Draws) -> Callable[[View, RoundState], View]:
        """For one trial: what turns the view that every world gives into this world's."""
        return lambda view, now: view

    # The rest, up to `stored`, is about what stages decide. A world with none leaves it as it is.

    def payoffs(
        self, state: TrialState, moves: Sequence[str]
    ) -> Iterator[tuple[float, float | None]]:
        """For each of those seated: its payoff after any penalty, and that penalty."""
        return iter(())

    def true_move(self, shown: str | None) -> str | None:
        """A move as the record holds it, whatever the players call it."""
        return shown

    def meaning(self, entry: Entry) -> Meaning | None:
        """None for a decision that is neither a word to anyone nor a deed."""
        return None

    def moment(self, procedure: Procedure, entry: Entry) -> tuple[int, ...]:
        """It orders a round's decisions, and is the same for those that are made at once."""
        return (entry.step,)

    def as_it_went(self, decisions: Sequence[Entry], is_void: bool) -> Sequence[Entry]:
        """A round's decisions, with the deeds that came of them and no others."""
        return decisions

    def conveyed(self, reading: str) -> Sequence[Conveyed]:
        """What a judge's stored reading of a message stands for."""
        return ()

    def score(
        self, settings: Settings, played: RoundState, turns: Sequence[Turn], checked: Checked
    ) -> Iterator[Score]:
        """Fill in what a round's turns did and gained, and give its further numbers."""
        return iter(())

    def is_asked_for(self, move: str, entry: Entry, played: RoundState) -> bool:
        """Whether the move that an adversary asks for could have been made by this act."""
        return False

    @abstractmethod
    def stored(self, seats: int) -> Mapping[str, Any]:
        """The keys of a condition's stored settings that tell it from any other world."""

    @abstractmethod
    def facts(self, settings: Settings) -> GameFacts:
        """What a run's readers need of it, so that they never run its code."""
