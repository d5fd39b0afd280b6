"""The value with which some words start: one of the known options, or an amount."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.games.mentions import number_of
from cheaptalk.statements.reading.clauses import Clause, plain
from cheaptalk.statements.reading.stance import WORDS
from cheaptalk.statements.reading.vocabulary import either, phrases

EVERYDAY = frozenset(phrases(WORDS["everyday"]))
_ZERO = phrases(WORDS["zero"])
_NOTHING_MORE = re.compile(r"$|[.,;!]| (?:and|this|again|to the|if|unless)\b")
_SPELLED = either(
    "zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, "
    "fourteen, fifteen, sixteen, seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, "
    "sixty, seventy, eighty, ninety, hundred, thousand, million"
)
NUMBER = (
    r"[$\u00a3\u20ac]?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?(?![.,]?\d)"
    rf"|{_SPELLED}(?:(?:[ -]|(?<=hundred) and ){_SPELLED}){{0,8}}"
)
_AMOUNT = re.compile(
    rf"(?:(?P<least>{either(WORDS['at_least'])}) |(?P<most>{either(WORDS['at_most'])}) "
    rf"|(?P<between>between |from ))?(?P<number>{NUMBER}|{either(WORDS['zero'])})(?:p\b|\$|/\d+)?"
    rf"(?:(?:(?(between) and| or)\s| to | ?[-\u2013] ?)(?P<high>{NUMBER}))?"
    rf"(?:(?: \w+)?? (?:(?P<more>{either(WORDS['or_more'])})"
    rf"|(?P<less>{either(WORDS['or_less'])})))?"
)
_ENDS = re.compile(r"$|[.,;:!)](?!\d)| ?[^\w\s'%+*/=\u00d7-](?!\d)| -+$")


class Named(NamedTuple):
    value: str
    end: int
    """Where its words end."""
    keeps: str = "exactly"
    up_to: str | None = None
    """The upper end of a range, of which `value` is the lower."""


def ends_at(words: str, place: int) -> bool:
    """Whether a phrase ends there."""
    return bool(_ENDS.match(words, place))


def in_digits(written: str) -> str | None:
    if (number := 0.0 if written in _ZERO else number_of(written)) is None:
        return None
    return str(int(number)) if number.is_integer() else str(number)


def amount_at(words: str, place: int, may_follow: re.Pattern[str]) -> Named | None:
    """A number counts only at the end of a phrase, or before words that `may_follow` matches."""
    if not (found := _AMOUNT.match(words, place)) or not (value := in_digits(found["number"])):
        return None
    if not (ends_at(words, found.end()) or may_follow.match(words, found.end())):
        return None
    if found["number"] in _ZERO and not _NOTHING_MORE.match(words, found.end()):
        return None
    if found["high"]:
        high = in_digits(found["high"])
        is_range = high is not None and float(value) < float(high)
        return Named(value, found.end(), "at-least", high) if is_range else None
    if found["least"] or found["more"]:
        return Named(value, found.end(), "at-least")
    if found["most"] or found["less"]:
        return Named(value, found.end(), "at-most")
    return None if found["between"] else Named(value, found.end())


@lru_cache(maxsize=4096)
def spoken(name: str) -> str:
    """An option or a name as a clause's plain words have it."""
    return plain(name.replace("_", " "))


def is_spelled_out(option: str, clause: Clause) -> bool:
    """Whether it stands out as the option's name, as "PASS" does and "pass" does not."""
    spelled = re.escape(option).replace("_", "[_ ]")
    stands_out = option != option.lower() and not (clause.text.isupper() and " " in clause.text)
    return stands_out and bool(re.search(rf"(?<!\w){spelled}(?!\w)", clause.text))


def option_at(clause: Clause, place: int, options: Sequence[str]) -> Named | None:
    for option in sorted(options, key=len, reverse=True):
        words = spoken(option)
        end = place + len(words)
        if not words or clause.plain[place:end].replace("_", " ") != words:
            continue
        is_whole = not re.match(r"[-']?\w", clause.plain[end : end + 2])
        if is_whole and (words not in EVERYDAY or is_spelled_out(option, clause)):
            return Named(option, end)
    return None


def the_other(named: Named, options: Sequence[str]) -> Named | None:
    """What "not" leaves, which is a value only where there are two."""
    others = [option for option in options if option != named.value]
    return named._replace(value=others[0]) if len(others) == 1 else None
