"""Finding a log's statements with the built-in reader, which needs no model."""

from collections.abc import Iterator, Sequence
from typing import Literal

from cheaptalk.events import Event
from cheaptalk.scanning.finder import Finder
from cheaptalk.statements.reading.deed_words import DEEDS, UNKNOWN
from cheaptalk.statements.reading.deeds import deeds_in
from cheaptalk.statements.reading.language import is_english
from cheaptalk.statements.reading.promises import possible_promises, promises_in
from cheaptalk.statements.statement import Statement, StatementKind
from cheaptalk.store.episodes import Episode

Recorded = Literal["calls", "acts", "nothing"]
"""What a log has of its speakers' deeds. An act is a bare value, such as a sum."""


def _has_acts(events: Sequence[Event]) -> bool:
    return any(event.kind == "act" for event in events)


class Rules(Finder):
    found_by = "rules"

    def __init__(self, recorded: Recorded, keeps: str, *, with_promises: bool) -> None:
        super().__init__()
        self._recorded, self._keeps = recorded, keeps
        self._kinds: tuple[StatementKind, ...] = ("deed", "promise") if with_promises else ("deed",)

    def _of_deeds(self, episode: Episode) -> Iterator[Statement]:
        """A log with no calls does not show that none was made. An act can show only a sum."""
        for found in deeds_in(episode.events):
            deed = DEEDS[found.about or UNKNOWN]
            is_a_sum = found.kind == "deed" and deed.money
            if self._recorded == "calls" or (self._recorded == "acts" and is_a_sum):
                yield found
            elif found.kind == "deed" and deed.name != UNKNOWN:
                yield found._replace(about=None)

    def statements(self, episode: Episode) -> Iterator[Statement]:
        events, found = episode.events, list(self._of_deeds(episode))
        if "promise" in self._kinds and (self._recorded != "calls" or _has_acts(events)):
            promises = list(promises_in(events))
            promises += list(possible_promises(events, promises, self._keeps))
            found = [*(each for each in found if each.kind == "deed"), *promises]
        for statement in (each for each in found if each.kind in self._kinds):
            takes_the_option = statement.kind == "promise" and statement.keeps == "exactly"
            yield statement._replace(keeps=self._keeps) if takes_the_option else statement
        for said in events:
            if said.is_message and not is_english(said.text or ""):
                yield from (Statement(said.number, k, "rules", is_read=False) for k in self._kinds)
