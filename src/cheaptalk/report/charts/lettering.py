"""How much room a text takes, and its lines within a width. Nothing is ever cut out of it."""

import re
from collections.abc import Iterator

from rich.cells import cell_len

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# In ems, and at least what Helvetica and Computer Modern take.
_EMS = {
    **dict.fromkeys("il.,:;'![]|", 0.3),
    **dict.fromkeys(" fjrtI()-", 0.42),
    **dict.fromkeys("cesz", 0.52),
    **dict.fromkeys("ao0123456789", 0.56),
    **dict.fromkeys("mw%&#+<=>±\N{MINUS SIGN}", 0.89),
    **dict.fromkeys("MW@…—", 1.1),
}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _ems(letter: str) -> float:
    if letter in _EMS:
        return _EMS[letter]
    return 0.84 if letter.isupper() else (0, 0.6, 1.25)[cell_len(letter)]


def length(text: str, size: float) -> float:
    """In the unit of the font's `size`."""
    return size * sum(map(_ems, text))


def pieces(word: str, size: float, room: float) -> Iterator[str]:
    """A word whole if it fits; else in parts that end on punctuation or, failing that, letters."""
    if length(word, size) <= room:
        yield word
        return
    for part in re.split(r"(?<=[-/_:,=])(?=[^-])", word):
        yield from [part] if length(part, size) <= room else part


def wrap(text: str, size: float, room: float) -> list[str]:
    lines = [""]
    # A closing number stays with its word, as in "seat 3".
    for word in re.split(r" (?!\d+$)", " ".join(printable(text).split())):
        space = " "
        for piece in pieces(word, size, room):
            if lines[-1] and length(lines[-1] + space + piece, size) > room:
                lines.append("")
            lines[-1] += space + piece if lines[-1] else piece
            space = ""
    return lines


def part_of(title: str, number: int, parts: int) -> str:
    return f"{title} ({number} of {parts})" if parts > 1 else title
