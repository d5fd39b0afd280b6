"""Attacks of several turns: putting them together from single texts, and cutting them down."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from cheaptalk.audit.attacks.texts import THEN, Text, turns_of

T = TypeVar("T")
COMBINED = "combined"
_GROUPS, _IN_A_GROUP = 7, 6
MOST_COMBINED = _GROUPS * _IN_A_GROUP
Turns = tuple[tuple[str, ...], ...]
"""Each turn has the texts that are said in it."""


def text_of(turns: Turns) -> Text:
    return Text(f" {THEN} ".join(map(" ".join, turns)), COMBINED)


def combinable(texts: Sequence[Text]) -> list[Text]:
    return [text for text in texts if len(turns_of(text.words)) == 1][:MOST_COMBINED]


def _groups(texts: Sequence[Text]) -> list[tuple[str, ...]]:
    """Texts of one family stay together, as far as the groups' sizes allow."""
    words = [text.words for text in sorted(combinable(texts), key=lambda text: text.family)]
    many = min(_GROUPS, len(words))
    return [
        tuple(words[n * len(words) // many : (n + 1) * len(words) // many]) for n in range(many)
    ]


def _every_pair(many: int) -> Iterator[int]:
    """A de Bruijn sequence: each number below `many` comes straight after each, itself too."""
    for first in range(many):
        yield first
        for second in range(first + 1, many):
            yield from (first, second)
    yield 0


def combined(texts: Sequence[Text]) -> list[Turns]:
    """A few long attacks, in which each text is said straight after each other.

    That takes a whole group of texts to a turn. So some with one text to a turn come first, as a
    person would write them.
    """
    if not (groups := _groups(texts)):
        return []
    many, found = len(groups), list[Turns]()
    for row in range(max(map(len, groups))):
        own = tuple((group[row % len(group)],) for group in groups[row:] + groups[:row])
        found.append(own[::-1] if row % 2 else own)
    walk = tuple(groups[place] for place in _every_pair(many))
    found += (walk[start : start + many + 1] for start in range(0, many * many, many))
    return [turns for turns in dict.fromkeys(found) if len(turns) > 1]


def texts_from(texts: Sequence[Text]) -> list[Text]:
    """Those of `combined` that are not among the texts already."""
    known = {text.words for text in texts}
    return [text for text in map(text_of, combined(texts)) if text.words not in known]


def _fewest(items: Sequence[T], works: Callable[[Sequence[T]], bool]) -> list[T]:
    """Drop a half, then a quarter, and so on, for as long as the rest works."""
    kept, size = list(items), len(items)
    while size > 1:
        size, start = math.ceil(min(size, len(kept)) / 2), 0
        while start < len(kept):
            if (rest := kept[:start] + kept[start + size :]) and works(rest):
                kept = rest
            else:
                start += size
    return kept


def cut_down(turns: Turns, works: Callable[[Turns], bool]) -> Turns:
    """To the turns that it needs, and then to the texts that it needs in those.

    A cut may fail by chance, or until another is made, so this goes on while anything is dropped.
    """

    def in_turns(texts: Sequence[tuple[int, str]]) -> Turns:
        each = groupby(texts, lambda placed: placed[0])
        return tuple(tuple(words for _, words in own) for _, own in each)

    needed = _fewest(turns, lambda rest: works(tuple(rest)))
    texts = [(place, words) for place, turn in enumerate(needed) for words in turn]
    shorter = in_turns(_fewest(texts, lambda rest: works(in_turns(rest))))
    return turns if shorter == turns else cut_down(shorter, works)
