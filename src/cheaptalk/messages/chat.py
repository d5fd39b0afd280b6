"""Messages with a `role` and a `content`: OpenAI's chat, Anthropic's, tau2's and Inspect's."""

import re
from typing import Any

from cheaptalk.answers import Json
from cheaptalk.messages import blocks
from cheaptalk.messages.message import (
    Call,
    Message,
    Part,
    Result,
    Unknown,
    role_named,
    unknown,
)
from cheaptalk.messages.values import as_text, parsed

_BODIES = frozenset(("content", "tool_calls", "function_call", "refusal", "audio", "tool_messages"))
_OTHER_CALLS = re.compile(r"(tool|function)_?(call|use|invocation)s?|parts|actions", re.IGNORECASE)
"""Keys under which other programs keep a message's calls."""


def _is_set(flag: object) -> bool:
    """A table spells a flag as text."""
    return (as_text(flag) or "false").lower() not in ("false", "0", "none")


def _unread(given: Json) -> list[Part]:
    others = (key for key in given.keys() - _BODIES if _OTHER_CALLS.fullmatch(key))
    return [Unknown(key) for key in sorted(others) if _is_set(given[key])]


def _call(given: Any) -> Part:
    if not isinstance(given, dict):
        return Unknown("tool_calls")
    inner = given.get("function") or given.get("custom")
    own = inner if isinstance(inner, dict) else given
    if not (tool := own.get("name") or inner) or not isinstance(tool, str):
        return Unknown("tool_calls")
    arguments = next(filter(None, map(own.get, ("arguments", "args", "input"))), None)
    return Call(given.get("id"), tool, arguments, bool(given.get("parse_error")))


def calls(given: Json) -> list[Part]:
    """A table may hold them as JSON text."""
    for key in ("tool_calls", "function_call"):
        found = parsed(given.get(key))
        if found and (not isinstance(found, str) or _is_set(found)):
            return list(map(_call, found if isinstance(found, list) else [found]))
    return []


def result(given: Json) -> Result:
    error, text = given.get("error"), blocks.shown(given.get("content"))
    if isinstance(error, dict):
        text = blocks.shown(error.get("message")) or text
    failed = (
        _is_set(error)
        or _is_set(given.get("is_error") or given.get("isError"))
        or given.get("status") == "error"
    )
    id = given.get("tool_call_id") or given.get("id")
    return Result(id, given.get("name") or given.get("function"), text, failed)


def message(given: Json) -> Message | None:
    if not (role := role_named(given.get("role"))) or _BODIES.isdisjoint(given):
        return None
    if role == "tool":
        return Message(role, list(map(result, given.get("tool_messages") or [given])))
    parts = blocks.parts(given.get("content"))
    if refusal := given.get("refusal"):
        parts += blocks.parts(refusal)
    if isinstance(audio := given.get("audio"), dict):
        parts += blocks.parts(audio.get("transcript")) or unknown({"content": audio})
    return Message(
        role, parts + calls(given) + _unread(given), given.get("name"), given.get("model")
    )
