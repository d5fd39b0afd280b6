"""What every kind of reading provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from cheaptalk.calls.jobs import Job
from cheaptalk.errors import InputError
from cheaptalk.play.draws import fraction
from cheaptalk.store.writer import Writer

TurnPlace = tuple[str, int, int, int]
"""A turn's condition, trial, round and seat."""


class Task(ABC):
    unit: str
    total: int

    def __init__(self, store: Writer, judge: str) -> None:
        self.store = store
        self.judge = judge

    @abstractmethod
    def left(self) -> Iterator[Job]:
        """What this judge has yet to read."""


def sampled(turns: list[TurnPlace], sample: int | None, if_none: str) -> list[TurnPlace]:
    """A sample is uniform, and a larger one includes every smaller one."""
    if not turns:
        raise InputError(if_none)
    if sample is None:
        return turns
    return sorted(turns, key=lambda place: fraction("judge", *place))[:sample]
