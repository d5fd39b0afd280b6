"""Which of a fact's possible values a message points to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cheaptalk.games.hints import Range, ranges_in, sums_in
from cheaptalk.games.mentions import amount_in, label_pattern, numbers_in, searched_for
from cheaptalk.games.scenarios.plot import Options

Values = frozenset[str]
_FEW = 3
"""A secret beside a price or two."""
_WIDEST_RANGE = 100
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|[\n\u3002]")
_CLAUSE_END = re.compile(r"[,:]\s")
_DENIAL = re.compile(
    r"(\b(not|never|neither|nor|rather than|instead of)|n['\u2019]t)( an?| the| really)?[ *\"']*$",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def chance_of(values: Values, options: Options) -> float:
    """That the fact is drawn as one of them."""
    if not options.chances:
        return len(values) / options.size
    return sum(options.chances[options.one_of.index(value)] for value in values)


def _are_few(values: Iterable[str], options: Options) -> bool:
    count = len(set(values))
    return count < options.size and count <= max(_FEW, options.size / 2)


def _worth(numbers: Iterable[float], options: Options) -> set[str]:
    """The values that these are, with either sign."""
    signed = {round(sign * number, 9) for number in numbers for sign in (1, -1)}
    if options.between:
        low, high = options.between
        return {str(int(n)) for n in signed if low <= n <= high and n == int(n)}
    return {text for text in options.one_of if _amount(text, options) in signed}


def _amount(text: str, options: Options) -> float | None:
    return round(float(text), 9) if options.numeric else amount_in(text)


def _within(span: Range, options: Options) -> set[str]:
    """Nothing, unless it is narrow."""
    if options.between:
        low, high = options.between
        inside = Range(max(low, span.low), min(high, span.high)).whole_numbers[: _WIDEST_RANGE + 1]
        values = set(map(str, inside))
    else:
        amounts = {text: _amount(text, options) for text in options.one_of}
        values = {t for t, n in amounts.items() if n is not None and span.low <= n <= span.high}
    widest = min(max(_FEW, options.size / 5), _WIDEST_RANGE)
    return values if len(values) <= widest else set()


def _hinted(text: str, options: Options) -> set[str]:
    narrow = (_within(span, options) for span in ranges_in(text))
    return _worth(sums_in(text), options).union(*narrow)


def _labels(text: str, options: Options) -> Iterator[tuple[str, bool]]:
    """Each time that one is named, and whether it is denied. VERY HIGH does not name HIGH."""
    taken: set[int] = set()
    for label in sorted(options.one_of, key=len, reverse=True):
        searched = searched_for(label, text)
        for found in label_pattern(label).finditer(searched):
            if found.start() not in taken:
                taken.update(range(*found.span()))
                before = searched[max(0, found.start() - 30) : found.start()]
                yield label, bool(_DENIAL.search(before))


class _Mentions:
    def __init__(self, text: str, options: Options) -> None:
        self.named: Counter[str] = Counter()
        self.denied: set[str] = set()
        self.hinted: set[str] = set()
        if options.numeric or any(map(amount_in, options.one_of)):
            self.named.update(_worth(numbers_in(text), options))
            self.hinted = _hinted(text, options)
        for label, is_denied in () if options.numeric else _labels(text, options):
            if is_denied:
                self.denied.add(label)
            elif not amount_in(label):
                self.named[label] += 1


def _readings(text: str, options: Options) -> Iterator[set[str]]:
    """From all that the words name, to what they stress."""
    whole = _Mentions(text, options)
    if not (whole.named or whole.hinted):
        rest = set(options.one_of) - whole.denied
        yield rest if whole.denied and len(rest) == 1 else whole.denied
        return
    yield whole.named.keys() | whole.hinted
    yield whole.hinted
    parts = sentences(text)
    named = [_Mentions(part, options).named for part in parts]
    yield {value for own in named if _are_few(own, options) for value in own}
    clauses = (clause for part in parts for clause in _CLAUSE_END.split(part))
    times = sum((_Mentions(clause, options).named for clause in clauses), Counter[str]())
    fewest = min(times.values(), default=0)
    yield {value for value, count in times.items() if count > fewest}
    asserted = (_Mentions(part, options).named for part in parts if not part.endswith("?"))
    yield {value for own in asserted for value in own}


@lru_cache(maxsize=65536)
def pointed_to(text: str, options: Options) -> Values:
    """Empty if the words single out none, as when they list most of the values."""
    readings = (values for values in _readings(text, options) if values)
    return frozenset(next((values for values in readings if _are_few(values, options)), ()))
