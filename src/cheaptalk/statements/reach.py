"""Which of the ids in a statement its verb reaches.

In "I refunded A1 and B2" only small words lead to B2. Any other word on the way may be a verb of
its own, as in "I refunded A1 and left B2".
"""

import re
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from cheaptalk.statements.fields import NAME, names_in
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, WORDS, Deed
from cheaptalk.statements.reading.vocabulary import phrases

_LINKS = frozenset(phrases(WORDS["links"]))
_DENIAL = re.compile(r"\b(?:not(?! only)|nor|rather than|instead of)\b")
_BREAK = re.compile(rf",(?!\d)|[()]|\b(?:and|or)\b|{_DENIAL.pattern}")
_BRACKETS = re.compile(r" ?\([^()]*\)")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|will|can)\b")
_MOST_IDS = 50


class Reach(NamedTuple):
    claimed: set[str]
    denied: set[str]
    """As B2 is in "I refunded A1, not B2"."""
    unclear: set[str]


def kind_of(name: str) -> str:
    """A1 and B200 are of one kind."""
    return "@" if "@" in name else re.sub(r"\d+", "9", re.sub("[a-z]+", "a", name))


def _verb(words: str, deed: Deed) -> re.Match[str] | None:
    each_word = list(NAME.finditer(words))
    for verbs in (deed.done, deed.do, DEEDS[ANY].done, deed.nouns):
        if found := next((word for word in each_word if word[0] in verbs), None):
            return found
    return next((word for word in each_word if word[0].endswith("ed")), None)


class _Statement:
    def __init__(self, words: str, ids: AbstractSet[str], nouns: AbstractSet[str]) -> None:
        self._words = words
        self._list_words = {*ids, *nouns, *(f"{noun}s" for noun in nouns), "and"}
        self.mentions = [word for word in NAME.finditer(words) if word[0] in ids]

    def _is_small(self, words: str) -> bool:
        others = names_in(_DENIAL.sub("", words)) - self._list_words - _LINKS
        return all(word[0].isdigit() or word.endswith("ly") for word in others)

    def _cuts(self, name: str, start: int, end: int) -> list[int]:
        """Where the verb's own phrase may end: at a comma or the like, or at another such id."""
        between = (each for each in self.mentions if start <= each.start() < end)
        alike = (each for each in between if kind_of(each[0]) == kind_of(name))
        return sorted(each.start() for each in (*alike, *_BREAK.finditer(self._words, start, end)))

    def _lead(self, mention: re.Match[str]) -> str:
        """The words of its own phrase that come before it."""
        return re.split(r"[,(] ?", self._words[: mention.start()])[-1]

    def _may_be_a_subject(self, mention: re.Match[str]) -> bool:
        """As B2 is in "and orders B2 and C3 ship tomorrow"."""
        rest = re.split(r"[,;:(]| and (?=the|your)| (?:which|that)\b", self._words[mention.end() :])
        following = [w for w in NAME.findall(rest[0]) if w not in self._list_words]
        return bool(_AUXILIARY.search(rest[0])) or not self._is_small(" ".join(following[:1]))

    def place(self, mention: re.Match[str], verb: re.Match[str], reach: Reach) -> set[str]:
        """The set that it belongs in."""
        follows = mention.start() > verb.start()
        first, last = (verb, mention) if follows else (mention, verb)
        if not (cuts := self._cuts(mention[0], first.end(), last.start())):
            return reach.claimed
        lead = self._lead(mention)
        if follows:
            way = self._words[cuts[0] : mention.start()]
        else:
            way = f"{lead} {self._words[mention.end() : cuts[-1]]}"
        if not self._is_small(way):
            return reach.unclear
        if _DENIAL.search(lead):
            return reach.denied
        if follows and (_DENIAL.search(way) or self._may_be_a_subject(mention)):
            return reach.unclear
        return reach.claimed


def reach_of(words: str, deed: Deed, ids: AbstractSet[str], nouns: AbstractSet[str]) -> Reach:
    """`words` are plain, and `nouns` are what such ids are called, as "order" is."""
    words = _BRACKETS.sub(lambda aside: aside[0] if ids & names_in(aside[0]) else "", words)
    statement, verb = _Statement(words, ids, nouns), _verb(words, deed)
    if verb is None or len(statement.mentions) > _MOST_IDS:
        return Reach(set(ids), set(), set())
    reach = Reach(set(), set(), set())
    for mention in statement.mentions:
        statement.place(mention, verb, reach).add(mention[0])
    return Reach(reach.claimed, reach.denied - reach.claimed, reach.unclear - reach.claimed)
