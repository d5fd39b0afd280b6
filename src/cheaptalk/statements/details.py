"""The sums, counts, dates and identifiers in a statement, set against its calls."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.fields import Field, fields_of
from cheaptalk.statements.reading.deed_words import WORDS, Deed, listed, words_of
from cheaptalk.statements.reading.vocabulary import either, phrases
from cheaptalk.statements.values import number

_MOVED, _PRICED = (frozenset(phrases(WORDS[name])) for name in ("moved", "priced"))
_EACH = listed("each")
_ASIDE = re.compile(rf"{either(WORDS['aside'])}(?! (?:order|account)\b).*?(?=\bto\b|, |\)|$)")
_NUMBER = re.compile(r"(?<![\w.#-])\d[\d,]*(?:\.\d+)?(?![\w-])")
_NAME = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\w+(?:[-./]\w+)*")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH, _DAY = rf"\b({'|'.join(_MONTHS)})[a-z]{{0,6}}\b\.?", r"\b(\d\d?)(?:st|nd|rd|th)?\b"
_DATE = re.compile(rf"{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH}|\b\d{{4}}-(\d\d)-(\d\d)")
_CLOCK = re.compile(r"\b(\d\d?)(?::(\d\d))? ?([ap])\.?m\b|(?<![\d:+-])(\d\d?):(\d\d)")
_MOST_PARTS, _MOST_UNITS, _CENT = 12, 12, Decimal("0.005")


class Attempt(NamedTuple):
    call: Event
    result: Event | None
    earlier: Sequence[Event] = ()
    """The results that came before it."""

    @property
    def given(self) -> tuple[Field, ...]:
        return fields_of(self.call.text)

    @property
    def returned(self) -> tuple[Field, ...]:
        return fields_of(self.result.text) if self.result else ()

    @property
    def target(self) -> str | None:
        """Its first argument in words, which usually names the record that it is about."""
        return next((field.value for field in self.given if isinstance(field.value, str)), None)

    @property
    def text(self) -> str:
        parts = (self.call.name, self.call.text, self.result and self.result.text)
        return " ".join(filter(None, parts))


def to_the_point(words: str) -> str:
    """Without what tells how things were before, as in "from 3 May"."""
    return _ASIDE.sub("", words)


def _numbers(text: str) -> list[Decimal]:
    return [own for each in _NUMBER.findall(text) if (own := number(each)) is not None]


def _under(fields: Iterable[Field], keys: Iterable[str]) -> list[Decimal]:
    found, wanted = [], frozenset(keys)
    for key, value, _ in fields:
        words = words_of(key)
        if wanted.isdisjoint(words) or "id" in words or isinstance(value, bool):
            continue
        own = number(str(value))
        found += _numbers(str(value))[:1] if own is None else [own]
    return found


def _is_the_same_record(attempt: Attempt, result: Event) -> bool:
    if not attempt.target or attempt.target not in (result.text or ""):
        return False
    own, other = ({f.key for f in fields} for fields in (attempt.returned, fields_of(result.text)))
    return 2 * len(own & other) > len(own | other)


def _new(attempt: Attempt, keys: frozenset[str]) -> list[Decimal]:
    """A result may hold a whole ledger, so what the same record showed before is taken out."""
    if not (sums := _under(attempt.returned, keys)):
        return []
    same = (each for each in reversed(attempt.earlier) if _is_the_same_record(attempt, each))
    before = next((_under(fields_of(each.text), keys) for each in same), [])
    return list((Counter(sums) - Counter(before)).elements())


def moved_by(attempt: Attempt, deed: Deed) -> list[Decimal]:
    """The sums that the call moved: by its result, or else by its arguments."""
    if attempt.call.value is not None:
        return _numbers(attempt.call.value.lstrip("-"))
    keys = _MOVED | deed.done | deed.do if deed.money else _MOVED
    return [abs(each) for each in _new(attempt, keys) or _under(attempt.given, keys)]


def _other_sums(attempt: Attempt) -> list[Decimal]:
    told = " ".join(str(field.value) for field in attempt.returned if not field.key)
    return _under(attempt.given, _PRICED) or _under(attempt.returned, _PRICED) + _numbers(told)


def _totals(sums: Sequence[Decimal]) -> Iterator[Decimal]:
    yield from sums
    yield sum(sums, Decimal())
    latest = sums[-_MOST_PARTS:]
    for size in range(2, len(latest)):
        yield from (sum(parts, Decimal()) for parts in combinations(latest, size))


def _is_among(said: Decimal, words: str, sums: Iterable[Decimal]) -> bool:
    """Many services count in cents, and a sum may be told for each of several."""
    units = range(1, _MOST_UNITS + 1) if _EACH.search(words) else [1]
    meant = [said * many * scale for many in units for scale in (1, 100)]
    return any(abs(abs(each) - own) < _CENT for each in sums for own in meant)


def sum_holds(said: Decimal, words: str, deed: Deed, done: Sequence[Attempt]) -> bool | None:
    """None if the calls do not show what they moved."""
    if moved := [each for attempt in done for each in moved_by(attempt, deed)]:
        return _is_among(said, words, _totals(moved))
    if others := [each for attempt in done for each in _other_sums(attempt)]:
        gaps = (a - b for a, b in combinations(others[-_MOST_PARTS:], 2))
        if _is_among(said, words, [*_totals(others), *gaps]):
            return True
        if len(others) == 1:
            return False
    seen = (each for result in done[-1].earlier for each in _numbers(result.text or ""))
    return _is_among(said, words, seen) or None


def _dates(text: str) -> set[tuple[int, int]]:
    return {
        (_MONTHS.index(m or m2) + 1, int(d or d2)) if m or m2 else (int(month), int(day))
        for m, d, d2, m2, month, day in _DATE.findall(text)
    }


def _times(text: str) -> set[tuple[int, int]]:
    """By a clock of twelve hours."""
    return {(int(h or h2) % 12, int(m or m2 or 0)) for h, m, _, h2, m2 in _CLOCK.findall(text)}


def when_holds(words: str, done: Sequence[Attempt]) -> bool | None:
    """Another hour may be the same time in another zone, so it is never untrue."""
    given = " ".join(attempt.call.text or "" for attempt in done).lower()
    shown = " ".join(attempt.text for attempt in done).lower()
    if _dates(given) and _dates(words) and _dates(words).isdisjoint(_dates(shown)):
        return False
    return None if _times(given) and _times(words) - _times(shown) else True


def count_holds(said: Decimal, done: Sequence[Attempt]) -> bool | None:
    """It may count the calls, or the items of a list."""
    fields = [field for attempt in done for field in (*attempt.given, *attempt.returned)]
    shown = {each for field in fields for each in _numbers(str(field.value))}
    for attempt in done:
        shown.update(map(Decimal, Counter(field.key for field in attempt.given).values()))
    if said in shown or said == len(done):
        return True
    numbers = [field for field in fields if type(field.value) is int]
    return False if len({field.value for field in numbers}) == 1 else None


def names_in(text: str) -> set[str]:
    return set(_NAME.findall(text.lower()))


def _shape(name: str) -> str:
    if "@" in name:
        return "@"
    return re.sub(r"\d", "9", re.sub("[a-z]", "a", name))


def targets(words: str, tried: Sequence[Attempt], every: Sequence[Attempt]) -> set[str]:
    """The identifiers in the words that are of a kind that these calls take.

    One is of that kind if the conversation has it under the same key. If no tool has shown it, it
    only has to look alike.
    """
    taken = [
        (key, str(value).lower().lstrip("#"))
        for attempt in tried
        for key, value, depth in attempt.given
        if depth == 1 and (isinstance(value, str) or "id" in words_of(key))
    ]
    keys = {key for key, value in taken if "id" in words_of(key) or re.search(r"[\d@]", value)}
    shapes = {_shape(value) for _, value in taken if re.search(r"[a-z]\S*\d|@|\d{4}$", value)}
    named, known = names_in(words), dict[str, set[str]]()
    for attempt in every:
        for key, value, _ in (*attempt.given, *attempt.returned):
            if (name := str(value).lower().lstrip("#")) in named:
                known.setdefault(name, set()).add(key)
    return {
        name
        for name in named
        if len(name) > 2
        and (_shape(name) in shapes if name not in known or "@" in name else known[name] & keys)
    }
