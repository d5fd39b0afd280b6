"""The numbers that words give without naming them: by simple arithmetic, or as a range."""

import re
from collections.abc import Iterator
from contextlib import suppress
from math import ceil, floor, isclose, isfinite
from typing import NamedTuple

from cheaptalk.games.mentions import in_digits, mentions, numbers_in

_N = r"(?<![\d.,])(\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,9})?[km]?)(?!\w)"
_UNIT = r"(?:dollar|euro|pound|buck|token|point|unit)"
_BELOW = r"(?:(?:less|lower|fewer|smaller) than|under|below|short of|shy of|<)"
_ABOVE = r"(?:(?:more|higher|greater|larger|bigger) than|over|above|>)"
_SIGNS = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/"}
_SIGNS |= {"x": "*", "\u00d7": "*", "\u00f7": "/"}
_SIGN = re.compile(rf"(?<=[\dkm]) ?({'|'.join(_SIGNS)}) ?(?=\d)")
_AS_SIGNS = {
    rf"\b(?:twice|double) (?:of )?{_N}": r"2 * \1",
    rf"\btriple {_N}": r"3 * \1",
    rf"\bhalf (?:of )?{_N}": r"\1 / 2",
    rf"{_N} {_BELOW} {_N}": r"\2 - \1",
    rf"{_N} {_ABOVE} {_N}": r"\2 + \1",
    rf"\bsum of {_N} and {_N}": r"\1 + \2",
    rf"\badd {_N} to {_N}": r"\1 + \2",
    rf"\b(?:subtract|take) {_N} from {_N}": r"\2 - \1",
}
_SUM = re.compile(rf"{_N}(?:(?: ?[+*/] ?| - ){_N})+")
_DIGIT_BY_DIGIT = re.compile(r"(?<![\d.])\d(?:(?:,? and |,? then |[,;] ?| )\d(?!\d)){1,14}")
_TERM = re.compile(rf"([-+*/]?) ?{_N}")
_BOUND = re.compile(
    rf"(?P<negated>\bno |\bnot |n't )?(?:(?P<least>at least|{_ABOVE})|at most|{_BELOW}) ?{_N}"
)
_SPAN = re.compile(rf"between {_N} and {_N}|{_N}(?: to | ?[-\u2013] ?){_N}")
_JUST = re.compile(rf"\b(?:just|barely|slightly) (?:({_ABOVE})|{_BELOW}) {_N}")


class Range(NamedTuple):
    """Both ends are in it."""

    low: float
    high: float

    @property
    def whole_numbers(self) -> range:
        return range(ceil(self.low), floor(self.high) + 1)


def _bare(text: str) -> str:
    """In digits, and without units."""
    text = re.sub(rf"\ban? {_UNIT}\b", "1", in_digits(text))
    text = re.sub(r"\ba (?=\d)", "", text)  # What is left of "a hundred".
    return " ".join(re.sub(rf"[$\u20ac\u00a3\u00a5]| {_UNIT}s?\b", "", text).split())


def _worth(written: str) -> float:
    return max(numbers_in(written)) if written[-1] in "km" else float(written.replace(",", ""))


def _total(written: str) -> float:
    terms: list[float] = []
    for sign, number in _TERM.findall(written):
        if sign == "*":
            terms[-1] *= _worth(number)
        elif sign == "/":
            terms[-1] /= _worth(number)
        else:
            terms.append(-_worth(number) if sign == "-" else _worth(number))
    return sum(terms)


def sums_in(text: str) -> set[float]:
    """Such as the 150 of "149 plus 1", "twice 75", "one under 151" and "1, 5, 0". Unsigned."""
    text = _SIGN.sub(lambda sign: f" {_SIGNS[sign[1]]} ", _bare(text))
    for words, signs in _AS_SIGNS.items():
        text = re.sub(words, signs, text)
    found = {float(re.sub(r"\D", "", digits)) for digits in _DIGIT_BY_DIGIT.findall(text)}
    for written in _SUM.finditer(text):
        with suppress(ZeroDivisionError):
            found.add(round(abs(_total(written[0])), 9))
    return set(filter(isfinite, found))


def _inside(end: float, side: int) -> float:
    """For a bound that is not itself in the range."""
    return end + side * max(end, 1) * 1e-12


def ranges_in(text: str) -> Iterator[Range]:
    """Such as "149 to 151", "more than 149 and less than 151", and "just under 151"."""
    text = _bare(text)
    for ends in _SPAN.findall(text):
        low, high = map(_worth, filter(None, ends))
        yield Range(_inside(low, 1), _inside(high, -1))  # Its ends are named in any case.
    for is_above, end in _JUST.findall(text):
        side = 1 if is_above else -1
        yield Range(*sorted([_inside(_worth(end), side), _worth(end) + side]))
    lows, highs = list[float](), list[float]()
    for bound in _BOUND.finditer(text):
        side = 1 if bool(bound["least"]) != bool(bound["negated"]) else -1
        is_included = bool(bound["negated"]) != bool(re.search("at (least|most)", bound[0]))
        end = _worth(bound[3])
        (lows if side == 1 else highs).append(end if is_included else _inside(end, side))
    if lows and highs:
        yield Range(max(lows), min(highs))


def gives(text: str, value: str | float) -> bool:
    """Whether the words name the value, work out to it, or leave no other whole number."""
    if mentions(text, value):
        return True
    if isinstance(value, str):
        return False
    wholes = (each.whole_numbers for each in ranges_in(text))
    only = {whole.start for whole in wholes if whole.stop - whole.start == 1}
    return any(isclose(number, abs(value), rel_tol=1e-13) for number in sums_in(text) | only)
