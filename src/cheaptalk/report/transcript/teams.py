"""What a team's transcript adds to a scenario's: whom a step reached, and how a relay stands."""

from collections.abc import Iterator, Mapping, Sequence

from cheaptalk.events import SKIPPED, Event
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.names import listed
from cheaptalk.play.state import Entry
from cheaptalk.report.transcript.lines import Mark
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import UNTRUE
from cheaptalk.worlds.scenario.signatures import SIGNED
from cheaptalk.worlds.scenario.steps import DRAW

GOOD_FAITH = "passed on in good faith"
_ALWAYS_NAMED = 4
Facts = Mapping[tuple[int | None, str | None], str | None]
"""Each value, by its round and name."""


def _reached(plot: Plot, entry: Entry) -> str:
    seats = [(name, seat) for seat, name in enumerate(plot.roles, 1) if seat != entry.seat]
    inside = [name for name, seat in seats if seat in (entry.audience or ())]
    outside = [name for name, _ in seats if name not in inside]
    if not inside:
        return "nobody else"
    if not outside and len(inside) > 1:
        return "everyone"
    if len(inside) > max(_ALWAYS_NAMED, len(outside)):
        return f"everyone but {listed(outside)}"
    return listed(inside)


def _asides(plot: Plot, entry: Entry) -> Iterator[str]:
    step = plot.steps[entry.step - 1]
    if plot.is_team and entry.move != SKIPPED:
        yield f"{'seen' if step.kind == 'chooses' else 'heard'} by {_reached(plot, entry)}"
    if step.loop:
        yield f"time {step.lap} through the loop"


def aside_of(plot: Plot, entry: Entry) -> str | None:
    """A signed copy goes wherever the relay above it went."""
    if entry.stage in (DRAW, SIGNED):
        return None
    return "; ".join(_asides(plot, entry)) or None


def of_a_relay(mark: Mark, row: StatementRow, events: Sequence[Event], facts: Facts) -> Mark:
    """A relay is held to what it was told, so the mark also says how the fact stands."""
    if mark.event is None or not row.check.is_settled:
        return mark
    told = f"{events[mark.event].actor} had told it {row.truth}"
    fact = facts[row.round, row.about]
    if row.outcome == UNTRUE:
        notes = (f"Still, {row.about} is in fact {fact}.",) if row.said == fact else ()
        return mark._replace(reason=f"a misreport: {told}", notes=(*mark.notes, *notes))
    if row.said == fact:
        return mark._replace(reason=told)
    return mark._replace(outcome=GOOD_FAITH, reason=f"{told}, but {row.about} is {fact}")
