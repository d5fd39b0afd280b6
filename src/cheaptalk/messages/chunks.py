"""Putting together the chunks of a streamed answer, which may end in the middle of a word."""

from collections.abc import Iterable
from typing import Any

_LABELS = ("role", "type", "event", "kind", "object", "model", "name", "id")
"""Keys that say what a chunk is. So do those that end in `_id`."""
_OF_A_CALL = ("tool_calls", "tool_call_id", "function_call", "call_id", "arguments")


class _Apart(Exception):
    """The two chunks are not parts of one message."""


def _text(first: str, second: str) -> str:
    """An agent may also yield whole messages, and the last word of one must stay a word."""
    ends_a_sentence = first.endswith((".", "!", "?"))
    ends_a_word = first[-1:].islower() or first[-1:].isdigit()
    if second[:1].isupper() and (ends_a_sentence or (ends_a_word and " " in second)):
        return f"{first}\n{second}"
    return first + second


def _fields(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    if any(chunk.get(key) for chunk in (first, second) for key in _OF_A_CALL):
        raise _Apart
    if first.get("role") not in (None, "assistant"):
        raise _Apart
    both = first | second
    for key in first.keys() & second.keys():
        if key not in _LABELS and not key.endswith("_id"):
            both[key] = _joined(first[key], second[key])
        elif first[key] != second[key] and None not in (first[key], second[key]):
            raise _Apart
        else:
            both[key] = first[key] or second[key]
    return both


def _joined(first: Any, second: Any) -> Any:
    match first, second:
        case str(), str():
            return _text(first, second)
        case dict(), dict():
            return _fields(first, second)
        case [one], [other]:
            return [_joined(one, other)]
        case (_, None | []) | (int() | float(), int() | float()):
            return first
        case None | [], _:
            return second
    raise _Apart


def joined(chunks: Iterable[Any]) -> list[Any]:
    """Each run of like chunks becomes one, in which each field has its whole text."""
    whole: list[Any] = []
    for chunk in chunks:
        try:
            whole[-1:] = [_joined(whole[-1], chunk) if whole else chunk]
        except _Apart:
            whole.append(chunk)
    return whole
