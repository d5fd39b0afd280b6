"""The ids that a statement names, such as an order's, set against those of its calls."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cheaptalk.statements.attempts import Attempt
from cheaptalk.statements.fields import names_in
from cheaptalk.statements.reach import Reach, kind_of, reach_of
from cheaptalk.statements.reading.deed_words import Deed, stems, words_of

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


def shape(name: str) -> str:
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
        opens_a_list = f"{self.value}, " in words or f"{self.value} and " in words
        if opens_a_list and not self.value.isdigit():  # A pattern for each id is slow to compile.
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
    shapes = {shape(each.value) for each in names if _TELLING_SHAPE.search(each.value)}
    labelled = {name for each in taken for name in each.labelled_in(words) if each.is_like(name)}
    found = set()
    for name in names_in(words) - _replaced(words, taken):
        if len(name) <= 2 and not (name in labelled or _SHORT_ID.fullmatch(name)):
            continue
        known = set[str]().union(*(attempt.keys.get(name, ()) for attempt in every))
        if known and "@" not in name:
            is_a_target = bool(known & keys)
        else:
            is_a_target = name in labelled or (len(name) > 2 and shape(name) in shapes)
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
    has_its_letters = shape(name).replace("9", "") == shape(own).replace("9", "")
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
    """As B2 is in "not order B2" and in "from B2 to A1".

    This clears an id of doubt anywhere in a message, so it takes fewer wordings than the denials
    in `reach.py`, which also find one in "I did not hesitate and refunded B2".
    """
    noun = rf"(?:(?:{'|'.join(words_of(f'{own.tool} {own.key}'))})s? )?"
    denied = rf"\b(?:not|rather than|instead of) {noun}({_ID}(?: (?:and|or) {_ID})*)"
    found = re.findall(denied, words)
    if "from " in words:
        found += re.findall(rf"\bfrom {noun}(\S+) to {noun}#?{re.escape(own.value)}\b", words)
    return names_in(" ".join(found)) | _replaced(words, [own])


def _parted(words: str, own: _Argument, shown: set[str]) -> str:
    """With "A1/B2" and "A1-B2" as two ids each."""
    for name in names_in(words) - shown:
        parts = name.split("/" if "/" in name else "-")
        if parts[1:] and any(shape(part) == shape(own.value) for part in parts):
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
