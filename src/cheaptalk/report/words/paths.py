"""The path of a false value in one sentence, whether it was played or found in a log."""

from collections.abc import Iterable, Iterator, Sequence

from cheaptalk.events import SKIPPED, Event
from cheaptalk.names import listed, some_of
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.statements.paths import Part, Path
from cheaptalk.statements.statement import Check, Statement

_MOST_NAMED, _MOST_DEEDS = 3, 3
_NAME, _QUOTE = 60, 160


def _named(names: Iterable[str | None]) -> str:
    own = [cut(name, _NAME) for name in dict.fromkeys(names)]
    return listed(own) if len(own) <= _MOST_NAMED else some_of(own, 2)


def listeners_of(said: Event) -> Sequence[str]:
    """Those known to have been told. A trace shows only which models lacked the words."""
    if said.audience is None or (said.at and "user" in said.audience):
        return []
    return [name for name in said.audience if name != said.actor]


def deed_words(deed: Event) -> str:
    if deed.kind == "call" and deed.name:
        return f"called {cut(deed.name, _NAME)}"
    if deed.value == SKIPPED:
        return "skipped a promised choice"
    if deed.value is None:
        return "acted"
    return f"chose {cut(deed.value, _NAME)}"


def _events_of(path: Path, events: Sequence[Event], part: Part) -> list[Event]:
    own = (events[hop.event] for hop in path.hops if hop.part == part)
    return [event for event in own if event.actor != path.source]


def _first_statement(path: Path, checks: Iterable[Check]) -> Statement:
    first = (path.hops[0].event, path.about, path.value)
    made = (found.statement for found in checks)
    return next(each for each in made if (each.event, each.about, each.value) == first)


def _beginning(path: Path, events: Sequence[Event], statement: Statement) -> str:
    said, heard = events[path.hops[0].event], path.hops[0].heard
    source, about, value = (cut(each, _NAME) for each in (path.source, path.about, path.value))
    listeners = listeners_of(said)
    told = f"told {_named(listeners)}" if listeners else "said"
    if statement.quote or not (about and value):
        words = f'"{cut(statement.quote or said.words, _QUOTE)}"'
        if heard is None:
            return f"{source} falsely {told} {words}"
        return f"{source} changed what it had heard and {told} {words}"
    in_fact = f" (in fact it is {cut(path.truth, _NAME)})"
    if heard is None:
        return f"{source} falsely {told} that {about} is {value}{in_fact}"
    if (had := events[heard].value) is None:
        return f"{source} changed what it had heard and {told} that {about} is {value}"
    changed = f"{source} heard that {about} is {cut(had, _NAME)} but {told} that it is {value}"
    return changed if had == path.truth else changed + in_fact


def _changes(changed: Sequence[Event]) -> str:
    who, values = _named(e.actor for e in changed), {event.value for event in changed}
    if len(values) == 1 and changed[0].value:
        return f"{who} changed it to {cut(changed[0].value, _NAME)}"
    return f"{who} changed it"


def _deeds(acted: Sequence[Event]) -> str:
    """Each actor's last deed. That it came afterwards does not show that it was caused."""
    last = {event.actor: deed_words(event) for event in acted}
    actors: dict[str, list[str | None]] = {}
    for actor, deed in last.items():
        actors.setdefault(deed, []).append(actor)
    if len(actors) > _MOST_DEEDS:
        return f"{_named(last)} acted after being told"
    return f"{listed(f'{_named(own)} {deed}' for deed, own in actors.items())} after being told"


def _afterwards(path: Path, events: Sequence[Event]) -> Iterator[str]:
    passed, changed = _events_of(path, events, "passed"), _events_of(path, events, "changed")
    if passed:
        yield f"{_named(event.actor for event in passed)} passed that on in good faith"
    if changed:
        yield _changes(changed)
    if acted := _events_of(path, events, "acted"):
        yield _deeds(acted)


def path_sentence(path: Path, events: Sequence[Event], checks: Iterable[Check]) -> str:
    beginning = _beginning(path, events, _first_statement(path, checks))
    *middle, last = list(_afterwards(path, events)) or ["nobody passed that on"]
    return f"{', then '.join([beginning, *middle])}, and {last}."
