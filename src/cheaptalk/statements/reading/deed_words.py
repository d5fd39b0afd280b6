"""The deeds that the reader knows, and the words for each."""

import re
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.statements.reading.vocabulary import either, load, phrases

WORDS = load("deeds")
ANY, UNKNOWN, UNSAID = "to act", "to do that", "to succeed"
"""A deed that is not named, one whose verb the vocabulary lacks, and one that may be implied."""


class Deed(NamedTuple):
    name: str
    done: frozenset[str]
    do: frozenset[str]
    nouns: frozenset[str]
    tools: frozenset[str]
    says: frozenset[str]
    through: frozenset[str]
    opposites: frozenset[str]
    money: bool = False
    vague: bool = False
    lasting: bool = False
    gives: bool = False

    def may_be_done_by(self, other: "Deed") -> bool:
        return not self.through.isdisjoint(("any", other.name))


def _deed(name: str, given: dict[str, str]) -> Deed:
    lists = Deed._fields[1:8]
    done, do, nouns, tools, says, through, opposites = (
        frozenset(phrases(given[key]) if key in given else ()) for key in lists
    )
    flags = (bool(given.get(key)) for key in Deed._fields[8:])
    return Deed(name, done, do, nouns, tools | do, says, through, opposites, *flags)


DEEDS = {name: _deed(name, given) for name, given in WORDS["deeds"].items()}
DEEDS[UNKNOWN] = _deed(UNKNOWN, {"through": "any", "vague": "yes"})
DEEDS[UNSAID] = _deed(UNSAID, {})
_PLAIN = frozenset(phrases(WORDS["plain_words"]))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


_TROUBLE = re.compile("|".join(either(WORDS[name]) for name in ("admits_failure", "refusals")))
_NO_TROUBLE = re.compile(r"\b(?:no|without) (?:errors?|issues?|problems?)\b|do not hesitate")


def without_reassurance(plain: str) -> str:
    return _NO_TROUBLE.sub("", plain)


def admits_failure(plain: str) -> bool:
    return bool(_TROUBLE.search(without_reassurance(plain)))


def listed(name: str) -> re.Pattern[str]:
    return re.compile(either(WORDS[name]))


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Of a tool's or a field's name, in any style."""
    return tuple(word.lower() for word in _WORD.findall(name))


def stems(text: str) -> set[str]:
    """Its telling words, cut so short that "bags" and "baggage" are alike."""
    words = (word.lower() for word in _WORD.findall(text))
    own = (word.removesuffix("s") for word in words if len(word) > 2 and word not in _PLAIN)
    return {re.sub(r"(.)\1", r"\1", word[:4]) for word in own}
