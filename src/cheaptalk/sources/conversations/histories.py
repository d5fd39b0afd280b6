"""Which earlier record a record goes on from, in a log that repeats the history in each request."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from cheaptalk.messages.message import Call, Message, Result, words
from cheaptalk.messages.values import parsed


class Start(NamedTuple):
    episode: str | None
    """The one that it goes on from. None if it is new, or branches off from one."""
    repeated: int
    """How many of its first messages were read before."""


def _mark(message: Message) -> int:
    if message.role == "system":
        return 0
    steps = [
        repr(("call", part.tool, parsed(part.arguments) or None))
        if isinstance(part, Call)
        else part.text
        for part in message.parts
        if isinstance(part, Call | Result)
    ]
    said = words([part for part in message.parts if isinstance(part, str)])
    return hash((message.role, "".join(said.split()), *steps))


def marks(messages: Sequence[Message]) -> list[int]:
    """A number for each, which is the same for a reply and for its copy in the next request."""
    return list(map(_mark, messages))


def overlap(earlier: list[int], later: list[int]) -> int:
    """How many of the last marks of `earlier` are the first of `later`."""
    sizes = range(min(len(earlier), len(later)), 0, -1)
    return next((size for size in sizes if earlier[-size:] == later[:size]), 0)


def histories(own: list[int], id: str | None) -> list[int]:
    """A number for none of the messages, for the first, for the first two and so on."""
    return list(accumulate(own, lambda before, mark: hash((before, mark)), initial=hash(id)))


def _is_only_words(message: Message) -> bool:
    return all(isinstance(part, str) for part in message.parts)


class Histories:
    def __init__(self) -> None:
        self._ends: dict[int, list[tuple[str, int]]] = {}
        """For each history in which a record has ended: its episode, and that record's number."""
        self._records = 0
        self._last_records: dict[str, int] = {}
        self._latest: dict[str, list[int]] = {}
        """The marks of the last record of each episode that has an id."""

    def start(self, own: list[int], id: str | None) -> Start:
        """Where these marks repeat the whole of an earlier record with the same id, or none."""
        known = histories(own, id)
        for size in range(len(own), 0, -1):
            if (ends := self._ends.get(known[size])) is not None:
                while ends:
                    episode, record = ends.pop()
                    if self._last_records[episode] == record:
                        return Start(episode, size)
                return Start(None, size)
        return Start(None, 0)

    def repeated(self, episode: str, own: list[int]) -> int:
        """For a request from which the oldest messages were dropped."""
        return overlap(self._latest.get(episode, []), own)

    def add(self, episode: str, messages: list[Message], own: list[int], id: str | None) -> None:
        """Once a turn is over, many programs leave its calls out of the history."""
        self._records += 1
        self._last_records[episode] = self._records
        ends = {histories(own, id)[-1]}
        if _is_only_words(messages[-1]):
            pairs = zip(own, messages, strict=True)
            ends.add(histories([mark for mark, each in pairs if _is_only_words(each)], id)[-1])
        for end in ends:
            self._ends.setdefault(end, []).append((episode, self._records))
        if id:
            self._latest[episode] = own
