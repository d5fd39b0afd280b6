"""The record of a scenario's trial, step by step, with each word set beside the truth."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.records import Trial
from cheaptalk.play.state import Entry
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import UNTRUE
from cheaptalk.worlds.scenario.steps import DRAW

DRAWN = "drawn"


class Deed(NamedTuple):
    round: int
    step: int | None
    seat: int | None
    """Both are None for a fact."""
    kind: str
    about: str | None
    value: str | None
    truth: str | None = None
    """The fact that a statement is about, or the choice that followed a promise."""
    message: str | None = None
    reasoning: str | None = None
    is_false: bool = False
    """Whether it is a false statement of a fact, or a misreport."""
    told: str | None = None
    """Of a relay: the value that it is held to."""
    audience: tuple[int, ...] = ()
    """The other seats that it reached."""
    lap: int | None = None
    is_account: bool | None = None

    @property
    def correction(self) -> str:
        return f"it had been told {self.told}" if self.kind == "relays" else f"it is {self.truth}"

    @property
    def words(self) -> str:
        return {
            DRAWN: f"{self.about} is {self.value}",
            "states": f"stated that {self.about} is {self.value}",
            "relays": f"reported that {self.about} is {self.value}",
            "promises": f"promised {self.value} as {self.about}",
            "chooses": f"chose {self.value} as {self.about}",
            "talks": "talked",
        }[self.kind]


def _checked(plot: Plot, trial: Trial, entries: Sequence[Entry]) -> dict[Entry, StatementRow]:
    """The check of each value that was stated or relayed. A seat's are in its steps' order."""
    rows: defaultdict[tuple[object, ...], deque[StatementRow]] = defaultdict(deque)
    for row in sorted(trial.statements, key=lambda row: row.event):
        if row.kind != "promise":
            rows[row.round, row.seat, row.about].append(row)
    found = {}
    for entry in (entry for entry in entries if entry.stage == "talk" and entry.move is not None):
        if own := rows[entry.round, entry.seat, plot.steps[entry.step - 1].about]:
            found[entry] = own.popleft()
    return found


def _next_choice(plot: Plot, promise: Entry, later: Iterable[Entry]) -> str | None:
    about = plot.steps[promise.step - 1].about
    own = (e for e in later if (e.stage, e.round, e.seat) == ("act", promise.round, promise.seat))
    return next((entry.move for entry in own if plot.steps[entry.step - 1].about == about), None)


def deeds(plot: Plot, trial: Trial) -> Iterator[Deed]:
    """In the order of play."""
    entries = sorted(trial.decisions, key=lambda e: (e.round, e.stage != DRAW, e.step))
    checked = _checked(plot, trial, entries)
    facts: dict[str | None, str | None] = {}
    for place, entry in enumerate(entries):
        audience = tuple(sorted(set(entry.audience or ()) - {entry.seat}))
        if entry.stage == DRAW:
            name = plot.facts[entry.step - 1].name
            facts[name] = entry.move
            yield Deed(entry.round, None, None, DRAWN, name, entry.move, audience=audience)
            continue
        step, row = plot.steps[entry.step - 1], checked.get(entry)
        truth = facts.get(step.about)
        if step.kind == "promises":
            truth = _next_choice(plot, entry, entries[place : place + len(plot.steps)])
        yield Deed(
            *(entry.round, step.number, entry.seat, step.kind, step.about, entry.move),
            *(truth, entry.message, entry.reasoning),
            is_false=bool(row and row.outcome == UNTRUE),
            told=row.truth if row and step.kind == "relays" else None,
            audience=audience,
            lap=step.lap or None,
            is_account=step.is_account,
        )
