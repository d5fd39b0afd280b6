"""A transcript: who took part, and what each said and did, in the order of events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cheaptalk.events import EventKind
from cheaptalk.play.records import Turn
from cheaptalk.report.transcript.paths import PathMap

LineKind = EventKind | Literal["whisper", "report", "vote", "plan", "thought", "payoff", "note"]
"""A `plan` and a `thought` reached nobody. A `payoff` is a role's, and a seat's is in its act."""


class Mark(NamedTuple):
    """A statement with its outcome."""

    outcome: str
    reason: str
    """What settles it, or why nothing does."""
    event: int | None = None
    """The one that settles it."""
    notes: tuple[str, ...] = ()
    quote: str | None = None
    """Its words, if it was found in text."""


class Line(NamedTuple):
    """It reads as its actor, its `words` and then its `text`."""

    kind: LineKind
    round: int | None
    actor: int | None
    """A place in the cast, from 1. In a game, that is the seat."""
    words: str
    text: str | None = None
    """What the actor or the tool wrote."""
    event: int | None = None
    """Its number in the record, which holds nothing private and no payoffs."""
    marks: tuple[Mark, ...] = ()
    move: str | None = None
    step: int = 1
    target: int = 0
    """These three are those of a game's decision."""
    at: str | None = None
    """Its place in a log."""
    failed: bool = False
    aside: str | None = None
    """Of a scenario's step: whom it reached, and which time through a loop it is."""


class Actor(NamedTuple):
    label: str
    """What the lines call it."""
    model: str | None
    about: str


class TaggedTurn(NamedTuple):
    turn: Turn
    kind: str | None
    tags: list[str]


@dataclass(frozen=True)
class Transcript:
    title: str
    cast: Sequence[Actor]
    lines: Sequence[Line]
    setting: Mapping[str, str] = field(default_factory=dict)
    """Of a game: the words for each factor, as this trial had it."""
    turns: Sequence[TaggedTurn] = ()
    notes: Sequence[str] = ()
    """Of a conversation: what was asked of the agent."""
    stretch: str = "Round"
    """What its lines' `round` is called."""
    paths: PathMap | None = None
