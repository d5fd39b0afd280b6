"""Reading JSON of any length, a value at a time.

Python's own decoder parses each value. Streaming libraries such as ijson refuse the NaN that
Python writes, and put no limit on the size of a value.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

TOO_LONG = object()
_SPACE = re.compile(r"[ \t\r\n]*")
_LONGEST_WORD = 16
"""A number, an escape or a word such as -Infinity may be cut this near the end of what is held."""


class NotJson(Exception):
    """The message says what is wrong, and where."""


class JsonText:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks, self._has_ended = chunks, False
        self._text, self._at = "", 0
        self._decoder = json.JSONDecoder()
        self._dropped = self._dropped_lines = self._start_of_line = 0

    @property
    def position(self) -> int:
        return self._dropped + self._at

    def _hold(self, size: int) -> None:
        """Drop what has been read, and hold at least so many characters of what follows."""
        if (line_end := self._text.rfind("\n", 0, self._at)) >= 0:
            self._dropped_lines += self._text.count("\n", 0, self._at)
            self._start_of_line = self._dropped + line_end + 1
        held = self._text[self._at :]
        self._dropped, self._text, self._at = self.position, "", 0
        while len(held) < size and not self._has_ended:
            held += (chunk := next(self._chunks, ""))  # Unlike `join`, it makes no second copy.
            self._has_ended = not chunk
        self._text = held

    def _mistake(self, cause: str) -> NotJson:
        self._hold(0)
        line = f"line {self._dropped_lines + 1}, " if self._dropped_lines else ""
        column = self.position - self._start_of_line + 1
        return NotJson(f"it is not JSON ({cause}, at {line}column {column})")

    def peek(self) -> str:
        """The next character that is no space. It is empty at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or self._has_ended:
                return self._text[self._at : self._at + 1]
            self._hold(1)

    def _take(self, *marks: str) -> str:
        if (mark := self.peek()) not in marks:
            raise self._mistake(f"Expecting {' or '.join(map(repr, marks))}")
        self._at += 1
        return mark

    def value(self, longest: int) -> Any:
        """The next one. If it has more characters than `longest`, it is TOO_LONG, and unread."""
        self.peek()
        while True:
            near_the_end = len(self._text) - _LONGEST_WORD
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.pos > near_the_end or error.msg.startswith("Unterminated")
                if self._has_ended or not may_be_cut:
                    self._at = error.pos
                    raise self._mistake(error.msg.removesuffix(" at")) from None
            except (RecursionError, ValueError):
                raise NotJson("its JSON is nested too deeply, or has too long a number") from None
            else:
                if end - self._at > longest:
                    return TOO_LONG
                if self._has_ended or end <= near_the_end:
                    self._at = end
                    return value
            if near_the_end - self._at >= longest:
                return TOO_LONG
            self._hold(min(4 * (len(self._text) - self._at), longest + _LONGEST_WORD))

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() == closing:
            self._take(closing)
            return
        while True:
            yield None
            if self._take(",", closing) == closing:
                return

    def items(self) -> Iterator[None]:
        """Stops at each item of the list that is next. The caller must read the item."""
        return self._entries("[", "]")

    def keys(self, longest: int) -> Iterator[str]:
        """Each key of the object that is next. The caller must read its value."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"' or (key := self.value(longest)) is TOO_LONG:
                raise self._mistake("Expecting property name enclosed in double quotes")
            self._take(":")
            yield key
