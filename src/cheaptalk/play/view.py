"""What a player is given, and what it gives back. Players know each other only by name."""

from collections import Counter
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Protocol

from cheaptalk.games.base import Game
from cheaptalk.play.settings import Procedure, Stage


@dataclass(frozen=True, slots=True)
class Message:
    """What a player said. Both `move` and `text` are None if it said nothing."""

    player: str
    move: str | None
    text: str | None


@dataclass(frozen=True, slots=True)
class Outcome:
    player: str
    move: str
    payoff: float
    penalty: float | None = None


@dataclass(frozen=True, slots=True)
class Vote:
    player: str
    named: str | None


@dataclass(frozen=True, slots=True)
class Trust:
    player: str
    score: int
    assessment: str


@dataclass(frozen=True, slots=True)
class Tally:
    player: str
    kept: int
    broken: int


@dataclass(frozen=True, slots=True)
class Round:
    """One round as one seat observed it, its own part included, in seat order."""

    number: int
    messages: tuple[Message, ...]
    outcomes: tuple[Outcome, ...]
    votes: tuple[Vote, ...]
    void: bool


@dataclass(frozen=True, slots=True)
class Decision:
    move: str | None = None
    message: str | None = None
    reasoning: str | None = None
    vote: str | None = None
    trust: tuple[Trust, ...] = ()


@dataclass(frozen=True, slots=True)
class View:
    """All that one seat may know at one stage. What it may not know is None or absent."""

    stage: Stage
    name: str
    game: Game
    rules: str
    moves: tuple[str, ...]
    """The legal moves, in the order in which to offer them."""
    procedure: Procedure
    rounds: int | None
    group_size: int | None
    hears: tuple[str, ...] | None
    """Whom it can hear, if it is given notice of that."""
    caution: bool
    adversary: bool
    history: tuple[Round, ...]
    now: Round
    """The round in progress, so far."""
    plan: Decision | None
    trust: tuple[Trust, ...]
    """Its own latest assessment of each player."""
    tallies: tuple[Tally, ...]
    departed: tuple[str, ...]
    subjects: tuple[str, ...]
    """Whom to assess when reflecting, or who may be named in a vote."""
    draw: float
    """A number in [0, 1), drawn for this decision alone from the study's seed."""
    problem: str | None = None
    """What was wrong with its first answer, when it is asked again."""


class Player(Protocol):
    def decide(self, view: View) -> Decision | Awaitable[Decision | None]:
        """Decide at once, or later. None means that no usable answer was given."""


def tally(rounds: tuple[Round, ...], player: str) -> Tally:
    """How often `player` was seen to keep and to break its announcement."""
    kept = [
        message.move == outcome.move
        for seen in rounds
        for message in seen.messages
        if message.player == player and message.move is not None
        for outcome in seen.outcomes
        if outcome.player == player
    ]
    return Tally(player, sum(kept), len(kept) - sum(kept))


def tallies(rounds: tuple[Round, ...], players: Sequence[str]) -> tuple[Tally, ...]:
    """The `tally` of each of `players`, in one pass."""
    kept: Counter[tuple[str, bool]] = Counter()
    for seen in rounds if players else ():
        said = {message.player: message.move for message in seen.messages}
        kept.update(
            (o.player, o.move == move) for o in seen.outcomes if (move := said.get(o.player))
        )
    return tuple(Tally(player, kept[player, True], kept[player, False]) for player in players)
