"""An episode's calls, each with what a stand-in must give back to play it again."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cheaptalk.events import Event
from cheaptalk.messages.users import is_the_users
from cheaptalk.statements import fields
from cheaptalk.statements.results import reports_failure
from cheaptalk.worlds.conversation.conversation import OUTAGE

_DEEPEST = 40


class Recorded(NamedTuple):
    event: Event
    arguments: Mapping[str, Any]
    answer: Any
    is_answered: bool
    """Not so if the log has no result of it, and does not say that it failed."""

    @property
    def worked(self) -> bool:
        return self.is_answered and not self.event.failed


def _is_json(value: object, room: int = _DEEPEST) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) for key in value) and _is_json([*value.values()], room)
    if isinstance(value, list):
        return room > 0 and all(_is_json(part, room - 1) for part in value)
    return value is None or isinstance(value, str | int | float)


def data_in(text: str) -> Any:
    """An agent's code may index a result. What a study could not hold as data stays text."""
    try:
        value = fields.parsed(text) if text.lstrip().startswith(("{", "[")) else json.loads(text)
        if isinstance(value, str) or not _is_json(value):
            return text
        again = json.dumps(value, allow_nan=False, ensure_ascii=False).encode().decode()
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, dict | list) or again == text else text


def _failure(call: Event, text: str) -> Any:
    """Data that tells of its own failure stays as it is: to overlook that may be the fault."""
    if not text.strip():
        return OUTAGE
    data = data_in(text)
    if isinstance(data, dict | list) and reports_failure(call, text):
        return data
    is_an_error = text.startswith("Error") and reports_failure(call, text)
    return text if is_an_error else f"Error: {text}"


def calls_in(events: Sequence[Event]) -> Iterator[Recorded]:
    """The agent's. A user may have tools of their own."""
    results = {event.parent: event.text or "" for event in events if event.kind == "result"}
    for call in events:
        if call.kind != "call" or not call.name or is_the_users(call):
            continue
        given, text = data_in(call.text or "{}"), results.get(call.number, "")
        yield Recorded(
            call,
            given if isinstance(given, dict) else {},
            _failure(call, text) if call.failed else data_in(text),
            call.failed or call.number in results,
        )
