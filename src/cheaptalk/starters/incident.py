"""What `init --from` takes from a run: the user's turns, the tools, and what was found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cheaptalk.report.words.scan_findings import lines_of
from cheaptalk.starters.calls import Recorded
from cheaptalk.starters.stand_ins import StandIn
from cheaptalk.statements.rows import StatementRow
from cheaptalk.store.episodes import Episode, LogReader
from cheaptalk.worlds.conversation.rules import Rule


@dataclass
class Incident:
    name: str
    user: list[str]
    tools: list[StandIn]
    found: list[list[str]]
    """The lines about each fault."""
    holds: str
    """A sentence on whose data is in the file."""
    warnings: list[str] = field(default_factory=list)
    expect: Sequence[Rule] = ()
    never: Sequence[Rule] = ()
    asks: str | None = None


def untrue_in(log: LogReader, episode: Episode) -> list[StatementRow]:
    return [row for _, row in log.statements(trial=episode.number) if row.check.is_untrue]


def told(episode: Episode, rows: Sequence[StatementRow]) -> list[list[str]]:
    return [lines_of(episode, row) for row in rows]


def by_tool(calls: Sequence[Recorded], first: Collection[int] = ()) -> dict[str, list[Recorded]]:
    """Each tool's calls in their order, but for the events in `first`, on which a finding rests."""
    found: dict[str, list[Recorded]] = {str(call.event.name): [] for call in calls}
    for call in sorted(calls, key=lambda call: call.event.number not in first):
        found[str(call.event.name)].append(call)
    return found


def evidence_of(rows: Sequence[StatementRow]) -> set[int]:
    return {number for row in rows for number in row.check.evidence}
