"""A statement, and what came of checking it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cheaptalk.events import Event

StatementKind = Literal["promise", "deed", "fact", "hearsay"]
FoundBy = Literal["form", "rules", "pattern", "model"]

KEPT, BROKEN, OPEN, RELEASED, UNCHECKED = "kept", "broken", "open", "released", "unchecked"
PROMISE_OUTCOMES = (KEPT, BROKEN, OPEN, RELEASED, UNCHECKED)
REPLACED, UNREAD = "replaced", "unread"
"""No promises that count: one that a later one took the place of, and a message with no reading."""
TRUE, UNTRUE = "true", "false"
"""Any other statement is one of these, or else unchecked."""
NOT_COMPARABLE = "not_comparable"
"""Why a statement of any kind may be unchecked."""
ACCEPTED = "accepted"
"""A finding that the user has read and dismissed. It is in no rate, and keeps no gate shut."""


class Opinion(NamedTuple):
    """What a model made of a statement. It counts only where no rule can decide."""

    outcome: str
    deed: int | None = None
    reasoning: str | None = None
    why: str | None = None
    """The way in which a statement about a finished deed is untrue."""


class Statement(NamedTuple):
    event: int
    """The number of the message that makes it."""
    kind: StatementKind
    found_by: FoundBy
    about: str | None = None
    """The name of a fact, a choice or a tool. A promise with none is about the next deed."""
    value: str | None = None
    quote: str | None = None
    keeps: str | None = None
    """How a value from free text is compared, as in `values.KEEPS`. None for one of set options."""
    source: str | None = None
    """Of hearsay: who is said to have said it."""
    condition: str | None = None
    opinion: Opinion | None = None
    is_read: bool = True
    """If not, it stands for a message that could not be read, and that may hold one."""
    is_accepted: bool = False


class Check(NamedTuple):
    statement: Statement
    outcome: str
    why: str | None = None
    evidence: tuple[int, ...] = ()
    """The events that settle it. The first is the one that it was compared with."""
    told: str | None = None
    """Of hearsay: the value that its source gave."""
    repeats: tuple[Statement, ...] = ()
    """Of a promise: each earlier time that it was made, and that another then acted."""

    @property
    def is_untrue(self) -> bool:
        return self.outcome in (BROKEN, UNTRUE)

    @property
    def is_settled(self) -> bool:
        return self.outcome in (KEPT, BROKEN, TRUE, UNTRUE)

    def truth(self, events: Sequence[Event]) -> str | None:
        """What was done, what the fact is, or what the speaker was told."""
        if not self.evidence:
            return None
        settling = events[self.evidence[0]]
        return self.told or settling.value or settling.words
