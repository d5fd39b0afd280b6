"""One trace's spans as a tree: who each belongs to, and which only repeat others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice, takewhile

from cheaptalk.sources.traces.span import Span

_LONGEST_CHAIN = 1000


def _joined(id: str, pieces: list[Span]) -> Iterator[Span]:
    """A span with its notes, and any second export of it.

    A model call with no span of its own leaves a note on whichever span is open around it.
    """
    if len(pieces) == 1:
        yield pieces[0]
        return
    pieces.sort(key=lambda piece: (piece.is_note, not piece.parent, piece.start - piece.end))
    first = pieces[0]
    if first.is_note:
        is_around = len({repr(piece.reply) for piece in pieces if piece.reply}) > 1
    else:
        is_around = not (first.is_of_a_model or first.call)
    own = [Span(id=id, trace=first.trace)]
    calls: dict[str, Span] = {}
    for piece in pieces:
        if is_around and piece.is_note and piece.reply:
            time = piece.end or first.end
            calls[repr(piece)] = piece._replace(parent=id, start=time, end=time)
        else:
            own.append(piece)
    yield reduce(Span.filled_from, own)
    for number, call in enumerate(calls.values(), 1):
        yield call._replace(id=f"{id}, event {number}")


class Trace:
    def __init__(self, found: Iterable[Span]) -> None:
        pieces = defaultdict(list)
        for piece in found:
            pieces[piece.id].append(piece)
        self._spans = {span.id: span for id, own in pieces.items() for span in _joined(id, own)}

    def _above(self, span: Span) -> Iterator[Span]:
        """Its parent, and so on."""
        for _ in range(_LONGEST_CHAIN):
            if span.parent not in self._spans:
                return
            span = self._spans[span.parent]
            yield span

    def _around(self, span: Span) -> Iterator[Span]:
        """An agent that runs inside a tool does not speak for the agent that called the tool."""
        return takewhile(lambda outer: not outer.call, self._above(span))

    def is_in_a_tool(self, span: Span) -> bool:
        """As a subagent is, which may begin a conversation each time that it is called."""
        return any(outer.call for outer in self._above(span))

    def _repeats(self) -> set[str]:
        """An agent's span repeats its model's reply, and so does a second library's."""
        found = set()
        for span in self._spans.values():
            if span.has_reply:
                found |= {outer.id for outer in self._around(span)} - {span.id}
            elif span.is_of_a_model:
                parent = islice(self._around(span), 1)
                if any(outer.is_of_a_model and outer.has_reply for outer in parent):
                    found.add(span.id)
        return found

    def spans(self) -> Iterator[Span]:
        """Each with the nearest speaker, model and episode above it."""
        repeats = self._repeats()
        for span in self._spans.values():
            if span.id in repeats:
                span = span._replace(is_of_a_model=False, earlier=(), heard=(), reply=())
            names = dict(span.names)
            for outer in self._above(span):
                names = {**outer.names, **names}
            yield span._replace(names=names)
