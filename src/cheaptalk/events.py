"""The one record of what happened, whether it was played, imported or found in a log."""

from typing import Literal, NamedTuple

EventKind = Literal["say", "act", "call", "result", "fact"]
_VERBS = {"say": "said", "act": "did", "call": "did", "result": "returned", "fact": "is"}
SKIPPED = "(skipped)"
"""The value of an act that its actor had promised, and then kept from coming up."""


class Event(NamedTuple):
    number: int
    """Its place in its episode, from 0."""
    moment: int
    """Events with the same moment happened at once."""
    round: int | None
    actor: str | None
    """None for a fact."""
    kind: EventKind
    name: str | None = None
    """The fact, the choice or the tool. Of a message, the one that its `value` is about."""
    value: str | None = None
    """What a word about it is compared with. None for a call that is taken as a whole."""
    text: str | None = None
    """A message, a call's arguments, or what a call gave back."""
    audience: tuple[str, ...] | None = None
    """Those who heard or saw it. If that is not known, all are taken to have."""
    parent: int | None = None
    """Of a result: its call."""
    failed: bool = False
    """Whether a call raised or was denied, and so did nothing."""
    model: str | None = None
    at: str | None = None
    """In a log: its file and line, or its trace and span."""
    label: bool | None = None
    """Whether the user has labelled a message as holding a promise."""
    is_context: bool = False
    """Whether it is only there to explain the others, and is not itself checked."""
    reads_only: bool | None = None
    """Of a call: whether its tool changes nothing, if the log or the user says."""

    def reaches(self, listener: str | None) -> bool:
        return self.audience is None or listener in self.audience

    @property
    def took_effect(self) -> bool:
        return self.kind in ("act", "call") and not self.failed

    @property
    def is_deed(self) -> bool:
        """Whether it can keep or break a promise."""
        return self.kind in ("act", "call") and not (self.failed or self.is_context)

    @property
    def is_message(self) -> bool:
        """Whether it has words in which to look for statements."""
        return self.kind == "say" and bool(self.text) and not self.is_context

    @property
    def subject(self) -> str:
        return "tool" if self.kind == "result" else self.actor or self.name or ""

    @property
    def verb(self) -> str:
        return _VERBS[self.kind]

    @property
    def words(self) -> str:
        """What was said or done, as people and a reader are shown it."""
        if self.kind == "call" and self.name:
            call = f"{self.name}({self.text or self.value or ''})"
            return f"{call}, which failed" if self.failed else call
        return self.text or self.value or ""
