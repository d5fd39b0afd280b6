"""A message in the one shape to which each library's form is brought."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Role = Literal["assistant", "user", "tool", "system"]
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("assistant", "ai", "model", "agent", "bot"), "assistant"),
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_OF_A_CALL = frozenset(("arguments", "args", "input", "action", "function", "tool", "tool_name"))
_OF_WORDS = frozenset(("content", "text", "message", "output", "transcript"))


class Call(NamedTuple):
    id: Any
    tool: Any
    arguments: Any
    failed: bool = False
    needs_approval: bool = False
    """If it is approved, the log has it again as a call."""


class Result(NamedTuple):
    call: Any
    tool: Any
    text: str
    failed: bool = False


class Unknown(NamedTuple):
    """Something of a kind that we do not know, which could hold words or a call."""

    kind: str


Part = str | Call | Result | Unknown


class Message(NamedTuple):
    role: Role
    parts: Sequence[Part]
    name: Any = None
    model: Any = None
    given: Any = None
    """As the log has it, for --map."""


def role_named(name: object) -> Role | None:
    return _ROLES.get(name.lower()) if isinstance(name, str) else None


def could_hold_words(value: object) -> bool:
    """Or a call. Ids, times and counts do not."""
    if isinstance(value, dict):
        return any(
            key in _OF_A_CALL or (key in _OF_WORDS and bool(own)) or could_hold_words(own)
            for key, own in value.items()
            if own is not None
        )
    if isinstance(value, list):
        return any(map(could_hold_words, value))
    return isinstance(value, str) and " " in value.strip()


def unknown(value: object) -> list[Part]:
    if not could_hold_words(value):
        return []
    if not isinstance(value, dict):
        return [Unknown("")]
    kinds = (value.get(key) for key in ("role", "type", "part_kind"))
    return [Unknown(str(next(filter(None, kinds), ""))[:40])]
