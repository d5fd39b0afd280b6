"""Joining scans, whose trials are episodes. An episode is known by its name and its contents."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from typing import NamedTuple

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.names import counted
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import BROKEN, UNCHECKED, UNREAD, UNTRUE, Statement
from cheaptalk.store.episodes import Episode, LogReader, LogWriter
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import Writer

log = logging.getLogger("cheaptalk")
MUST_AGREE = {
    "pattern": "--pattern",
    "reader": "--reader",
    "keeps": "--keeps",
    "speakers": "--speaker",
    "about": "--about",
    "reads": "--reads",
    "writes": "--writes",
    "by_rules": "source of statements (the built-in reader, or a file of events)",
}


class _Taken(NamedTuple):
    source: Reader
    number: int
    name: str
    """Its name in its log, whatever a merge has called it since."""
    length: int
    given: int
    """How many statements came with its events."""
    unknown: int
    """How many of its statements are unchecked or unread."""
    untrue: int
    digest: bytes

    @property
    def rank(self) -> tuple[int, ...]:
        """Of two forms of one episode, the higher is kept."""
        return self.length, self.given, -self.unknown, self.untrue


def check_scans(sources: Sequence[Reader]) -> None:
    for source in sources:
        if not source.is_scan():
            raise InputError(f"{source.folder} holds games, which cannot be merged with a scan")
        if source.meta()["scan"]["counts"].get("unfinished"):
            raise InputError(
                f"The reader has yet to finish {source.folder}. Repeat that scan first."
            )
    for a, b in combinations(sources, 2):
        for key, option in MUST_AGREE.items():
            if a.meta()["scan"][key] != b.meta()["scan"][key]:
                raise InputError(
                    f"{a.folder} and {b.folder} cannot be merged: they were scanned with another "
                    f"{option}. Scan both logs alike, or use `compare` on the two."
                )


def _digest(events: Sequence[Event]) -> bytes:
    """The same wherever in a log they were found."""
    return hashlib.sha256(repr([event._replace(at=None) for event in events]).encode()).digest()


def _events_of(taken: _Taken) -> list[Event]:
    (episode,) = LogReader(taken.source).episodes([taken.number])
    return episode.events


def _given(taken: _Taken) -> set[Statement]:
    """The statements that came with an episode's events, and so are part of what happened."""
    rows = (found.row for found in LogReader(taken.source).statements(trial=taken.number))
    read = (row.check.statement for row in rows if row.outcome != UNREAD)
    return {statement._replace(quote=None, opinion=None) for statement in read}


def _is_part_of(lesser: _Taken, greater: _Taken) -> bool:
    """Whether one is the other, or the other before it went on or a further finder read it."""
    is_same = lesser.digest == greater.digest
    if not (is_same or lesser.digest == _digest(_events_of(greater)[: lesser.length])):
        return False
    if not lesser.given:
        return True
    own = _given(lesser)
    finders = {statement.found_by for statement in own}
    so_far = (statement for statement in _given(greater) if statement.event < lesser.length)
    return own == {statement for statement in so_far if statement.found_by in finders}


def _are_one(*forms: _Taken) -> bool:
    return _is_part_of(*sorted(forms, key=lambda form: form.rank))


def _distinct(sources: Sequence[Reader]) -> dict[str, _Taken]:
    """By its name in the merged run. Of two that start alike, the longer or the better read."""
    taken: dict[str, _Taken] = {}
    for source in sources:
        repeated = renamed = 0
        asked = source.meta()["scan"]
        were_given = not (asked["pattern"] or asked["reader"] or asked["by_rules"])
        for number, stored_as, events, _ in LogReader(source).episodes():
            name = asked.get("renamed", {}).get(stored_as, stored_as)
            tally = Counter(each.row.outcome for each in LogReader(source).statements(trial=number))
            new = _Taken(
                source,
                number,
                name,
                length=len(events),
                given=tally.total() - tally[UNREAD] if were_given else 0,
                unknown=tally[UNCHECKED] + tally[UNREAD],
                untrue=tally[BROKEN] + tally[UNTRUE],
                digest=_digest(events),
            )
            names = (name if n == 1 else f"{name} ({n})" for n in count(1))
            own = next(n for n in names if n not in taken or _are_one(taken[n], new))
            repeated += own in taken
            renamed += own not in taken and own != name
            taken[own] = max(taken.get(own, new), new, key=lambda form: form.rank)
        if repeated:
            log.warning(
                f"{source.folder} repeats {counted(repeated, 'episode')} of an earlier scan. Each "
                "counts once, and in its longer form if it has gone on."
            )
        if renamed:
            log.warning(
                f"{source.folder} has {counted(renamed, 'episode')} with the name of another that "
                "went differently. Both count, and the later has a number after its name."
            )
    return taken


def _union(lists: Iterator[list[Json]]) -> list[Json]:
    return list({repr(item): item for each in lists for item in each}.values())


def _joined(scans: Sequence[Json], taken: dict[str, _Taken], messages: int) -> Json:
    """What was left out of any of the logs is left out of the merged one too."""
    counts = sum((Counter[str](scan["counts"]) for scan in scans), Counter[str]())
    episodes, unsampled = len(taken), counts["episodes_in_all"] - counts["episodes"]
    totals = {"episodes": episodes, "episodes_in_all": episodes + unsampled, "messages": messages}
    return scans[0] | {
        "files": _union(scan["files"] for scan in scans),
        "bounds": _union(scan["bounds"] for scan in scans),
        "labels": next(filter(None, (scan["labels"] for scan in scans)), None),
        "first_skipped": next(filter(None, (scan["first_skipped"] for scan in scans)), ""),
        "tools": {tool: kind for scan in scans for tool, kind in scan["tools"].items()},
        "accepted": _union(scan["accepted"] for scan in scans),
        "counts": dict(counts) | totals,
        "renamed": {name: own.name for name, own in taken.items() if name != own.name},
    }


def merge_scans(store: Writer, sources: Sequence[Reader]) -> None:
    taken, writer, messages = _distinct(sources), LogWriter(store), 0
    origins = list(taken.values())
    episodes = (
        Episode(number, name, _events_of(own))
        for number, (name, own) in enumerate(taken.items(), 1)
    )

    def statements() -> Iterator[tuple[int, list[StatementRow]]]:
        nonlocal messages
        for episode in writer.replacing(episodes):
            messages += sum(event.is_message for event in episode.events)
            origin = origins[episode.number - 1]
            found = LogReader(origin.source).statements(trial=origin.number)
            yield episode.number, [each.row for each in found]

    writer.put_statements(statements())
    for source in sources:
        writer.take_answers(source)
    store.take_over(sources)
    store.set_meta(scan=_joined([source.meta()["scan"] for source in sources], taken, messages))
