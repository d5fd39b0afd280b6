"""In a file of single messages with no id that we know: the keys that could be one."""

import re
from collections import defaultdict
from functools import lru_cache

from cheaptalk.errors import InputError
from cheaptalk.messages.message import Call, Message, Result
from cheaptalk.sources.conversations.finding import opened
from cheaptalk.sources.keys import Keys, leaves
from cheaptalk.store.rows import Json

_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+")
_OF_ONE_MESSAGE = frozenset(
    (
        *("role", "type", "content", "text", "message", "status", "error", "model"),
        *("turn", "round", "step", "time", "timestamp", "datetime", "ts", "date", "at", "created"),
        *("tokens", "ms", "latency", "duration", "cost", "length"),
    )
)
"""Words in the name of a key that changes within a conversation."""


@lru_cache(maxsize=1024)
def _may_be_an_id(key: str) -> bool:
    return _OF_ONE_MESSAGE.isdisjoint(map(str.lower, _WORD.findall(key.rpartition(".")[2])))


class UnknownIds:
    """Such a key has one value for messages of different roles, and changes within an episode."""

    def __init__(self) -> None:
        self._roles: defaultdict[str, dict[object, str]] = defaultdict(dict)
        """For each key that is not yet shared, the role that each of its values came with."""
        self._latest: dict[str, tuple[str, object]] = {}
        self._shared: set[str] = set()
        self._repeated: set[str] = set()
        self._changed: dict[str, object] = {}
        self._speaking: set[str] = set()

    def note(self, episode: str, record: Json, message: Message) -> None:
        steps = (part for part in message.parts if isinstance(part, Call | Result))
        of_calls = [id_or_tool for step in steps for id_or_tool in step[:2]]
        self._speaking.add(message.role)
        for key, value in leaves(record | {"metadata": opened(record.get("metadata"))}, depth=3):
            if type(value) not in (str, int, float) or not _may_be_an_id(key) or value in of_calls:
                continue
            if (latest := self._latest.get(key)) and latest[0] == episode and latest[1] != value:
                self._changed.setdefault(key, value)
            self._latest[key] = episode, value
            if key not in self._shared:
                if value in self._roles[key]:
                    self._repeated.add(key)
                if self._roles[key].setdefault(value, message.role) != message.role:
                    self._shared.add(key)

    def refuse_any(self, file: str) -> None:
        common = self._shared if len(self._speaking) > 1 else self._repeated
        if found := {key: value for key, value in self._changed.items() if key in common}:
            keys = Keys()
            keys.note(found)
            raise InputError(
                f"{file}: its messages may be of several conversations. Name the key that tells "
                f"them apart, as in --map episode={next(iter(found))}, or give --map episode=@file "
                f"if the file is one conversation. These keys could be an id:\n{keys.listing()}"
            )
