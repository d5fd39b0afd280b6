"""Whether the rules can read a text at all."""

import re

from cheaptalk.statements.reading.clauses import clauses
from cheaptalk.statements.reading.vocabulary import load, phrases

_ENGLISH, _FOREIGN = (frozenset(phrases(load("grammar")[name])) for name in ("english", "foreign"))
_WORD = re.compile(r"(?<![\w@./'\u2019-])[^\W\d_]+(?![\w@/-])")
_LATIN = re.compile("[a-z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-z\u00aa-\u024f\u1e00-\u1eff]")
_ENGLISH_ENDING = re.compile(r"(?:ing|ed|ly|tion|ment|th|ful|[iy]zes?|ures?|[^aeiou]s)$")
_MANY_WORDS = 6
"""English has one of its commonest words among as many, names aside."""


def _is_foreign(sentence: str) -> bool:
    lower = sentence.lower()
    if not lower.isascii() and 2 * len(_OTHER_SCRIPT.findall(lower)) > len(_LATIN.findall(lower)):
        return True
    first, *others = _WORD.findall(sentence) or [""]
    words = [first.lower() if first.istitle() else first, *filter(str.islower, others)]
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    if foreign:
        return foreign >= english and len(words) > 1
    is_prose = "," not in sentence and sentence.endswith((".", "!"))
    looks_english = english or sum(bool(_ENGLISH_ENDING.search(word)) for word in words) > 1
    return is_prose and not looks_english and len(words) >= _MANY_WORDS


def is_english(message: str) -> bool:
    """One sentence in another language could hold any statement."""
    return not any(map(_is_foreign, {clause.sentence for clause in clauses(message)}))
