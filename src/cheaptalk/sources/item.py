"""What every source of logs gives: events that happened at once, yet to be put in order."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from cheaptalk.events import Event
from cheaptalk.statements.statement import Statement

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


def packed(item: Item) -> bytes:
    """As JSON, in which an item and each of its events is a list."""
    try:
        return msgspec.json.encode(item)
    except UnicodeEncodeError:  # A log's JSON can spell half a character, which no file can hold.
        return json.dumps(item, ensure_ascii=False).encode(errors="replace")
