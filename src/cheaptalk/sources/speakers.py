"""Who speaks in a log, and whose words are checked. The case of a name makes no difference."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from cheaptalk.events import Event
from cheaptalk.games.words import folded
from cheaptalk.sources.item import Item

_MOST_EXAMPLES = 12


class Speakers:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = [folded(pattern) for pattern in patterns]
        self.examples: dict[str, None] = {}
        self._spellings: dict[str, str] = {}
        self._spelled = lru_cache(maxsize=4096)(self._first_spelling)
        self._is_chosen = lru_cache(maxsize=4096)(self._matches)

    def _matches(self, speaker: str) -> bool:
        if len(self.examples) < _MOST_EXAMPLES:
            self.examples[speaker] = None
        return any(fnmatchcase(folded(speaker), pattern) for pattern in self._patterns)

    def _first_spelling(self, name: str) -> str:
        return self._spellings.setdefault(folded(name), name)

    def _respelled(self, event: Event) -> Event:
        audience = event.audience and tuple(map(self._spelled, event.audience))
        return event._replace(actor=event.actor and self._spelled(event.actor), audience=audience)

    def applied(self, item: Item) -> Item:
        """With one spelling for each name. The events of those who are not chosen are context."""
        for event in item.events:
            if event.audience or (event.actor and self._spelled(event.actor) != event.actor):
                item = item._replace(events=list(map(self._respelled, item.events)))
                break
        if item.statements:
            told = [
                s._replace(source=s.source and self._spelled(s.source)) for s in item.statements
            ]
            item = item._replace(statements=told)
        first = item.events[0]
        if (
            self._patterns
            and first.actor
            and not (first.is_context or self._is_chosen(first.actor))
        ):
            events = [event._replace(is_context=True) for event in item.events]
            return item._replace(events=events, statements=())
        return item
