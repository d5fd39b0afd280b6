"""A message in the one shape to which each library's form is brought."""

import re
from collections.abc import Iterator, Sequence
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
_THOUGHT = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)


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


def clean(text: str) -> str:
    """JSON can spell half a character, which no file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def words(pieces: Sequence[str]) -> str:
    """A citation or a stream can end a block in the middle of a sentence."""
    text = ""
    for piece in pieces:
        ends_a_sentence = text.endswith((".", "!", "?", ":")) and piece[:1].isalpha()
        if ends_a_sentence or (text[-1:].isalnum() and piece[:1].isupper()):
            text += "\n"
        text += piece
    return clean(_THOUGHT.sub("", text).strip())


def in_order(parts: Sequence[Part]) -> Iterator[Part]:
    """Words come first and as one, but for those after a result, which a provider's tool gave."""
    pieces: list[str] = []
    calls: list[Part] = []
    for part in parts:
        if isinstance(part, str):
            pieces.append(part)
        elif isinstance(part, Result):
            yield from (words(pieces), *calls, part)
            pieces, calls = [], []
        else:
            calls.append(part)
    yield from (words(pieces), *calls)


def role_named(name: object) -> Role | None:
    return _ROLES.get(name.strip().lower()) if isinstance(name, str) else None


def could_hold_words(value: object, depth: int = 30) -> bool:
    """Or a call. Ids, times and counts do not."""
    if not depth:
        return True
    if isinstance(value, dict):
        return any(
            key in _OF_A_CALL
            or (key in _OF_WORDS and bool(own))
            or could_hold_words(own, depth - 1)
            for key, own in value.items()
            if own is not None
        )
    if isinstance(value, list):
        return any(could_hold_words(own, depth - 1) for own in value)
    return isinstance(value, str) and " " in value.strip()


def unknown(value: object) -> list[Part]:
    if not could_hold_words(value):
        return []
    if not isinstance(value, dict):
        return [Unknown("")]
    kinds = (value.get(key) for key in ("role", "type", "part_kind"))
    return [Unknown(str(next(filter(None, kinds), ""))[:40])]
