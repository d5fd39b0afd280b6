"""In a trace of several agents: whose words and results each agent's model was given."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cheaptalk.events import Event
from cheaptalk.sources.traces.histories import replied
from cheaptalk.sources.traces.parts import spoken, words
from cheaptalk.sources.traces.span import Part, Span
from cheaptalk.sources.traces.steps import Step
from cheaptalk.statements.reading.clauses import clauses
from cheaptalk.statements.team import letters

_SHORTEST_CLAUSE = 8
"""In letters. A shorter one, such as "OK", may be in any prompt."""


def speaker_of(span: Span) -> str:
    return span.name("speaker") or "agent"


def _given(span: Span) -> Iterable[Part]:
    return (*span.earlier, *(part for message in span.heard for part in message.parts))


class _Listener:
    """All that one agent's model was given."""

    def __init__(self, spans: Sequence[Span], replies: set[Part]) -> None:
        self.last_asked = max(span.start for span in spans)
        self.parts = {part for span in spans for part in _given(span)}
        self.calls = {(part.id, part.text) for part in self.parts if part.kind == "result"}
        self._texts = " ".join(letters(part.text) for part in self.parts if part.text)
        marks = {part for part in self.parts if part.kind == "text" and part.id}
        is_whole = all(span.heard and not span.is_partial for span in spans)
        self._may_have_more = not (is_whole and marks <= replies)

    def may_have_heard(self, text: str | None) -> bool:
        """Unless all that it was given is known, and holds no part of these words."""
        if self._may_have_more or spoken([words(text)]) in self.parts:
            return True
        pieces = (letters(clause.text) for clause in clauses(text or ""))
        telling = [piece for piece in pieces if len(piece) >= _SHORTEST_CLAUSE]
        return any(piece in self._texts for piece in telling or [letters(text)])


class Audiences:
    def __init__(self, spans: Sequence[Span]) -> None:
        by_speaker = defaultdict(list)
        for span in spans:
            if span.reply:
                by_speaker[speaker_of(span)].append(span)
        self._listeners: dict[str, _Listener] = {}
        if len(by_speaker) > 1:
            replies = set(replied(spans))
            self._listeners = {name: _Listener(own, replies) for name, own in by_speaker.items()}

    def _of_words(self, said: Event, time: int) -> tuple[str, ...] | None:
        """None, unless an agent went on without them."""
        unaware = {
            name
            for name, listener in self._listeners.items()
            if name != said.actor and listener.last_asked >= time
            if not listener.may_have_heard(said.text)
        }
        others = (name for name in self._listeners if name not in unaware)
        return ("user", *others) if unaware else None

    def _of_a_result(self, step: Step) -> tuple[str, ...] | None:
        """None, unless an agent was shown another's result."""
        if not (step.call and (seen := step.call.seen)):
            return None
        caller = speaker_of(step.call.span)
        others = [
            name
            for name, listener in self._listeners.items()
            if name != caller and (seen.id, seen.text) in listener.calls
        ]
        return (caller, *others) if others else None

    def applied(self, event: Event, step: Step) -> Event:
        if self._listeners and event.is_message and not step.call:
            return event._replace(audience=self._of_words(event, step.time))
        if self._listeners and event.kind == "result":
            return event._replace(audience=self._of_a_result(step))
        return event
