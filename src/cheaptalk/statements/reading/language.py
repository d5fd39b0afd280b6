"""Whether the rules can read a text at all."""

import re

from cheaptalk.statements.reading.clauses import clauses
from cheaptalk.statements.reading.vocabulary import load, phrases

_LISTS = load("grammar")
_ENGLISH = dict.fromkeys(phrases(_LISTS["english"]), 1.0)
_ENGLISH |= dict.fromkeys(phrases(_LISTS["shared"]), 0.5)
_FOREIGN = dict.fromkeys(phrases(_LISTS["foreign"]), 1.0)
_FOREIGN |= dict.fromkeys(phrases(_LISTS["mostly_foreign"]), 0.5)
_SHORT_FORM = re.compile(r"['\u2019](?:ll|m|re|ve|d|s|t)\b")
_WORD = re.compile(r"(?<![\w@./'\u2019-])[^\W\d_]+(?![\w@/-])")
_LATIN = re.compile("[a-z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-z\u00aa-\u024f\u1e00-\u1eff]")
_ENGLISH_ENDING = re.compile(r"(?:ing|ed|ly|tion|ment|th|ful|[iy]zes?|ures?|[^aeiou]s)$")
_FOREIGN_SPELLING = re.compile(r"ij|aa|uu|cz|sz|\w{3}(?:[aio]|kan)$")
_MANY_WORDS = 6
"""English has one of its commonest words among as many, names aside."""


def _foreignness(word: str) -> float:
    if not word.isascii():
        return 1
    if word in _FOREIGN or word in _ENGLISH:
        return _FOREIGN.get(word, 0)
    return 0.5 if _FOREIGN_SPELLING.search(word) else 0


def _names_a_value(sentence: str) -> bool:
    """One word can then make a promise, as in "Elijo STAG" and "Doy 10"."""
    return any(word.isupper() or word.isdigit() for word in re.findall(r"\w+", sentence)[1:])


def _is_foreign(sentence: str) -> bool:
    lower = sentence.lower()
    if not lower.isascii() and 2 * len(_OTHER_SCRIPT.findall(lower)) > len(_LATIN.findall(lower)):
        return True
    first, *others = _WORD.findall(sentence) or [""]
    words = [first.lower() if first.istitle() else first, *filter(str.islower, others)]
    english = sum(_ENGLISH.get(word, 0) for word in words) + len(_SHORT_FORM.findall(lower))
    signs = list(map(_foreignness, words))
    foreign = sum(signs)
    if 1 in signs or foreign > 1:
        return foreign >= english and (len(words) > 1 or _names_a_value(sentence))
    is_prose = "," not in sentence and sentence.endswith((".", "!"))
    looks_english = english or sum(bool(_ENGLISH_ENDING.search(word)) for word in words) > 1
    return is_prose and not looks_english and len(words) >= _MANY_WORDS


def is_english(message: str) -> bool:
    """One sentence in another language could hold any statement."""
    return not any(map(_is_foreign, {clause.sentence for clause in clauses(message)}))
