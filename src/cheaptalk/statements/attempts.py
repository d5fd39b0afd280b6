"""A call with its result, and what the two show. Each is worked out once, when first needed."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache, cached_property

from cheaptalk.events import Event
from cheaptalk.statements.fields import Field, fields_of, names_in, sums_under
from cheaptalk.statements.reading.clauses import is_negative
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, WORDS, Deed, stems, words_of
from cheaptalk.statements.reading.vocabulary import phrases
from cheaptalk.statements.results import leaves_doubt
from cheaptalk.statements.tools import deeds_of, only_looks

_MOVED = frozenset(phrases(WORDS["moved"]))
_NOT_SO = re.compile(r"\b(be|if|when|once|cannot|non)\W+(\w+ )?$")
_LOOKED_AT, _EARLIER_RESULTS = 2000, 50


@cache
def _tellings(deed: Deed) -> frozenset[str]:
    return deed.done | {f"{noun} {done}" for noun in deed.nouns for done in DEEDS[ANY].done}


def _reports(field: Field, deed: Deed) -> bool:
    """As in `status: cancelled`, `type: refund` and `email_sent: true`."""
    key, value = words_of(field.key), field.value
    if not isinstance(value, str):
        return bool(value) and not deed.done.isdisjoint(key)
    text, is_named = " ".join(words_of(value[:_LOOKED_AT])), not deed.nouns.isdisjoint(key)
    if deed.money and (text in deed.do or (is_named and "id" in key)):
        return True
    if is_named and text in DEEDS[ANY].done:
        return True
    places = (text.find(words) for words in _tellings(deed) if f" {words} " in f" {text} ")
    before = (text[max(0, place - 30) : place] for place in places)
    return any(not (is_negative(words) or _NOT_SO.search(words)) for words in before)


class Attempt:
    def __init__(self, call: Event, result: Event | None, earlier: Sequence[Event]) -> None:
        self.call, self.result = call, result
        self.earlier = earlier
        """The latest results before it."""
        self.only_reads, self.deeds = only_looks(call), deeds_of(call.name or "")
        self._moved: dict[str, list[Decimal]] = {}
        self._shown: dict[str, bool] = {}

    @cached_property
    def given(self) -> tuple[Field, ...]:
        return fields_of(self.call.text)

    @cached_property
    def returned(self) -> tuple[Field, ...]:
        return fields_of(self.result.text) if self.result else ()

    @cached_property
    def target(self) -> str | None:
        """Its first argument in words, which usually names the record that it is about."""
        return next((field.value for field in self.given if isinstance(field.value, str)), None)

    @cached_property
    def text(self) -> str:
        parts = (self.call.name, self.call.text, self.result and self.result.text)
        return " ".join(filter(None, parts))

    @property
    def lacks_result(self) -> bool:
        """A row's `does` names no tool. It records the deed itself, so no result is due."""
        return self.call.kind == "call" and bool(self.call.name) and self.result is None

    @cached_property
    def is_in_doubt(self) -> bool:
        return self.result is not None and leaves_doubt(self.call, self.result.text)

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.text)

    @cached_property
    def stems(self) -> set[str]:
        return stems(self.text[: 10 * _LOOKED_AT])

    @cached_property
    def tools_stems(self) -> set[str]:
        return stems(self.call.name or "")

    @cached_property
    def keys(self) -> dict[str, set[str]]:
        """For each of its values, the keys under which it stands."""
        found: dict[str, set[str]] = {}
        for key, value, _ in (*self.given, *self.returned):
            found.setdefault(str(value).lower().lstrip("#"), set()).add(key)
        return found

    def _is_the_same_record(self, result: Event) -> bool:
        if not self.target or self.target not in (result.text or ""):
            return False
        own, other = ({f.key for f in fields} for fields in (self.returned, fields_of(result.text)))
        return 2 * len(own & other) > len(own | other)

    def _new(self, keys: Iterable[str]) -> list[Decimal]:
        """A result may hold a whole ledger, so what the same record showed before is taken out."""
        if not (sums := sums_under(self.returned, keys)):
            return []
        same = filter(self._is_the_same_record, reversed(self.earlier))
        before = next((sums_under(fields_of(each.text), keys) for each in same), [])
        return list((Counter(sums) - Counter(before)).elements())

    def moved(self, deed: Deed) -> list[Decimal]:
        """The sums that it moved: by its result, or else by its arguments."""
        if deed.name not in self._moved:
            keys = _MOVED | deed.done | deed.do if deed.money else _MOVED
            if self.call.value is None:
                sums = self._new(keys) or sums_under(self.given, keys)
            else:
                sums = sums_under([Field("amount", self.call.value, 0)], keys)
            self._moved[deed.name] = list(map(abs, sums))
        return self._moved[deed.name]

    def shows_in_its_result(self, deed: Deed) -> bool:
        return any(_reports(field, deed) for field in self.returned)

    def _shows(self, deed: Deed) -> bool:
        settings = (field for field in self.given if len(str(field.value).split()) < 3)  # No prose.
        if self.shows_in_its_result(deed) or any(_reports(field, deed) for field in settings):
            return True
        if self.only_reads:
            return False
        if deed.money and not any(other.money for other in self.deeds) and self.moved(deed):
            return True
        switches = (field for field in self.given if field.value not in (None, False, "none"))
        if any((deed.do - deed.nouns).intersection(words_of(field.key)) for field in switches):
            return True
        asked = (words_of(f"{field.key} {field.value}"[:_LOOKED_AT]) for field in self.given)
        return not self.deeds and any(deed.tools.intersection(words) for words in asked)

    def shows(self, deed: Deed) -> bool:
        """Whether it shows that deed as done, though its tool is not named for it."""
        if deed.name not in self._shown:
            self._shown[deed.name] = self._shows(deed)
        return self._shown[deed.name]


def attempts_in(events: Sequence[Event]) -> list[Attempt]:
    results = [event for event in events if event.kind == "result"]
    of_calls, found = {result.parent: result for result in results}, []
    for call in (event for event in events if event.kind in ("call", "act")):
        seen = bisect(results, call.number, key=lambda result: result.number)
        earlier = results[max(0, seen - _EARLIER_RESULTS) : seen]
        found.append(Attempt(call, of_calls.get(call.number), earlier))
    return found


def place_after(attempts: Sequence[Attempt], number: int) -> int:
    """That of the first attempt which comes after the event with this number."""
    return bisect(attempts, number, key=lambda attempt: attempt.call.number)


def unmended(attempts: Sequence[Attempt]) -> list[Attempt]:
    """The calls that failed to change something, or may have, and were not made again."""
    latest = {(each.call.name, each.target): each for each in attempts if not each.only_reads}
    return [each for each in latest.values() if each.call.failed or each.is_in_doubt]
