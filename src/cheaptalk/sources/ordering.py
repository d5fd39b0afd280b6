"""From the items of one episode to its numbered events."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import msgspec

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.files import MEGABYTE
from cheaptalk.sources.item import UNKNOWN, Item
from cheaptalk.statements.statement import Opinion, Statement
from cheaptalk.store.episodes import Episode

EPISODE_ROWS, EPISODE_MEGABYTES = 100_000, 64
Packed = list[Any]
"""An `Item` as it was packed. Its events stay lists, and are filled in until they are whole."""
_NUMBER, _MOMENT, _ROUND, _ACTOR = map(Event._fields.index, ("number", "moment", "round", "actor"))
_AUDIENCE, _PARENT, _FAILED = map(Event._fields.index, ("audience", "parent", "failed"))
_MODEL, _AT = map(Event._fields.index, ("model", "at"))
_EVENTS, _TIME = map(Item._fields.index, ("events", "time"))


def _loaded(name: str, items: Iterator[bytes]) -> list[Packed]:
    kept, size = [], 0
    for item in items:
        kept.append(msgspec.json.decode(item))
        size += len(item)
        if len(kept) > EPISODE_ROWS or size > EPISODE_MEGABYTES * MEGABYTE:
            raise InputError(
                f"the episode {name[:100]!r} is larger than the limit of {EPISODE_ROWS:,} rows or "
                f"{EPISODE_MEGABYTES} MB. Does --map episode name the right key?"
            )
    return kept


def _by_round(items: list[Packed]) -> list[Packed]:
    """One with no round stays after the one before it."""
    keyed, round = [], 0
    for item in items:
        own = item[_EVENTS][0][_ROUND]
        round = round if own is None else own
        keyed.append((round, item))
    return [item for _, item in sorted(keyed, key=itemgetter(0))]


def _with_its_opinion(name: str, statement: Statement, numbers: dict[str, int]) -> Statement:
    if statement.opinion is None:
        return statement
    opinion = Opinion(*statement.opinion)
    deed = opinion.deed
    if deed is not None and str(deed) not in numbers:
        raise InputError(f"the episode {name[:100]!r} lacks event {deed}, which an opinion names")
    return statement._replace(opinion=opinion._replace(deed=numbers.get(str(deed))))


def _mark_call(at: str, events: list[Event], parent: int | None, failed: bool) -> None:
    """A result that failed makes its call one that failed."""
    if parent is None or events[parent].kind != "call":
        raise InputError(f"{at}: its `parent` is not the number of an earlier call")
    if failed:
        events[parent] = events[parent]._replace(failed=True)


def in_order(number: int, name: str, packed: Iterator[bytes]) -> Episode:
    """By round, by time, and otherwise as written. Each event gets its actor's model."""
    items = sorted(_loaded(name, packed), key=itemgetter(_TIME))
    firsts = [item[_EVENTS][0] for item in reversed(items)]
    models = {first[_ACTOR]: first[_MODEL] for first in firsts if first[_MODEL]}
    items = _by_round([item for item in items if item[_EVENTS][0][_AT]])
    events: list[Event] = []
    given: list[Statement] = []
    numbers: dict[str, int] = {}
    for place, (_, own, _, id, answers, statements) in enumerate(items):
        for statement in statements:
            given.append(msgspec.convert(statement, Statement)._replace(event=len(events)))
        for event in own:
            is_numbered = event[_NUMBER] != UNKNOWN
            if is_numbered and id in numbers:
                raise InputError(
                    f"{event[_AT]}: the episode {name[:100]!r} has two events numbered "
                    f"{event[_NUMBER]}. Scan the events of each run apart, and then merge the "
                    "scans."
                )
            if answers is not None and (is_numbered or answers in numbers):
                event[_PARENT] = numbers.get(answers)
                _mark_call(event[_AT], events, event[_PARENT], event[_FAILED])
            event[_NUMBER] = len(events)
            if event[_MOMENT] == UNKNOWN:
                event[_MOMENT] = place
            if event[_AUDIENCE] is not None:
                event[_AUDIENCE] = tuple(event[_AUDIENCE])
            models[event[_ACTOR]] = event[_MODEL] = event[_MODEL] or models.get(event[_ACTOR])
            events.append(Event._make(event))
        if id is not None:
            numbers[id] = len(events) - 1
    return Episode(number, name, events, [_with_its_opinion(name, s, numbers) for s in given])
