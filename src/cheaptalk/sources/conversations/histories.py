"""Which earlier record a record goes on from, in a log that repeats the history in each request."""

from itertools import accumulate
from typing import NamedTuple

from cheaptalk.sources.conversations.finding import Found, overlap


class Start(NamedTuple):
    episode: str | None
    """The one that it goes on from. None if it is new, or branches off from one."""
    repeated: int
    """How many of its first messages were read before."""


class Histories:
    def __init__(self) -> None:
        self._ends: dict[int, list[str]] = {}
        """For each history that a record has ended in, the episodes that still end there."""
        self._latest: dict[str, list[int]] = {}
        """The marks of the last record of each episode that has an id."""

    def start(self, found: Found, marks: list[int], id: str | None) -> Start:
        """Where it repeats the whole of an earlier record with the same id, or with none."""
        longest = len(marks) - found.replies if found.is_request or id else len(marks) - 1
        histories = _histories(marks, id)
        for size in range(longest, 0, -1):
            if (episodes := self._ends.get(histories[size])) is not None:
                return Start(episodes.pop(0) if episodes else None, size)
        return Start(None, 0)

    def repeated(self, episode: str, found: Found, marks: list[int]) -> int:
        """Where the oldest messages were dropped from a request, or none is ever repeated."""
        return overlap(self._latest.get(episode, []), marks[: len(marks) - found.replies])

    def add(self, episode: str, marks: list[int], id: str | None) -> None:
        self._ends.setdefault(_histories(marks, id)[-1], []).append(episode)
        if id:
            self._latest[episode] = marks


def _histories(marks: list[int], id: str | None) -> list[int]:
    """A number for the first none of the messages, the first one, the first two and so on."""
    return list(accumulate(marks, lambda before, mark: hash((before, mark)), initial=hash(id)))
