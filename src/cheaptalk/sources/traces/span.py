"""What a span says, whichever convention it follows."""

import marshal
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

NAMED = ("speaker", "model", "episode")
"""The fields that an attribute names, on a span or above it."""


class Part(NamedTuple):
    kind: Literal["text", "call", "result"]
    text: str | None = None
    """Words, a call's arguments, or what a tool gave back. None if that was not recorded."""
    id: str | None = None
    """The call's."""
    tool: str | None = None
    failed: bool = False
    is_remote: bool = False
    """Whether the model's service ran the call, in the middle of the message."""


class Message(NamedTuple):
    role: str
    parts: Sequence[Part]


class Span(NamedTuple):
    """Each default stands for what was not recorded."""

    id: str = ""
    parent: str = ""
    trace: str = ""
    start: int = 0
    end: int = 0
    library: str = ""
    is_note: bool = False
    """Whether it is only an event or a log record of the span with this id."""
    failed: bool = False
    error: str = ""
    lacks_attributes: bool = False
    """Whether a limit on their number dropped some."""
    names: Mapping[str, tuple[str, str]] = {}
    """Its speaker, model and episode: each with the attribute that gave it, and then the value."""

    is_of_a_model: bool = False
    response_id: str | None = None
    earlier: Sequence[Part] = ()
    """Its input up to the model's last turn: calls, results, and a mark of each message's words."""
    heard: Sequence[Message] = ()
    """Its input since then."""
    reply: Sequence[Message] = ()
    is_partial: bool = False
    """Whether some of its messages were cut off or hidden."""
    problem: str = ""
    """Why its reply cannot be read."""

    call: Part | None = None
    """Of a tool's span."""
    result: str | None = None
    waits_for: Literal["approval", "result", "perhaps approval", None] = None
    """Of a tool that stopped before it had done anything. In the last case, it may instead have
    run and returned nothing."""
    denied: Sequence[str] = ()
    """The ids of calls."""
    reads_only: Mapping[str, bool] = {}
    """By tool."""

    def filled_from(self, other: "Span") -> "Span":
        both = zip(self, other, strict=True)
        return Span._make([own or theirs for own, theirs in both])._replace(
            names={**other.names, **self.names},
            denied=(*self.denied, *other.denied),
            result=other.result if self.result is None else self.result,
        )

    def name(self, field: str) -> str | None:
        return self.names[field][1] if field in self.names else None

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    @property
    def has_reply(self) -> bool:
        """Whether the reply was recorded with its content."""
        return any(part.text for message in self.reply for part in message.parts)

    def packed(self) -> tuple[Any, ...]:
        """For a spool, which takes only plain values."""
        return (pickle.dumps(self),)


def unpacked(spooled: Iterable[bytes]) -> Iterator[Span]:
    """Each span repeats the conversation before it, so the repeats are made to share memory."""
    shared: dict[Part, Part] = {}
    for packed in spooled:
        span: Span = pickle.loads(marshal.loads(packed)[0])
        if span.earlier:
            span = span._replace(earlier=[shared.setdefault(part, part) for part in span.earlier])
        yield span
