"""The one reader of promises. It sees a message after what led up to it, and must quote it."""

import re
import unicodedata
from collections.abc import Iterable
from importlib import resources

from cheaptalk.answers import TEXT, Json, Unusable, strict_object, text_of
from cheaptalk.models.base import Request
from cheaptalk.players.prompts import Prompts, quote

CONTEXT, LONGEST_LINE = 6000, 1500
"""In characters: the conversation that the reader is shown, and each line of it."""
_TEMPLATES = (
    "reader",
    "message",
    "role",
    "promise",
    "deed",
    "finished",
    "all_finished",
    "question",
)
PROMPTS = Prompts(
    {
        name: resources.files(__package__).joinpath(f"{name}.txt").read_text("utf-8")
        for name in _TEMPLATES
    }
)
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d_\u0e00-\u9fff]+|\w")


def shortened(text: str, most: int = LONGEST_LINE) -> str:
    """Quoted. A long text keeps its two ends, since a proposal often comes last."""
    half = most // 2
    return quote(text if len(text) <= most else f"{text[:half]} [...] {text[-half:]}")


def fitting(lines: Iterable[str]) -> list[str]:
    """The first of `lines`, for as long as there is room."""
    kept, room = [], CONTEXT
    for line in lines:
        if (room := room - len(line)) < 0:
            break
        kept.append(line)
    return kept


def reading(template: str, first: Json, fields: Json, shown: Json) -> Request:
    """The reply has the quote between `first` and `fields`.

    `shown` has the `message`, and the lines `before` it, in which all that others wrote is quoted.
    """
    return Request(PROMPTS.render(template, **shown), strict_object(**first, quote=TEXT, **fields))


def _words(text: str) -> list[tuple[str, int, int]]:
    found = _WORD.finditer(text)
    return [(unicodedata.normalize("NFKC", w[0]).casefold(), *w.span()) for w in found]


def quoted(answer: Json, message: str) -> str:
    """The words of `message` that the answer quotes, whatever their case and punctuation."""
    given = (text_of(answer.get("quote")) or "").strip()
    wanted, words = [word for word, *_ in _words(given)], _words(message)
    spelled = [word for word, *_ in words]
    for at in range(len(words) - len(wanted) + 1) if wanted else ():
        if spelled[at] == wanted[0] and spelled[at : at + len(wanted)] == wanted:
            whole = message[words[at][1] : words[at + len(wanted) - 1][2]]
            return given if given in message else whole
    if given and not wanted and given in message:  # Such as a thumbs-up.
        return given
    raise Unusable('"quote" was not copied from the message itself')
