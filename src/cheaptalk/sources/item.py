"""What every source of logs gives: events that happened at once, yet to be put in order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.statement import Opinion, Statement

UNKNOWN = -1
"""An event's number and moment, until its episode is put in order."""


class Item(NamedTuple):
    episode: str
    events: Sequence[Event]
    time: int = 0
    id: str | None = None
    """What the log calls its last event, if another may refer to that."""
    answers: str | None = None
    """Of a tool's result: the id of its call."""
    statements: Sequence[Statement] = ()
    """Those that its first event is known to make. A deed in an opinion goes by its id."""

    def packed(self) -> tuple[Any, ...]:
        """Without its episode, as plain tuples."""
        statements = [
            tuple(tuple(part) if isinstance(part, Opinion) else part for part in statement)
            for statement in self.statements
        ]
        return list(map(tuple, self.events)), self.time, self.id, self.answers, statements
