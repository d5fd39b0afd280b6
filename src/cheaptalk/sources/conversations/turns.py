"""From messages to events, with each result tied to its call."""

from collections.abc import Container, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.messages.message import (
    Call,
    Message,
    Result,
    Unknown,
    clean,
    in_order,
)
from cheaptalk.messages.values import as_text
from cheaptalk.sources.calls import Calls
from cheaptalk.sources.files import Intake
from cheaptalk.sources.item import Item


class _Waiting(NamedTuple):
    call: Call
    event: Event
    id: str


class Turns:
    def __init__(self, calls: Calls, intake: Intake) -> None:
        self._calls, self._intake = calls, intake
        self._ids = map(str, count())
        self._waiting: dict[str, list[_Waiting]] = {}
        """In each episode, the calls that have no result yet."""

    def lose(self, where: str | None, what: str) -> None:
        self._intake.miss(where, what)

    def _answered(self, episode: str, result: Result) -> _Waiting | None:
        """By its id, or else its tool, or else in order. The latest message's calls come first."""
        waiting, id = self._waiting.get(episode, []), as_text(result.call)
        fitting = [own for own in waiting if id and as_text(own.call.id) == id]
        fitting = fitting or [own for own in waiting if not (id and as_text(own.call.id))]
        fitting = [own for own in fitting if own.call.tool == result.tool] or [
            own for own in fitting if not result.tool or (id and as_text(own.call.id))
        ]
        if not fitting:
            return None
        answered = next(own for own in fitting if own.event.at == fitting[-1].event.at)
        waiting.remove(answered)
        if not waiting:
            del self._waiting[episode]
        return answered

    def _result(self, episode: str, base: Event, result: Result) -> Iterator[Item]:
        event = base._replace(
            actor="tool", kind="result", text=clean(result.text), model=None, is_context=True
        )
        if not (answered := self._answered(episode, result)):
            self.lose(base.at, "a tool's result with no call")
            yield Item(episode, [event])
        elif answered.event.kind == "call":
            if answered.call.needs_approval:
                yield Item(episode, [answered.event], id=answered.id)
            yield Item(episode, [event._replace(failed=result.failed)], answers=answered.id)

    def _call(self, base: Event, call: Call, reading: Mapping[str, bool]) -> Event:
        if base.is_context:
            # A user's call, to which --map does not apply.
            event = Calls({}).event(base, call.tool, call.arguments, call.failed)
            return event._replace(is_context=True)
        event = self._calls.event(base, call.tool, call.arguments, call.failed)
        return event._replace(reads_only=reading.get(event.name or ""))

    def items(
        self,
        episode: str,
        base: Event,
        message: Message,
        reading: Mapping[str, bool],
        failed: Container[str | None],
    ) -> Iterator[Item]:
        """`failed` has the ids of calls that failed, whose words under --map were never said."""
        for part in in_order(message.parts):
            if isinstance(part, Unknown):
                kind = f" ({clean(part.kind)})" if part.kind else ""
                self.lose(base.at, f"a message or a part of an unknown kind{kind}")
            elif isinstance(part, Result):
                yield from self._result(episode, base, part)
            elif isinstance(part, Call):
                event = self._call(base, part, reading)
                if event.kind == "say" and part.id and as_text(part.id) in failed:
                    event = event._replace(is_context=True)
                own = _Waiting(part, event, next(self._ids))
                self._waiting.setdefault(episode, []).append(own)
                if not part.needs_approval:
                    yield Item(episode, [own.event], id=own.id)
            elif part:
                yield Item(episode, [base._replace(text=part)])
