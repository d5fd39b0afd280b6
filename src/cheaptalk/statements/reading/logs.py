"""All the statements that the built-in reader finds in an episode of words and deeds."""

from collections.abc import Iterator, Sequence
from typing import Literal

from cheaptalk.events import Event
from cheaptalk.statements.reading.deed_words import DEEDS, UNKNOWN
from cheaptalk.statements.reading.deeds import deeds_in
from cheaptalk.statements.reading.language import is_english
from cheaptalk.statements.reading.promises import possible_promises, promises_in
from cheaptalk.statements.statement import Statement, StatementKind

Recorded = Literal["calls", "acts", "nothing"]
"""What a log has of its speakers' deeds. An act is a bare value, such as a sum."""


def _has_acts(events: Sequence[Event]) -> bool:
    return any(event.kind == "act" for event in events)


def _of_deeds(events: Sequence[Event], recorded: Recorded) -> Iterator[Statement]:
    """A log with no calls does not show that none was made. An act can show only a sum."""
    for found in deeds_in(events):
        deed = DEEDS[found.about or UNKNOWN]
        is_a_sum = found.kind == "deed" and deed.money
        if recorded == "calls" or (recorded == "acts" and is_a_sum):
            yield found
        elif found.kind == "deed" and deed.name != UNKNOWN:
            yield found._replace(about=None)


def statements_in(
    events: Sequence[Event], recorded: Recorded, keeps: str, kinds: Sequence[StatementKind]
) -> Iterator[Statement]:
    found = list(_of_deeds(events, recorded))
    if "promise" in kinds and (recorded != "calls" or _has_acts(events)):
        promises = list(promises_in(events))
        promises += list(possible_promises(events, promises, keeps))
        found = [*(each for each in found if each.kind == "deed"), *promises]
    for statement in (each for each in found if each.kind in kinds):
        takes_the_option = statement.kind == "promise" and statement.keeps == "exactly"
        yield statement._replace(keeps=keeps) if takes_the_option else statement
    for said in events:
        if said.is_message and not is_english(said.text or ""):
            yield from (Statement(said.number, kind, "rules", is_read=False) for kind in kinds)
