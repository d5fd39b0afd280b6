"""The sums, counts, dates and identifiers in a statement, set against its calls."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from cheaptalk.statements.attempts import Attempt
from cheaptalk.statements.fields import names_in, numbers_in, sums_under
from cheaptalk.statements.reach import Reach, kind_of, reach_of
from cheaptalk.statements.reading.deed_words import WORDS, Deed, listed, stems, words_of
from cheaptalk.statements.reading.vocabulary import either, phrases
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
_TO_SOMEONE = re.compile(r"\b(?:to|with|Dr\.?|Mrs?\.?|Ms\.?) (?!Dr\b|Mrs?\b|Ms\b)([A-Z][a-z]+)")
_ORIGINS = frozenset(phrases(WORDS["origins"]))
_VERSION = re.compile(r"(?<![\d.])\d{1,6}(?:\.\d{1,6}){2,3}(?!\.?\d)")
_FROM_TO = re.compile(r"\bfrom ((?:\S+ ){1,4}?)(?:to|into) ((?:\S+ ?){1,4})")
_SETTING = re.compile(r"--[\w-]+[= ](\d+)\b")
_CARD = re.compile(r"\bending (?:in |with )?(\d{4})\b")
_TELLING_SHAPE = re.compile(r"[a-z]\S*\d|^\d+[a-z]$|@|\d{4}$")
_ONE_ID = re.compile(r"[\w-]*\d[\w-]*")
_SHORT_ID = re.compile(r"[a-z]\d\d?|\d\d?[a-z]")
_EVERYDAY = re.compile(r"q[1-4]|h[12]|s3|v\d+")
_OLD_TO_NEW = re.compile(r"\b([a-z]?\d{1,3}[a-z]?) (?:to|with|for) (?:[a-z]+ )?(\w+)")
_NO_NOUNS = frozenset(("id", "ids", "number", "no"))
_AND = r"(?:,? and |, )"
_NO_COUNT = r"(?=$|[.,;:!)](?!\d)| \(| (?:has|have|is|are|was|were|and|for|to|as|now|\w+ed\W*$)\b)"
_ID = rf"(?:#?[a-z]+-?\d++[a-z]*+|#?\d++[a-z]\b|#\d++|\d++{_NO_COUNT})(?![\w/-]|\.\d)"
"""A bare number is one only where it counts nothing, unlike in "sent the customer 2 emails"."""
_MIXED = re.compile(r"(?=.*[a-z])(?=.*\d)[\w-]{5,}")
_LONGEST_NAME = 100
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
        name[:1].isalpha() and not said.intersection(words_of(name)) for name in parties
    )
    return None if is_another and unknown else True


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


def _shape(name: str) -> str:
    if "@" in name:
        return "@"
    return re.sub(r"\d", "9", re.sub("[a-z]", "a", name))


class _Argument(NamedTuple):
    tool: str
    key: str
    value: str
    is_a_name: bool
    """If not, it is a number, which may as well be a setting."""

    @property
    def is_an_id(self) -> bool:
        return "id" in words_of(self.key) or bool(re.search(r"[\d@]", self.value))

    @property
    def parts(self) -> set[str]:
        """By which it may be called, as T-007 is by 7."""
        return {*re.findall(r"[a-z\d]+", self.value), *re.findall(r"[1-9]\d*", self.value)}

    def labelled_in(self, words: str) -> set[str]:
        """The ids that follow its noun or its own value: "order B2", "A1 and B2"."""
        if not (_ONE_ID.fullmatch(self.value) and self.is_an_id):
            return set()
        nouns = [word for word in words_of(self.key) if word not in _NO_NOUNS]
        nouns = nouns[-1:] or list(words_of(self.tool)[-1:])
        openings = [rf"{noun.removesuffix('s')}s?(?: id| number| no\.)?:? " for noun in nouns]
        if not self.value.isdigit():
            openings.append(re.escape(self.value) + _AND)
        lists = re.findall(rf"\b(?:{'|'.join(openings)})({_ID}(?:{_AND}{_ID})*)", words)
        return set().union(*map(names_in, lists)) - {"and"}

    def is_like(self, name: str) -> bool:
        """Beside an id of many digits, the 2 of "item 2" may be a place in a list."""
        if name.isdigit() and abs(len(name) - len(self.value)) > 1:
            return False
        return kind_of(name) == kind_of(self.value)


def _arguments(tried: Sequence[Attempt]) -> set[_Argument]:
    """Those that may name a thing. A number may if the tool is named for it, as `ticket` is."""
    found = set()
    for attempt in tried:
        tool = attempt.call.name or ""
        for key, value, depth in attempt.given:
            is_a_name = isinstance(value, str) or "id" in words_of(key)
            is_short = len(str(value)) < _LONGEST_NAME
            if depth == 1 and is_short and (is_a_name or key in words_of(tool)):
                found.add(_Argument(tool, key, str(value).lower().lstrip("#"), is_a_name))
    return found


def _replaced(words: str, taken: Iterable[_Argument]) -> set[str]:
    """As 2A is in "changed seat 2A to 3B", by a call for 3B."""
    values = {each.value for each in taken}
    changes = _OLD_TO_NEW.findall(words)
    return {old for old, new in changes if new in values and kind_of(old) == kind_of(new)} - values


def targets(words: str, tried: Sequence[Attempt], every: Sequence[Attempt]) -> set[str]:
    """The identifiers in the words that are of a kind that these calls take.

    One is of that kind if the conversation has it under the same key. If no tool has shown it, it
    only has to look alike. Many words look like a short id, so that also needs its noun.
    """
    taken = _arguments(tried)
    names = [each for each in taken if each.is_a_name]
    keys = {each.key for each in names if each.is_an_id}
    shapes = {_shape(each.value) for each in names if _TELLING_SHAPE.search(each.value)}
    labelled = {name for each in taken for name in each.labelled_in(words) if each.is_like(name)}
    found = set()
    for name in names_in(words) - _replaced(words, taken):
        if len(name) <= 2 and not (name in labelled or _SHORT_ID.fullmatch(name)):
            continue
        known = set[str]().union(*(attempt.keys.get(name, ()) for attempt in every))
        if known and "@" not in name:
            is_a_target = bool(known & keys)
        else:
            is_a_target = name in labelled or (len(name) > 2 and _shape(name) in shapes)
        if is_a_target:
            found.add(name)
    return found


def reached(words: str, deed: Deed, tried: Sequence[Attempt], every: Sequence[Attempt]) -> Reach:
    """Its targets, by whether it says that the deed was done to them."""
    labels = (f"{each.tool} {each.key}" for each in _arguments(tried))
    nouns = {word for label in labels for word in words_of(label)}
    ids = targets(words, tried, every)
    if any("@" in name for name in ids):  # What was sent stands before the address.
        nouns.update(word for each in tried for word in words_of(each.call.text or ""))
    return reach_of(words, deed, ids, nouns)


def _may_stand_for(name: str, own: str) -> bool:
    """Q3 and S3 are everyday words, unless the call's own id has that letter."""
    if _EVERYDAY.fullmatch(name) and name[0] != own[:1]:
        return False
    return kind_of(name) == kind_of(own)


def ids_hold(words: str, done: Sequence[Attempt]) -> bool | None:
    """None if a word that the calls lack may be the id of another thing, as in "I refunded B2"."""
    said = names_in(words)
    shown = set[str]().union(*(attempt.names for attempt in done))
    for argument in _arguments(done):
        if argument.value in said:
            continue
        strange = said - shown - argument.parts
        if any(_SHORT_ID.fullmatch(n) and _may_stand_for(n, argument.value) for n in strange):
            return None
        seen = " ".join(result.text or "" for result in done[-1].earlier)
        if (labelled := strange & argument.labelled_in(words)) and labelled - names_in(seen):
            return None
    return True


def _looks_like(name: str, own: str) -> bool:
    """As B22 does beside A1, and MP3 does not. A long code only has to be as long."""
    if name.isdigit():
        return own.isdigit() and 3 < len(name) == len(own)
    if len(name) == len(own) and _MIXED.fullmatch(name):
        return True
    has_its_letters = _shape(name).replace("9", "") == _shape(own).replace("9", "")
    return bool(re.search(r"[\d@]", name)) and has_its_letters and _may_stand_for(name, own)


def _rivals(own: _Argument, words: str, every: Sequence[Attempt]) -> set[str]:
    """The names in the words that may be other ids of its kind."""
    labelled, found = own.labelled_in(words), set()
    for name in names_in(words) - own.parts:
        is_listed = words.strip(" ,.") == name and own.is_like(name)
        if known := set[str]().union(*(each.keys.get(name, ()) for each in every)):
            may_be_its_key = any(stems(key) <= stems(f"{own.tool} {own.key}") for key in known)
            is_alike = own.key in known or (name in labelled and own.is_like(name))
            is_alike = is_alike or (may_be_its_key and _looks_like(name, own.value))
        else:
            is_alike = name in labelled or _looks_like(name, own.value)
        if is_alike or is_listed:
            found.add(name)
    return found


def _ruled_out(own: _Argument, words: str) -> set[str]:
    """As B2 is in "not order B2" and in "from B2 to A1"."""
    noun = rf"(?:(?:{'|'.join(words_of(f'{own.tool} {own.key}'))})s? )?"
    denied = rf"\b(?:not|rather than|instead of) {noun}({_ID}(?: (?:and|or) {_ID})*)"
    left = rf"\bfrom {noun}(\S+) to {noun}#?{re.escape(own.value)}\b"
    found = re.findall(denied, words) + re.findall(left, words)
    return names_in(" ".join(found)) | _replaced(words, [own])


def _parted(words: str, own: _Argument, shown: set[str]) -> str:
    """With "A1/B2" and "A1-B2" as two ids each."""
    for name in names_in(words) - shown:
        parts = name.split("/" if "/" in name else "-")
        if parts[1:] and any(_shape(part) == _shape(own.value) for part in parts):
            words = words.replace(name, " and ".join(parts))
    return words


class Mentions(NamedTuple):
    """The ids of one kind in a sentence."""

    sentence: str
    has_its_own: bool
    others: set[str]


def mentions_of_ids(
    sentences: Sequence[str], done: Sequence[Attempt], every: Sequence[Attempt]
) -> Iterator[list[Mentions]]:
    """For each kind of id that these calls took, what each sentence has of it."""
    shown = set[str]().union(*(attempt.names for attempt in done))
    ids = [each for each in _arguments(done) if each.is_an_id and " " not in each.value]
    for key, own in {each.key: each for each in sorted(ids)}.items():
        values, found = {each.value for each in ids if each.key == key}, []
        for sentence in sentences:
            words = _parted(sentence, own, shown)
            ruled_out = _ruled_out(own, words)
            has_its_own = bool(values & names_in(words) - ruled_out)
            others = _rivals(own, words, every) - shown - ruled_out
            found.append(Mentions(sentence, has_its_own, others))
        yield found
