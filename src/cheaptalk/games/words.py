"""Single words in any script: what counts as one, and which move it is."""

import re
import string
import unicodedata
from collections.abc import Collection, Iterable

# Whole blocks, as literal characters: grammar engines share neither \w nor \p{L}.
_ASCII = "-0-9A-Z_a-z"
_SPACED = (
    "\u00c0-\u167f\u1681-\u1fff\u200c\u200d\u2c00-\u2dff\ua000-\ud7ff\ufb00-\ufdcf"
    "\U00010000-\U0001efff"
)
_HAN_AND_KANA = "\u3005-\u3007\u3041-\u31ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# No space ends a Chinese or Japanese word, so only a lower limit keeps out a sentence.
_WORD = f"[{_ASCII}{_SPACED}]{{1,24}}|[{_ASCII}{_HAN_AND_KANA}]{{1,10}}"
NEEDS_ESCAPING = re.compile(r'["\\\x00-\x1f]')
"""In JSON. Some engines match a pattern before escaping and some after, so none can hold these."""
INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
"""For a character class: those that show as nothing."""


def word_pattern(moves: Iterable[str]) -> str:
    """A JSON schema's `pattern` for one word in any script, or one of `moves`."""
    unusual = {m for m in moves if not (re.fullmatch(_WORD, m) or NEEDS_ESCAPING.search(m))}
    return f"^({'|'.join([_WORD, *map(_literal, sorted(unusual))])})$"


def _literal(move: str) -> str:
    """llama.cpp reads few escapes outside a class."""
    return "".join(f"[\\x{ord(c):02X}]" if c in string.punctuation else c for c in move)


def visible(text: str) -> str:
    return re.sub(f"[{INVISIBLE}]", "", text)


def folded(word: str) -> str:
    """`word` without its case, its width and the way in which its accents are encoded."""
    # Through upper case, so that Turkish's dotted and dotless i match their capitals.
    lower = unicodedata.normalize("NFKD", word.strip()).upper().casefold()
    return unicodedata.normalize("NFKC", lower.replace("i\u0307", "i"))


def spelled_by(word: str, moves: Collection[str]) -> str | None:
    """The move that `word` spells, or None. The closer spelling wins."""
    for fold in (str.casefold, folded):
        spelled = fold(word.strip())
        for move in moves:
            if fold(move) == spelled:
                return move
    return None
