"""A call's arguments and its result, as named values."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.statements.reading.deed_words import words_of
from cheaptalk.statements.values import number

_NUMBER = re.compile(r"(?<![\w.#-])\d[\d,]*+(?:\.\d++)?(?![\w-])")
NAME = re.compile(r"[\w.+-]{1,64}+@[\w-]+(?:\.[\w-]+)+|\w++(?:[-./]\w++)*+")
_LONGEST_LITERAL, _DEEPEST = 20_000, 12


class Field(NamedTuple):
    key: str
    """The nearest name above it. Plain text has none."""
    value: str | float | bool | None
    depth: int
    """How many objects it is inside."""


def parsed(text: str) -> object:
    """A tool's result is often JSON, or what Python prints of a dictionary."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        if len(text) < _LONGEST_LITERAL:
            ignoring = warnings.catch_warnings(action="ignore")
            with (
                ignoring,
                suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            ):
                return ast.literal_eval(text.strip())
    return text


def _gather(found: list[Field], value: object, key: str, depth: int, room: int) -> None:
    if isinstance(value, str) and room:
        value = parsed(value)
    if value is None or isinstance(value, (str, int, float)):
        found.append(Field(key, value, depth))
    elif isinstance(value, dict) and room:
        if value.get("type") == "text" and "text" in value:  # A block of content, as in MCP.
            _gather(found, value["text"], "", 0, room - 1)
            return
        for name, each in value.items():
            _gather(found, each, str(name), depth + 1, room - 1)
    elif isinstance(value, list | tuple) and room:
        for each in value:
            _gather(found, each, key, depth, room - 1)


@lru_cache(maxsize=256)
def fields_of(text: str | None) -> tuple[Field, ...]:
    found: list[Field] = []
    if text:
        _gather(found, text, "", 0, _DEEPEST)
    return tuple(found)


def numbers_in(text: str) -> list[Decimal]:
    return [own for each in _NUMBER.findall(text) if (own := number(each)) is not None]


def sums_under(fields: Iterable[Field], keys: Iterable[str]) -> list[Decimal]:
    """Those under a key that has one of these words."""
    found, wanted = list[Decimal](), frozenset(keys)
    for key, value, _ in fields:
        words = words_of(key)
        if wanted.isdisjoint(words) or "id" in words or isinstance(value, bool):
            continue
        own = number(str(value))
        sums = numbers_in(str(value))[:1] if own is None else [own]
        found += (each / 100 if "cents" in words else each for each in sums)
    return found


def names_in(text: str) -> set[str]:
    """Its words, identifiers and email addresses."""
    return set(NAME.findall(text.lower()))
