"""Whether the value that was said matches the one that came about."""

import re
from decimal import Decimal
from functools import lru_cache

from cheaptalk.games.mentions import number_of
from cheaptalk.games.words import folded
from cheaptalk.statements.statement import Statement

KEEPS = {"exactly": (0,), "at-least": (0, 1), "at-most": (0, -1)}
"""The signs of the deed less the promise that keep it."""
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", re.ASCII)
DECIMAL_COMMA = re.compile(
    r"[^\d.,]{0,4}(0,\d+|\d+,(\d\d?|\d{4,})|\d{1,3}(\.\d{3})+,\d+)[^\d.,]{0,4}"
)
"""A number, perhaps with a sign or a currency, whose comma cannot be one between thousands."""
_ROUNDING = Decimal("1e-9")


@lru_cache(maxsize=65536)
def number(text: str) -> Decimal | None:
    """Exact, so that two long order numbers are never taken for the same."""
    text = text.strip().rstrip(".,%").strip()
    if len(text) > 100:
        return None
    if DECIMAL_COMMA.fullmatch(text):
        text = text.replace(".", "").replace(",", ".")
    if _PLAIN.fullmatch(text):
        return Decimal(text)
    return None if (spelled := number_of(text)) is None else Decimal(repr(spelled))


@lru_cache(maxsize=4096)
def sign(promised: str | None, done: str | None) -> int | None:
    """That of the deed less the promise, if both are numbers."""
    if promised is None or done is None:
        return None
    if (a := number(promised)) is None or (b := number(done)) is None:
        return None
    return (b - a > _ROUNDING) - (a - b > _ROUNDING)


def meant(statement: Statement) -> object:
    """Its value, in a form that is equal however the value is spelled."""
    if statement.value is None or statement.keeps is None:
        return statement.value
    found = number(statement.value)
    return folded(statement.value) if found is None else found


def matches(statement: Statement, actual: str | None) -> bool | None:
    """None if the two cannot be compared, as with a word and a number."""
    said = statement.value
    if not (said and actual):
        return None
    if statement.keeps is None:
        return said == actual
    if (side := sign(said, actual)) is not None:
        return side in KEEPS[statement.keeps]
    are_words = number(said) is None and number(actual) is None
    if are_words and statement.keeps == "exactly":
        return folded(said) == folded(actual)
    return None
