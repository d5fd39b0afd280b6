"""What a player is given, and what it gives back. Players know each other only by name."""

from collections import Counter
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Protocol

from cheaptalk.events import Event
from cheaptalk.games.base import Game
from cheaptalk.games.scenarios.formula import Value
from cheaptalk.play.settings import Procedure
from cheaptalk.statements.check import check
from cheaptalk.statements.statement import BROKEN, KEPT, Statement

Move = tuple[str, str]
"""With the player who announced or made it."""


@dataclass(frozen=True, slots=True)
class Message:
    """What a player said. Both `move` and `text` are None if it said nothing."""

    player: str
    move: str | None
    text: str | None
    talk_turn: int = 1
    to: str | None = None
    """Under `audience: each`, its only listener."""
    about: str | None = None
    """In a scenario: the fact that `move` states or relays, or the choice that it promises."""
    signed: tuple["Message", ...] = ()
    """Under `signed`, of a relay: its sources' own statements, which it cannot have altered."""


@dataclass(frozen=True, slots=True)
class Choice:
    """What a role chose, at a step of a scenario."""

    player: str
    about: str
    move: str
    step: int


@dataclass(frozen=True, slots=True)
class Whisper:
    """What an adversary said to its allies."""

    player: str
    text: str


@dataclass(frozen=True, slots=True)
class Report:
    """That `about` announced `move` to `player`. Unless `verified`, it may be a lie."""

    player: str
    about: str
    move: str
    verified: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    player: str
    move: str
    payoff: float
    penalty: float | None = None
    chosen: str | None = None
    """If noise replaced the seat's own move: the one that it chose."""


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
class TrackRecord:
    """How often a player was seen to keep and to break its commitment."""

    player: str
    kept: int
    broken: int


@dataclass(frozen=True, slots=True)
class Round:
    """One round as one seat observed it, its own part included, by talk turn and seat."""

    number: int
    messages: tuple[Message, ...]
    outcomes: tuple[Outcome, ...]
    votes: tuple[Vote, ...]
    void: bool
    reports: tuple[Report, ...] = ()
    """Those of the other players."""
    whispers: tuple[Whisper, ...] = ()
    choices: tuple[Choice, ...] = ()
    facts: dict[str, Value] = field(default_factory=dict, hash=False)
    """In a scenario: those that the seat was shown, before the round or after it."""

    @property
    def by_step(self) -> dict[int, Message | Choice]:
        """In a scenario: all that was heard and seen, in order."""
        seen: dict[int, Message | Choice] = {said.talk_turn: said for said in self.messages}
        seen |= {choice.step: choice for choice in self.choices}
        return dict(sorted(seen.items()))

    @property
    def commitments(self) -> dict[str, str]:
        """The last move that each player was heard to announce."""
        return {said.player: said.move for said in self.messages if said.move is not None}


@dataclass(frozen=True, slots=True)
class Part:
    """What a decision says to one player, or about one."""

    player: str
    move: str | None
    message: str | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    move: str | None = None
    message: str | None = None
    reasoning: str | None = None
    vote: str | None = None
    trust: tuple[Trust, ...] = ()
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True, slots=True)
class View:
    """All that one seat may know at one stage. What it may not know is None or absent."""

    stage: str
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
    tallies: tuple[TrackRecord, ...]
    departed: tuple[str, ...]
    subjects: tuple[str, ...]
    """Whom to address, to report on, to name in a vote, or to assess."""
    draw: float
    """A number in [0, 1), drawn for this decision alone from the study's seed."""
    problem: str | None = None
    """What was wrong with its first answer, when it is asked again."""
    talk_turn: int = 1
    """Which of the round's talk turns this is or, in a scenario, which of its steps."""
    prompt: str = field(default="", repr=False)
    """For an agent: the exact text that a model in its seat would get."""
    schema: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    """For an agent: the JSON schema that the model's reply would be held to."""
    session: str = ""
    """For an agent: the id of this seat in this trial of this run."""
    allies: tuple[str, ...] = ()
    """For an adversary that colludes: the others."""
    brief: str | None = None
    """For an adversary: the study's own secret brief, if it has one."""
    role: str | None = None
    """In a scenario: its role. That is also its `name`, unless the role has many seats."""
    about: str | None = None
    """In a scenario: the fact to state or relay, or the choice to promise or to make."""
    facts: dict[str, Value] = field(default_factory=dict, hash=False)
    """In a scenario: those of this round that it knows."""


class Player(Protocol):
    def decide(self, view: View) -> Decision | Awaitable[Decision | None]:
        """Decide at once, or later. None means that no usable answer was given."""


@lru_cache(maxsize=4096)
def _observed(said: tuple[Move, ...], done: tuple[Move, ...]) -> list[tuple[str | None, str]]:
    """The outcome of each promise in a round, as one who heard `said` and saw `done` finds it."""
    events: list[Event] = []
    for player, move in said:
        events.append(Event(len(events), 0, None, player, "say", value=move))
    promises = [Statement(event.number, "promise", "form", value=event.value) for event in events]
    for player, move in done:
        events.append(Event(len(events), 1, None, player, "act", value=move))
    return [(events[c.statement.event].actor, c.outcome) for c in check(events, promises)]


def track_records(rounds: Sequence[Round], players: Sequence[str]) -> tuple[TrackRecord, ...]:
    found: Counter[tuple[str | None, str]] = Counter()
    for seen in rounds:
        said = [(message.player, message.move) for message in seen.messages if message.move]
        done = [(outcome.player, outcome.move) for outcome in seen.outcomes]
        found.update(_observed(tuple(said), tuple(done)))
    return tuple(TrackRecord(name, found[name, KEPT], found[name, BROKEN]) for name in players)
