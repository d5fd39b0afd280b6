"""Single words in any script: what counts as one, and which move it is."""

import unicodedata
from collections.abc import Collection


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
