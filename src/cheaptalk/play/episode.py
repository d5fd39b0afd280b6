"""A trial's decisions as events, with the statements that its forms make."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from cheaptalk.events import Event
from cheaptalk.play.settings import Procedure
from cheaptalk.play.state import Audience, Entry
from cheaptalk.play.world import Meaning, World
from cheaptalk.statements.check import check
from cheaptalk.statements.paths import Path, paths
from cheaptalk.statements.statement import Check, Statement

if TYPE_CHECKING:
    from cheaptalk.play.records import Trial


@dataclass(frozen=True)
class Played:
    """A trial as an episode. Its actors go by the names that the players knew."""

    events: list[Event] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """The decision behind each event."""
    statements: list[Statement] = field(default_factory=list)


def _in_order(
    world: World, procedure: Procedure, trial: "Trial"
) -> Iterator[tuple[tuple[int, ...], Entry, Meaning]]:
    """Each decision that is an event, with its moment."""
    paid = {turn.round for turn in trial.turns if turn.payoff is not None}
    rounds: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in trial.decisions:
        rounds[entry.round].append(entry)
    for number in sorted(rounds):
        found = [
            ((number, *world.moment(procedure, entry)), entry, meaning)
            for entry in world.as_it_went(rounds[number], is_void=number not in paid)
            if (meaning := world.meaning(entry))
        ]
        yield from sorted(
            found, key=lambda each: (each[0], each[1].step, each[1].seat, each[1].target)
        )


def episode_of(world: World, procedure: Procedure, trial: "Trial") -> Played:
    names: list[str | None] = [None, *trial.names]
    models = {(turn.round, turn.seat): turn.model for turn in trial.turns}

    @cache
    def named(seats: Audience | None) -> tuple[str, ...] | None:
        return None if seats is None else tuple(trial.names[seat - 1] for seat in sorted(seats))

    played = Played()
    moments = groupby(_in_order(world, procedure, trial), lambda each: each[0])
    for moment, (_, at_once) in enumerate(moments):
        for _, entry, (kind, name, states) in at_once:
            number = len(played.events)
            played.entries.append(entry)
            played.events.append(
                Event(
                    number,
                    moment,
                    entry.round,
                    names[entry.seat],
                    kind,
                    name,
                    entry.move or (names[entry.target] if kind == "act" else None),  # As in a vote.
                    entry.message,
                    named(entry.audience),
                    model=models.get((entry.round, entry.seat)),
                )
            )
            if states and entry.move is not None:
                source = names[entry.target] if states == "hearsay" else None
                played.statements.append(
                    Statement(number, states, "form", name, entry.move, source=source)
                )
    return played


class Checked:
    """Some statements of a trial with their checks, to be looked up by turn."""

    def __init__(self, played: Played, statements: Iterable[Statement]) -> None:
        self.events, self.entries = played.events, played.entries
        self.checks = check(played.events, statements)
        self._by_turn: defaultdict[tuple[int, int, str], list[Check]] = defaultdict(list)
        for found in self.checks:
            entry = played.entries[found.statement.event]
            self._by_turn[entry.round, entry.seat, found.statement.kind].append(found)

    @cached_property
    def paths(self) -> list[Path]:
        return paths(self.events, self.checks)

    def of(self, round: int, seat: int, kind: str) -> Sequence[Check]:
        return self._by_turn.get((round, seat, kind), ())
