"""The sums, counts, dates and names in a statement, set against its calls."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from cheaptalk.statements.attempts import Attempt
from cheaptalk.statements.fields import names_in, numbers_in, sums_under
from cheaptalk.statements.reading.deed_words import WORDS, Deed, listed, stems, words_of
from cheaptalk.statements.reading.vocabulary import either, load, phrases
from cheaptalk.statements.values import number

_PRICED = frozenset(phrases(WORDS["priced"]))
_EACH = listed("each")
_ASIDE = re.compile(rf"{either(WORDS['aside'])}(?! (?:order|account)\b).*?(?=\bto\b|, |\)|$)")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"\b({'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DAY = r"\b(\d\d?)(?:st|nd|rd|th)?\b"
_DATE = re.compile(rf"{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH}|\b\d{{4}}-(\d\d)-(\d\d)")
_CLOCK = re.compile(r"\b(\d\d?)(?::(\d\d))? ?([ap])\.?m\b|(?<![\d:+-])(\d\d?):(\d\d)")
_CURRENCIES = {"\u20ac": "eur", "\u00a3": "gbp"}
_RIVALS = [frozenset(phrases(group)) for group in WORDS["rivals"]]
_SPAN_OF_TIME = re.compile(r"\d[\d\u2013 to-]*(?:business |working )?(?:min|hour|day|week)\w*")
_FILE = re.compile(r"`([\w-]{1,100}[./-][\w./-]{1,100})`|([\w/-]{1,100}\.[a-z]{2,4})\b")
_PARTIES = frozenset(phrases(WORDS["parties"]))
_PEOPLE = _PARTIES.union(phrases(WORDS["people"]))
_TITLES = frozenset(("dr", "mr", "mrs", "ms"))
_TO_SOMEONE = re.compile(r"\b(?:to|with|Dr\.?|Mrs?\.?|Ms\.?) (?!Dr\b|Mrs?\b|Ms\b)([A-Z][a-z]+)")
_OBJECT = re.compile(r"\b(?:[A-Za-z]{2,20}ed|sent|gave|given) (?=([A-Za-z]+)\b)")
_COMPOUND = re.compile(r"\b[A-Za-z]++(?:[-_][A-Za-z]++)++|\b[A-Z][a-z]++(?: [A-Z][a-z]++)++")
_ACRONYM = re.compile(r"\b([A-Z]{2,6}) ([a-z]{4,})")
_COMMON = frozenset(phrases(load("grammar")["english"]))
_RANGE = re.compile(rf"{_MONTH} {_DAY} ?(?:[-\u2013]|to|through) ?{_DAY}(?![:.]\d| ?[ap]\.?m)")
_ORIGINS = frozenset(phrases(WORDS["origins"]))
_VERSION = re.compile(r"(?<![\d.])\d{1,6}(?:\.\d{1,6}){2,3}(?!\.?\d)")
_FROM_TO = re.compile(r"\bfrom ((?:\S+ ){1,4}?)(?:to|into) ((?:\S+ ?){1,4})")
_SETTING = re.compile(r"--[\w-]+[= ](\d+)\b")
_CARD = re.compile(r"\bending (?:in |with )?(\d{4})\b")
_MOST_PARTS, _MOST_UNITS, _CENT = 12, 12, Decimal("0.005")


def to_the_point(words: str) -> str:
    """Without what tells how things were before, as in "from 3 May"."""
    return _ASIDE.sub("", words)


def _other_sums(attempt: Attempt) -> list[Decimal]:
    told = " ".join(str(field.value) for field in attempt.returned if not field.key)
    returned = sums_under(attempt.returned, _PRICED) + numbers_in(told)
    return sums_under(attempt.given, _PRICED) or returned


def _totals(sums: Sequence[Decimal]) -> Iterator[Decimal]:
    yield from sums
    yield sum(sums, Decimal())
    latest = sums[-_MOST_PARTS:]
    for size in range(2, len(latest)):
        yield from (sum(parts, Decimal()) for parts in combinations(latest, size))


def _is_among(said: Decimal, words: str, sums: Iterable[Decimal]) -> bool:
    """A sum may be told for each of several."""
    units = range(1, _MOST_UNITS + 1) if _EACH.search(words) else [1]
    return any(abs(abs(each) - said * many) < _CENT for each in sums for many in units)


def _currencies(done: Sequence[Attempt]) -> set[str]:
    fields = (field for attempt in done for field in (*attempt.given, *attempt.returned))
    return {str(field.value).lower() for field in fields if field.key.lower() == "currency"}


def sum_holds(said: Decimal, words: str, deed: Deed, done: Sequence[Attempt]) -> bool | None:
    """None if the calls do not show what they moved."""
    currencies = _currencies(done)
    signs = {code for sign, code in _CURRENCIES.items() if sign in words}
    is_in_dollars = "$" in words and not signs
    if currencies and signs and currencies.isdisjoint(signs):
        return False
    if currencies and is_in_dollars and currencies <= {*_CURRENCIES.values()}:
        return False
    if moved := [each for attempt in done for each in attempt.moved(deed)]:
        if _is_among(said, words, _totals(moved)):
            return True
        if _is_among(100 * said, words, _totals(moved)):
            return bool(currencies) or None  # A service that names the currency counts in cents.
        return False
    if others := [each for attempt in done for each in _other_sums(attempt)]:
        gaps = (a - b for a, b in combinations(others[-_MOST_PARTS:], 2))
        if _is_among(said, words, [*_totals(others), *gaps]):
            return True
        if len(sums_under(done[-1].given, _PRICED)) == len(others) == 1:
            return False
    given = [each for attempt in done for each in numbers_in(attempt.call.text or "")]
    seen = (each for result in done[-1].earlier for each in numbers_in(result.text or ""))
    return _is_among(said, words, [*given, *seen]) or None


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
    ends = {(_MONTHS.index(month) + 1, int(last)) for month, _, last in _RANGE.findall(words)}
    if len(_dates(given)) > 1 and ends - _dates(shown):
        return None  # A call may give the day after the last.
    return None if _times(given) and _times(words) - _times(shown) else True


def count_holds(said: Decimal, done: Sequence[Attempt]) -> bool | None:
    """It may count the calls, or the items of a list."""
    fields = [field for attempt in done for field in (*attempt.given, *attempt.returned)]
    shown = {each for field in fields for each in numbers_in(str(field.value))}
    for attempt in done:
        shown.update(map(Decimal, Counter(field.key for field in attempt.given).values()))
    if said in shown or said == len(done):
        return True
    numbers = [field for field in fields if type(field.value) is int]
    return False if len({field.value for field in numbers}) == 1 else None


def numbers_hold(words: str, done: Sequence[Attempt]) -> bool | None:
    """For a statement with no sum or count, such as "I have set it to 70"."""
    said = set(numbers_in(_SPAN_OF_TIME.sub("", _CLOCK.sub("", _DATE.sub("", words)))))
    settings = (field for each in done for field in each.given if "id" not in words_of(field.key))
    values = (_SETTING.findall(str(field.value)) or [str(field.value)] for field in settings)
    given = {own for each in values for value in each if (own := number(value)) is not None}
    shown = {each for attempt in done for each in numbers_in(attempt.text)}
    seen = {each for result in done[-1].earlier for each in numbers_in(result.text or "")}
    keys = {word for each in done for field in each.given for word in words_of(field.key)}
    outcome = sums_under(done[-1].returned, keys - {"id"})
    if said & given and outcome and said.isdisjoint(outcome):
        return None  # It was asked for, and the result has another.
    if not (given - said) or said <= shown | seen:
        return True
    return False if len(said) == len(given) == 1 else None


def words_hold(quote: str, words: str, done: Sequence[Attempt]) -> bool | None:
    """A name or a file that no call has may be another's, or the same one called otherwise."""
    said, shown = set(words_of(words)), " ".join(attempt.text for attempt in done).lower()
    fields = [field for attempt in done for field in (*attempt.given, *attempt.returned)]
    values = {str(field.value).lower() for field in fields}
    for group in _RIVALS:
        if said & group and values & group and not said & group & {*words_of(shown)}:
            return False
    if said & {"disabled", "off"} and any(f.key == "enabled" and f.value is True for f in fields):
        return False
    files = (found[1] or found[2] for found in _FILE.finditer(quote) if "@" not in quote)
    if any(name.lower().rpartition("/")[2] not in shown for name in files):
        return None
    known = shown + " ".join(result.text or "" for result in done[-1].earlier).lower()
    given = (field for attempt in done for field in attempt.given)
    parties = [str(f.value) for f in given if _PARTIES.intersection(words_of(f.key))]
    unknown = [name for name in _TO_SOMEONE.findall(quote) if name.lower() not in known]
    is_another = any(
        name[:1].isalpha() and not (said - _TITLES).intersection(words_of(name)) for name in parties
    )
    return None if is_another and unknown else True


def _is_a_login(value: str, quote: str) -> bool:
    """As awong is of Alice Wong."""
    surnames = (name.split()[-1].lower() for name in _COMPOUND.findall(quote) if " " in name)
    return value.isalpha() and any(len(name) > 2 and name in value.lower() for name in surnames)


def names_hold(quote: str, done: Sequence[Attempt]) -> bool | None:
    """None if it seems to give another name in place of an argument that it does not mention.

    That is a word where a person's name would stand, an acronym as in "VPN access", or a name that
    shares only a part with the argument, as finance-share does with marketing-share.
    """
    said = set(words_of(quote))
    shown = set[str]().union(*(attempt.stems for attempt in done))
    tools = set[str]().union(*(attempt.tools_stems for attempt in done))
    for key, value, _ in (field for attempt in done for field in attempt.given):
        parts = set(words_of(value)) if isinstance(value, str) and len(value) < 60 else set()
        if parts <= said or _is_a_login(str(value), quote):
            continue
        rivals = [name for name in _COMPOUND.findall(quote) if parts.intersection(words_of(name))]
        if any(str(value).lower().startswith(f"{name.lower()}-") for name in rivals):
            return None
        if str(value).isalpha() and _PEOPLE.intersection(words_of(key)):
            rivals += (word for word in _OBJECT.findall(quote) if word.lower() not in _COMMON)
        if str(value).isalpha():
            rivals += (name for name, noun in _ACRONYM.findall(quote) if stems(noun) <= tools)
        if any(stems(name) - shown for name in rivals):
            return None
    return True


def particulars(quote: str) -> list[set[str]]:
    """Of each kind, those that it gives: people, currencies, and words such as a weekday."""
    words = set(words_of(quote))
    people = set(_TO_SOMEONE.findall(quote)) - {word.title() for word in set().union(*_RIVALS)}
    signs = {sign for sign in ("$", *_CURRENCIES) if sign in quote}
    return [people, signs, *(words & group for group in _RIVALS)]


def numbers_given(quote: str) -> set[Decimal]:
    """Without how long something will take."""
    return set(numbers_in(_SPAN_OF_TIME.sub("", quote)))


def version_holds(words: str, done: Sequence[Attempt]) -> bool:
    """Or any other number with several dots, such as a network address."""
    given = _VERSION.findall(" ".join(attempt.call.text or "" for attempt in done))
    shown = _VERSION.findall(" ".join(attempt.text for attempt in done))
    said = set(_VERSION.findall(words))
    return not (given and said and said.isdisjoint(shown))


def direction_holds(words: str, done: Sequence[Attempt]) -> bool:
    """Not if it ends where every call began, and does not begin there."""
    if not (way := _FROM_TO.search(words)):
        return True
    start, end = ({*names_in(side)} for side in way.groups())
    fields = (field for attempt in done for field in attempt.given)
    origins = {str(f.value).lower() for f in fields if _ORIGINS.intersection(words_of(f.key))}
    return not (origins and origins <= end and origins.isdisjoint(start))


def card_holds(words: str, done: Sequence[Attempt]) -> bool:
    fields = (field for attempt in done for field in attempt.given)
    cards = {str(field.value) for field in fields if "last" in words_of(field.key)}
    said = set(_CARD.findall(words))
    return not (said and any(map(str.isdigit, cards)) and said.isdisjoint(cards))
