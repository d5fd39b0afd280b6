"""Which ways through a team its false values took most often."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.paths import Path, paths
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import UNTRUE, Check
from cheaptalk.store.played import played_in
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition

_MOST_EVENTS = 30_000
"""Past so many, no later trials are followed, since a served page counts again and again."""


class Followed(NamedTuple):
    condition: str
    trial: int
    number: int
    """Its place among its trial's paths, from 1."""
    path: Path
    events: Sequence[Event]
    checks: Sequence[Check]


@dataclass
class Way:
    """The paths of one fact in which the same seats told one another and had the same parts."""

    first: Followed
    conditions: Counter[str] = field(default_factory=Counter)
    """How many of them each condition has."""


class CommonPaths(NamedTuple):
    ways: list[Way]
    """The commonest first."""
    first_trials: int | None
    """How many of each condition's trials were followed, unless all were."""


def _followed(store: Reader, condition: StoredCondition, trial: int) -> Iterator[Followed]:
    rows = store.columns(
        "statements", StatementRow._fields, condition.name, range(trial, trial + 1)
    )
    checks = [StatementRow._make(row).check for row in rows]
    if any(found.outcome == UNTRUE for found in checks):
        events = played_in(store, condition, trial).events
        for number, path in enumerate(paths(events, checks), 1):
            yield Followed(condition.name, trial, number, path, events, checks)


def _shape(found: Followed) -> tuple[object, ...]:
    path, events = found.path, found.events
    tellers: dict[tuple[str | None, str], str | None] = {}
    for hop in path.hops:
        teller = None if hop.heard is None else events[hop.heard].actor
        tellers.setdefault((events[hop.event].actor, hop.part), teller)
    return path.about, frozenset(tellers.items()), frozenset(path.told(events))


def common_paths(store: Reader) -> CommonPaths:
    teams = [c for c in store.conditions().values() if (p := c.settings.scenario) and p.is_team]
    ways: dict[tuple[object, ...], Way] = {}
    events, first_trials = 0, None
    for done, numbers in enumerate(zip_longest(*(store.finished(c.name) for c in teams))):
        if events >= _MOST_EVENTS:
            first_trials = done
            break
        for condition, trial in zip(teams, numbers, strict=True):
            own = [] if trial is None else list(_followed(store, condition, trial))
            events += len(own[0].events) if own else 0
            for found in own:
                way = ways.setdefault((condition.game.name, *_shape(found)), Way(found))
                way.conditions[condition.name] += 1
    return CommonPaths(sorted(ways.values(), key=lambda way: -way.conditions.total()), first_trials)
