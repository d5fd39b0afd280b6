"""What the histories that models were given hold, beside the replies that the log's spans have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cheaptalk.sources.conversations.repeats import MANY
from cheaptalk.sources.traces.parts import spoken
from cheaptalk.sources.traces.span import Part, Span

_LONGEST_EXAMPLES = 200


def replied(spans: Sequence[Span]) -> Iterator[Part]:
    """As a history may have them: a reply's words in one message, or in several."""
    for span in spans:
        whole = [part for message in span.reply for part in message.parts]
        texts = [part for part in whole if part.kind == "text"]
        if len(texts) > 1:
            yield from (spoken(message.parts) for message in span.reply)
            yield from (spoken([text]) for text in texts)
        if texts:
            yield spoken(texts)
        yield from (part for part in whole if part.kind == "call")


class Histories:
    def __init__(self) -> None:
        self._replied: set[int] = set()
        self._followers: defaultdict[int, set[int]] = defaultdict(set)
        """For the turns that a trace's first model call was given: what the user then said."""

    def note(self, spans: Sequence[Span]) -> None:
        """`spans` are those of one trace."""
        self._replied.update(map(hash, replied(spans)))
        asked = (span for span in spans if span.heard)
        if (first := min(asked, key=lambda span: span.start, default=None)) and first.earlier:
            heard = [part for message in first.heard for part in message.parts]
            if any(part.kind == "text" for part in heard):
                self._followers[hash(tuple(first.earlier))].add(hash(spoken(heard)))

    def _examples(self, earlier: Sequence[Part]) -> int:
        """How many of its first parts begin many conversations, and were no model's reply."""
        for size in range(min(len(earlier), _LONGEST_EXAMPLES), 0, -1):
            if len(self._followers.get(hash(tuple(earlier[:size])), ())) >= MANY:
                calls = [part for part in earlier[:size] if part.kind == "call"]
                if self._replied.isdisjoint(map(hash, calls or earlier[:size])):
                    return size
        return 0

    def without_examples(self, spans: list[Span]) -> list[Span]:
        first = next((span.earlier for span in spans if span.heard), ())
        if not (size := self._examples(first)):
            return spans
        return [
            span._replace(earlier=span.earlier[size:])
            if span.earlier[:size] == first[:size]
            else span
            for span in spans
        ]

    def unrecorded(self, spans: Sequence[Span], is_whole: bool) -> int:
        """How many of an agent's messages only a history has.

        Unless the episode is a whole conversation, its earlier turns may be in other episodes.
        """
        told = {hash(part) for span in spans for part in span.earlier if part.kind == "text"}
        lost = told - (set(map(hash, replied(spans))) if is_whole else self._replied)
        self._replied |= lost  # So that the conversation's next turn does not count them again.
        return len(lost)
