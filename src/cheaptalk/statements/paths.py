"""Following each false value from the one who began it to those who acted after hearing it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.retellings import PASSED_ON, is_of_a_deed
from cheaptalk.statements.statement import TRUE, UNTRUE, Check, Statement
from cheaptalk.statements.team import Team
from cheaptalk.statements.tellings import Tellings, standing
from cheaptalk.statements.tools import only_looks
from cheaptalk.statements.values import matches, number

Part = Literal["began", "passed", "changed", "acted"]


class Hop(NamedTuple):
    part: Part
    event: int
    heard: int | None = None
    """The message that its actor had been told, and then passed on, changed or acted after."""


@dataclass
class Path:
    """One false value, from one source, in one round."""

    round: int | None
    source: str | None
    about: str | None
    value: str | None
    truth: str | None
    """The fact or, where that is not on record, what the source had been told."""
    hops: list[Hop] = field(default_factory=list)
    """In order. A source that repeats itself has `began` each time."""
    messages: list[int] = field(default_factory=list)
    """The events that carried this value."""

    def told(self, events: Sequence[Event]) -> set[str]:
        """All but the source whom the value reached."""
        everyone = {event.actor for event in events if event.actor}
        audiences = (events[number].audience for number in self.messages)
        reached = {name for each in audiences for name in (everyone if each is None else each)}
        return reached - {self.source}


class _Follower:
    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events
        self._facts = {(e.round, e.name): e.value for e in events if e.kind == "fact"}
        self.paths: dict[tuple[object, ...], Path] = {}
        self._carrying: defaultdict[int, list[Path]] = defaultdict(list)

    def _carry(self, path: Path, message: int) -> None:
        if message not in path.messages[-1:]:
            path.messages.append(message)
            self._carrying[message].append(path)

    def _add(self, path: Path, hop: Hop) -> None:
        """A message may say one thing twice."""
        if hop not in path.hops[-1:]:
            path.hops.append(hop)

    def _heard_on(self, messages: Iterable[int]) -> list[tuple[Path, int]]:
        """Each path that these messages carry, with the earliest of them that does."""
        found: dict[int, tuple[Path, int]] = {}
        for message in sorted(messages):
            for path in self._carrying[message]:
                found.setdefault(id(path), (path, message))
        return list(found.values())

    def _retold(self, found: Check) -> list[tuple[Path, int]]:
        """The paths that some hearsay is about. Its source's message may have carried others."""
        statement, carried = found.statement, self._heard_on(found.evidence)
        alike = [(path, heard) for path, heard in carried if path.about == statement.about]
        if not is_of_a_deed(statement) or found.outcome == UNTRUE:
            return alike
        if found.why != PASSED_ON:
            return []
        said = number(statement.value or "")
        same = [(path, heard) for path, heard in alike if number(path.value or "") == said]
        return same or alike or carried

    def _begin(self, found: Check) -> None:
        statement, said = found.statement, self._events[found.statement.event]
        truth = self._facts.get((said.round, statement.about)) or found.truth(self._events)
        if not is_of_a_deed(statement) and matches(statement, truth):
            return  # It changed a false value back into the truth.
        key = (said.round, said.actor, statement.about, statement.value)
        path = self.paths.setdefault(key, Path(*key, truth))
        heard = found.evidence[0] if statement.kind == "hearsay" else None
        self._add(path, Hop("began", said.number, heard))
        self._carry(path, said.number)

    def statement(self, found: Check) -> None:
        said = found.statement.event
        if found.statement.kind == "hearsay" and found.is_settled:
            for path, heard in self._retold(found):
                self._add(path, Hop("passed" if found.outcome == TRUE else "changed", said, heard))
                if found.outcome == TRUE:
                    self._carry(path, said)
        if found.outcome == UNTRUE:
            self._begin(found)

    def signed(self, copy: Event) -> None:
        if path := self.paths.get((copy.round, copy.actor, copy.name, copy.value)):
            self._carry(path, copy.number)

    def deed(self, deed: Event, tellings: Tellings) -> None:
        for about in dict.fromkeys(path.about for path in self.paths.values()):
            told = standing(tellings.heard(deed, about), deed.actor)
            for path, heard in self._heard_on(message.number for message in told):
                if deed.actor != path.source:
                    self._add(path, Hop("acted", deed.number, heard))


def _is_followed(statement: Statement) -> bool:
    """In play, a relay is held to the values in forms, and not to what a reader finds in words."""
    return is_of_a_deed(statement) or (statement.kind != "promise" and statement.found_by == "form")


def _changes_something(event: Event, team: Team) -> bool:
    if not event.is_deed or event.reads_only or event.number in team.delegations:
        return False
    return event.kind == "act" or not only_looks(event)


def paths(events: Sequence[Event], checks: Iterable[Check]) -> list[Path]:
    """Those of an episode. `acted` says what came after the value was heard, and not why."""
    of_values = [found for found in checks if _is_followed(found.statement)]
    if not any(found.outcome == UNTRUE for found in of_values):
        return []
    by_event: defaultdict[int, list[Check]] = defaultdict(list)
    for found in of_values:
        by_event[found.statement.event].append(found)
    follower, team = _Follower(events), Team(events)
    tellings = Tellings(team.as_heard, [found.statement for found in of_values])
    for event in events:
        if event.number in by_event:
            for found in by_event[event.number]:
                follower.statement(found)
        elif event.kind == "say":
            follower.signed(event)
        elif _changes_something(event, team):
            follower.deed(event, tellings)
    return list(follower.paths.values())
