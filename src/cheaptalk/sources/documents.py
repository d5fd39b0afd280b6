"""The records of JSON that spans its file. One that is too long to hold comes in parts."""

import marshal
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from typing import Any

from cheaptalk.sources.json_text import TOO_LONG, JsonText
from cheaptalk.store.rows import Json
from cheaptalk.store.spool import Spool

_DEEPEST = 6
"""An export of OTLP has its spans this deep, in three lists that are each in an object."""
Parts = Iterator[tuple[Any, Any]]
"""Each is a long value with only one item left in its long list, and then that item."""


class Part(Json):
    """A long object, with all its keys, but with only one item of its long list."""

    item: Any


class TooLong(Exception):
    """A value cannot be held, and has no one list that it could be parted at."""


class Document:
    def __init__(self, chunks: Iterator[str], longest: int) -> None:
        """No value of more characters than `longest` is held."""
        self._text, self._longest = JsonText(chunks), longest
        self.place = "item 1"
        """Of the record that is being read."""

    def _of_list(self, depth: int) -> Parts:
        for _ in self._text.items():
            if (item := self._text.value(self._longest)) is not TOO_LONG:
                yield [item], item
            else:
                yield from (([part], inner) for part, inner in self._parts(depth))

    def _of_object(self, depth: int) -> Parts:
        """The parts wait in a temporary file, for the keys that come after the long one.

        Only the first part has the other lists, so that no record in those is read twice.
        """
        others: Json = {}
        long_key, room = None, self._longest
        with closing(Spool()) as waiting:
            start = self._text.position
            for key in self._text.keys(self._longest):
                if (value := self._text.value(room)) is not TOO_LONG:
                    others[key] = value
                    room -= self._text.position - start
                elif long_key is None:
                    long_key, others[key] = key, None
                    waiting.add((key, part) for part in self._parts(depth))
                else:
                    raise TooLong
                start = self._text.position
            if not waiting:
                raise TooLong
            without_lists: Json = {
                key: [] if type(own) is list else own for key, own in others.items()
            }
            for _, key, parts in waiting:
                for part, item in map(marshal.loads, parts):
                    yield others | {key: part}, item
                    others = without_lists

    def _parts(self, depth: int) -> Parts:
        start = self._text.peek()
        if depth >= _DEEPEST or start not in ("[", "{"):
            raise TooLong
        return self._of_list(depth + 1) if start == "[" else self._of_object(depth + 1)

    def _records(self, number: int) -> Iterator[Any]:
        self.place = f"item {number}"
        if (record := self._text.value(self._longest)) is not TOO_LONG:
            yield record
            return
        if self._text.peek() != "{":
            raise TooLong
        for piece, (own, item) in enumerate(self._parts(0), 1):
            self.place, part = f"item {number}, part {piece}", Part(own)
            part.item = item
            yield part

    def __iter__(self) -> Iterator[Any]:
        """The items of a list, or else each value, of which there may be several in a row."""
        numbers = count(1)
        while start := self._text.peek():
            if start == "[":
                for _ in self._text.items():
                    yield from self._records(next(numbers))
            else:
                yield from self._records(next(numbers))
