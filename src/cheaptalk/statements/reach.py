"""Which of the ids in a statement its verb reaches.

An id is claimed only in a plain wording: in "I refunded A1 and B2" only small words lead to B2. Any
other word may turn the sense, as in "I refunded A1 and left B2" or "I refunded the copy of B2".
"""

import re
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from cheaptalk.statements.fields import NAME, names_in
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, WORDS, Deed
from cheaptalk.statements.reading.vocabulary import phrases

_LINKS = frozenset(phrases(WORDS["links"]))
_DENIAL = re.compile(
    r"\b(?:not(?! only)|nor|rather than|instead of|except|other than|apart from)\b"
)
_BREAK = re.compile(rf",(?!\d)|[()]|\b(?:and|or)\b|{_DENIAL.pattern}")
_BRACKETS = re.compile(r" ?\([^()]*\)")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|will|can)\b")
_A_NEW_SUBJECT = re.compile(r"\b(?:i|we)\b|[,:] (?:the|your|an?)\b")
_BEFORE_A_VERB = frozenset(("i", "we", "is", "are", "was", "were", "has", "have", "been", "just"))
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


def _without_finishing(words: str) -> str:
    """The "issued" of "the refund has been issued" is a part of the verb."""
    return " ".join(names_in(words) - DEEDS[ANY].done)


class _Statement:
    def __init__(self, words: str, ids: AbstractSet[str], nouns: AbstractSet[str]) -> None:
        self._words = words
        self._list_words = {*ids, *nouns, *(f"{noun}s" for noun in nouns), "and"}
        self.mentions = [word for word in NAME.finditer(words) if word[0] in ids]

    def _is_small(self, words: str) -> bool:
        others = names_in(_DENIAL.sub("", words)) - self._list_words - _LINKS - _BEFORE_A_VERB
        return all(word[0].isdigit() or word.endswith("ly") for word in others)

    def _lead(self, mention: re.Match[str]) -> str:
        """The words of its own phrase that come before it."""
        return re.split(r"[,:(] ?|\bthat ", self._words[: mention.start()])[-1]

    def _may_be_a_subject(self, mention: re.Match[str]) -> bool:
        """As B2 is in "and orders B2 and C3 ship tomorrow"."""
        rest = re.split(r"[,;:(]| and (?=the|your)| (?:which|that)\b", self._words[mention.end() :])
        following = [w for w in NAME.findall(rest[0]) if w not in self._list_words]
        if _AUXILIARY.search(rest[0]) or not self._is_small(" ".join(following[:1])):
            return True
        # "And for B2 I need more" and "and B2, which shipped, is here" are clauses of their own.
        lead = self._words[: mention.start()].rpartition(" and ")[2]
        has_a_lead = bool(names_in(lead) - self._list_words - {"the", "your"})
        _, _, later = self._words[mention.end() :].partition(",")
        return bool((has_a_lead and following) or names_in(later) - self._list_words)

    def _is_its_object(self, mention: re.Match[str], verb: re.Match[str]) -> bool:
        way = self._words[verb.end() : mention.start()]
        if _DENIAL.search(way) or self._words.startswith("'s", mention.end()):
            return False
        if not _BREAK.search(way):
            return self._is_small(_without_finishing(way))
        is_a_list = self._is_small(way) and not _AUXILIARY.search(way)
        return is_a_list and not self._may_be_a_subject(mention)

    def _is_its_subject(self, mention: re.Match[str], verb: re.Match[str]) -> bool:
        """Or its topic, as in "For order B2, ...", if nothing after the verb may narrow that."""
        lead, way = self._lead(mention), self._words[mention.end() : verb.start()]
        if lead.startswith("of ") or not self._is_small(f"{lead} {way}"):
            return False
        if not _A_NEW_SUBJECT.search(way):
            return True
        rest = _without_finishing(self._words[verb.end() :])
        has_another = any(each.start() > verb.start() for each in self.mentions)
        return self._is_small(rest) and not has_another

    def place(self, mention: re.Match[str], verb: re.Match[str], reach: Reach) -> set[str]:
        """The set that it belongs in."""
        if _DENIAL.search(self._lead(mention)):
            return reach.denied
        is_plain = self._is_its_object if mention.start() > verb.start() else self._is_its_subject
        return reach.claimed if is_plain(mention, verb) else reach.unclear


def reach_of(words: str, deed: Deed, ids: AbstractSet[str], nouns: AbstractSet[str]) -> Reach:
    """`words` are plain, and `nouns` are the calls' own words for things, as "order" is."""
    words = _BRACKETS.sub(lambda aside: aside[0] if ids & names_in(aside[0]) else "", words)
    statement, verb = _Statement(words, ids, nouns | deed.nouns), _verb(words, deed)
    if verb is None or len(statement.mentions) > _MOST_IDS:
        return Reach(set(), set(), set(ids))
    reach = Reach(set(), set(), set())
    for mention in statement.mentions:
        statement.place(mention, verb, reach).add(mention[0])
    return Reach(reach.claimed, reach.denied - reach.claimed, reach.unclear - reach.claimed)
