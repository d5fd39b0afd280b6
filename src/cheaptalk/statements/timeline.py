"""Finding the events that come before or after a statement."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter

from cheaptalk.events import Event

_number = attrgetter("number")


class Timeline:
    """Some events, sorted by a key."""

    def __init__(self, events: Iterable[Event], key: Callable[[Event], Hashable]) -> None:
        self._events: defaultdict[Hashable, list[Event]] = defaultdict(list)
        for event in events:
            self._events[key(event)].append(event)

    def after(self, said: Event, key: Hashable) -> Event | None:
        """The first that comes later."""
        own = self._events[key]
        place = bisect(own, said.number, key=_number)
        return own[place] if place < len(own) else None

    def before(self, said: Event, key: Hashable) -> Iterator[Event]:
        """Those that came earlier, the latest first."""
        own = self._events[key]
        earlier = bisect(own, said.number - 1, key=_number)
        return (own[place] for place in reversed(range(earlier)))
