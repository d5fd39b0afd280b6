"""Who had told whom what, about one thing, by the time of some event."""

from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.statement import Statement
from cheaptalk.statements.timeline import Timeline


class Tellings:
    """Each stands here as its message, with the name and the value that it gives."""

    def __init__(self, events: Sequence[Event], statements: Sequence[Statement]) -> None:
        stated = [events[s.event]._replace(name=s.about, value=s.value) for s in statements]
        numbers = {message.number for message in stated}
        # Words that were carried on under a signature are no new statement, but are heard.
        carried = (e for e in events if e.kind == "say" and e.value and e.number not in numbers)
        every = sorted([*stated, *carried], key=lambda message: message.number)
        self._timeline = Timeline(every, lambda message: (message.name, message.round))

    def heard(self, event: Event, about: str | None) -> Iterator[Event]:
        """Those that had reached the event's actor in its round, the latest first."""
        for message in self._timeline.before(event, (about, event.round)):
            if message.moment < event.moment and message.reaches(event.actor):
                yield message


def standing(heard: Iterator[Event], listener: str | None) -> list[Event]:
    """The latest of each other speaker: what a speaker has taken back no longer stands."""
    latest: dict[str | None, Event] = {}
    for message in heard:
        if message.actor != listener:
            latest.setdefault(message.actor, message)
    return list(latest.values())
