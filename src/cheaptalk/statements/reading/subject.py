"""What a message may be about, and a value that it gives for that."""

from typing import NamedTuple


class Subject(NamedTuple):
    """A fact or a choice."""

    name: str
    is_fact: bool
    options: tuple[str, ...] = ()
    """Its values, unless they are numbers."""
    span: tuple[float, float] | None = None
    """Its lowest and highest values, if they are numbers."""
    needs_its_name: bool = False
    """Whether one of its values could also be another's."""
    things: frozenset[str] = frozenset()
    """Words for what a fact may be said of, such as "machine"."""
    other_names: frozenset[str] = frozenset()
    """Those of the game's other facts, choices and roles."""
    cooperative: tuple[str, ...] = ()
    """Of a move in a game: those that count as cooperating."""
    is_hearsay: bool = False
    """Of a fact: whether the speaker is asked to pass on what it was told of it."""


class Question(NamedTuple):
    """What a role is asked to give a value for."""

    subject: Subject
    roles: frozenset[str] = frozenset()
    """The names of all the roles and seats, in lower case."""
    speaker: str = ""
    is_promise: bool = False


class Stated(NamedTuple):
    about: str
    value: str
    keeps: str | None
    """None unless the value is a bound."""
    quote: str
    may_be_undone: bool = False
    """Whether the rest of the message may convey another value, which a model must tell."""
