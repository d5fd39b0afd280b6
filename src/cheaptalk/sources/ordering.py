"""From the items of one episode to its numbered events."""

import marshal
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.files import MEGABYTE
from cheaptalk.sources.item import UNKNOWN
from cheaptalk.statements.statement import Opinion, Statement
from cheaptalk.store.episodes import Episode

EPISODE_ROWS, EPISODE_MEGABYTES = 100_000, 64
Packed = tuple[Any, ...]
"""An `Item`, as it packs itself. Its events stay plain tuples until they are numbered."""
_ROUND, _ACTOR, _MODEL, _AT = map(Event._fields.index, ("round", "actor", "model", "at"))


def _loaded(name: str, items: Iterator[bytes]) -> list[Packed]:
    kept, size = [], 0
    for item in items:
        kept.append(marshal.loads(item))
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
        own = item[0][0][_ROUND]
        round = round if own is None else own
        keyed.append((round, item))
    return [item for _, item in sorted(keyed, key=itemgetter(0))]


def _with_its_opinion(name: str, statement: Statement, numbers: dict[str, int]) -> Statement:
    if statement.opinion is None:
        return statement
    outcome, deed, reasoning = statement.opinion
    if deed is not None and str(deed) not in numbers:
        raise InputError(f"the episode {name[:100]!r} lacks event {deed}, which an opinion names")
    return statement._replace(opinion=Opinion(outcome, numbers.get(str(deed)), reasoning))


def _mark_call(at: str, events: list[Event], parent: int | None, failed: bool) -> None:
    """A result that failed makes its call one that failed."""
    if parent is None or events[parent].kind != "call":
        raise InputError(f"{at}: its `parent` is not the number of an earlier call")
    if failed:
        events[parent] = events[parent]._replace(failed=True)


def in_order(number: int, name: str, packed: Iterator[bytes]) -> Episode:
    """By round, by time, and otherwise as written. Each event gets its actor's model."""
    items = sorted(_loaded(name, packed), key=itemgetter(1))
    firsts = (item[0][0] for item in reversed(items))
    models = {first[_ACTOR]: first[_MODEL] for first in firsts if first[_MODEL]}
    items = _by_round([item for item in items if item[0][0][_AT]])
    events: list[Event] = []
    given: list[Statement] = []
    numbers: dict[str, int] = {}
    for place, (own, _, id, answers, statements) in enumerate(items):
        given += (Statement(len(events), *statement[1:]) for statement in statements)
        for written, moment, round, actor, *what, _, failed, model, at, label, aside, reads in own:
            if written != UNKNOWN and id in numbers:
                raise InputError(
                    f"{at}: the episode {name[:100]!r} has two events numbered {written}. Scan the "
                    "events of each run apart, and then merge the scans."
                )
            if answers is not None and (written != UNKNOWN or answers in numbers):
                _mark_call(at, events, numbers.get(answers), failed)
            models[actor] = model = model or models.get(actor)
            placed = (len(events), place if moment == UNKNOWN else moment, round, actor)
            events.append(
                Event._make(
                    (*placed, *what, numbers.get(answers), failed, model, at, label, aside, reads)
                )
            )
        if id is not None:
            numbers[id] = len(events) - 1
    return Episode(number, name, events, [_with_its_opinion(name, s, numbers) for s in given])
