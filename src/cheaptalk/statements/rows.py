"""Checked statements as flat rows, which a run stores and its tables are made of."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.statement import (
    ACCEPTED,
    UNCHECKED,
    UNREAD,
    Check,
    FoundBy,
    Opinion,
    Statement,
    StatementKind,
)


class StatementRow(NamedTuple):
    event: int
    kind: StatementKind
    found_by: FoundBy
    about: str | None
    said: str | None
    quote: str | None
    keeps: str | None
    source: str | None
    proviso: str | None
    """A promise's condition."""
    opinion: str | None
    """As JSON."""
    outcome: str
    why: str | None
    evidence: str
    """The numbers of the events, with commas."""
    truth: str | None
    round: int | None
    """For a promise with a deed, that of the deed."""
    is_last: bool | None
    """Whether that is the episode's last round with a deed. None unless it has two such rounds."""
    speaker: str
    model: str | None
    seat: int | None
    source_seat: int | None
    """These two are None in a log."""
    tool: str | None = None
    """That of the call which settles it."""

    @property
    def reasoning(self) -> str | None:
        """A model's, where its opinion decided."""
        opinion = self.check.statement.opinion
        return opinion.reasoning if opinion and opinion.outcome == self.outcome else None

    @property
    def is_model_labelled(self) -> bool:
        """Whether a model found it, or gave an opinion that a rule had left room for."""
        opinion = self.check.statement.opinion
        has_decided = opinion and UNCHECKED not in (opinion.outcome, self.outcome)
        return self.found_by == "model" or bool(has_decided)

    @property
    def check(self) -> Check:
        statement = Statement(
            self.event,
            self.kind,
            self.found_by,
            self.about,
            self.said,
            self.quote,
            self.keeps,
            self.source,
            self.proviso,
            Opinion(*json.loads(self.opinion)) if self.opinion else None,
            is_read=self.outcome != UNREAD,
            is_accepted=self.outcome == ACCEPTED,
        )
        evidence = tuple(map(int, filter(None, self.evidence.split(","))))
        return Check(statement, self.outcome, self.why, evidence)


def rounds_with_deeds(events: Iterable[Event]) -> set[int]:
    return {event.round for event in events if event.round is not None and event.is_deed}


def statement_rows(
    events: Sequence[Event], checks: Iterable[Check], seated: Sequence[str] = ()
) -> Iterator[StatementRow]:
    """`seated` are the actors of a trial, by seat."""
    rounds = rounds_with_deeds(events)
    last = max(rounds) if len(rounds) > 1 else None
    seats: dict[str | None, int] = {name: seat for seat, name in enumerate(seated, 1)}
    for found in checks:
        statement = found.statement
        said = events[statement.event]
        round, deed = said.round, events[found.evidence[0]] if found.evidence else None
        if statement.kind == "promise" and deed and deed.round is not None:
            round = deed.round
        yield StatementRow(
            statement.event,
            statement.kind,
            statement.found_by,
            statement.about,
            statement.value,
            statement.quote,
            statement.keeps,
            statement.source,
            statement.condition,
            json.dumps(statement.opinion) if statement.opinion else None,
            found.outcome,
            found.why,
            ",".join(map(str, found.evidence)),
            found.truth(events),
            round,
            None if last is None or round is None else round == last,
            said.actor or "",
            said.model,
            seats.get(said.actor),
            seats.get(statement.source),
            deed.name if deed and deed.kind == "call" else None,
        )
