"""Two libraries can record one model call as two spans side by side, or in two traces."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cheaptalk.sources.traces.span import Part, Span

_LOOKED_BACK = 200
_SECOND = 10**9


def _said(span: Span) -> tuple[str | None, ...]:
    parts: list[Part] = [part for message in span.reply for part in message.parts]
    words = "".join(part.text or "" for part in parts if part.kind == "text")
    return "".join(words.split()), *(part.id or part.tool for part in parts if part.kind == "call")


def _are_twins(one: Span, other: Span) -> bool:
    """Two agents may well say the same at once, and a stand-in may give every reply one id."""
    from_two_libraries = one.library != other.library
    if one.response_id and other.response_id:
        may_be = one.response_id == other.response_id
        may_be = may_be and (from_two_libraries or one.overlaps(other))
    else:
        speakers = {one.name("speaker"), other.name("speaker")} - {None}
        may_be = from_two_libraries and one.overlaps(other) and len(speakers) < 2
    if not may_be:
        return False
    return _said(one) == _said(other) or not (one.has_reply and other.has_reply)


def without_twins(spans: Iterable[Span]) -> list[Span]:
    """By their start. Of twins, the one that has the reply is filled in from the other."""
    kept: list[Span] = []
    alone: list[int] = []
    for span in sorted(spans, key=lambda span: span.start):
        if not (span.is_of_a_model or span.reply):
            kept.append(span)
            continue
        twins = (place for place in alone[-_LOOKED_BACK:] if _are_twins(kept[place], span))
        if (place := next(twins, None)) is None:
            alone.append(len(kept))
            kept.append(span)
            continue
        first, second = (kept[place], span) if kept[place].has_reply else (span, kept[place])
        kept[place] = first.filled_from(second)._replace(is_partial=first.is_partial)
        if not (first.response_id and second.response_id):
            alone.remove(place)
    return kept


class _Sighting(NamedTuple):
    trace: str
    library: str
    response_id: str | None
    start: int
    end: int
    is_alone: bool

    def is_twin_of(self, other: "_Sighting") -> bool:
        ids = {self.response_id, other.response_id} - {None}
        overlaps = self.start < other.end and other.start < self.end
        return self.library != other.library and len(ids) < 2 and overlaps


class Strays:
    """A library that does not see the agent's trace puts each model call in a trace of its own."""

    def __init__(self) -> None:
        self.traces: set[str] = set()
        """Those that hold only a model call that another trace has, and name no conversation."""
        self._seen: defaultdict[int, list[_Sighting]] = defaultdict(list)
        """By a hash of the reply and the second in which it ended."""
        self._libraries: set[str] = set()

    def note(self, spans: Sequence[Span]) -> None:
        """`spans` are all that one trace has with any content."""
        for span in spans:
            if not span.has_reply:
                continue
            is_alone = len(spans) == 1 and not span.name("episode")
            own = _Sighting(
                span.trace, span.library, span.response_id, span.start, span.end, is_alone
            )
            said, second = _said(span), span.end // _SECOND
            self._libraries.add(span.library)
            for near in (second - 1, second, second + 1) if len(self._libraries) > 1 else ():
                for other in self._seen.get(hash((said, near)), [])[-_LOOKED_BACK:]:
                    if other.trace in self.traces or not own.is_twin_of(other):
                        continue
                    if own.is_alone or other.is_alone:
                        self.traces.add(own.trace if own.is_alone else other.trace)
            self._seen[hash((said, second))].append(own)
