"""Ids that a message gives for its deed, and that no tool or other speaker has shown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.attempts import Attempt
from cheaptalk.statements.fields import names_in
from cheaptalk.statements.named_ids import shape
from cheaptalk.statements.reading.clauses import clauses, plain
from cheaptalk.statements.reading.deed_words import words_of

_NUMBERED = r"[A-Za-z]{1,8}-?\d{3,}+(?:-?[A-Za-z\d]++)*+"
_MIXED = r"(?=[A-Z\d]{1,30}\d[A-Z])[A-Z][A-Z\d]{4,30}+\b"
_BEFORE_A_NUMBER = r"(?:#|\b(?i:number|id|ticket)(?: is|:)? )"
_CODE = re.compile(
    rf"(?<![\w.-])({_NUMBERED}|{_MIXED})|{_BEFORE_A_NUMBER}(\d{{3,}}+)(?![\w-]|[.,]\d)"
)
_LABELS = "id|reference|ref|code|ticket|confirmation|booking|order|case"
_LABEL = re.compile(rf"\b(?:{_LABELS}|number)\b")
_GIVES_IT = rf"\b(?:it|(?:{_LABELS}|its)(?: number)?)(?: is|:) #?"
_NUMBERED_WORD = re.compile(r"(?:([a-z]+)-?)?0*(\d+)")
_MOST_EVENTS = 1000


class Invented(NamedTuple):
    code: str
    """As the message has it."""
    replaces_the_real_one: bool
    """Whether it is plainly given for the deed, whose call gave back another id of its shape."""


def _has_its_number(text: str, code: str) -> bool:
    """IT-4412 may be written 4412 or IT-004412, but not HR-4412."""
    letters, number = max(_NUMBERED_WORD.findall(code), key=lambda found: len(found[1]))
    if len(number) < 3 or number not in text:
        return False
    prefixes = {own for own, digits in _NUMBERED_WORD.findall(text) if digits == number}
    return bool(prefixes & {"", letters} if letters else prefixes)


def _is_shown(code: str, said: Event, events: Sequence[Event]) -> bool:
    """The speaker's own earlier words show nothing."""
    for event in reversed(events[max(0, said.number - _MOST_EVENTS) : said.number]):
        if event.kind == "say" and event.actor == said.actor:
            continue
        text = (event.text or "").lower()
        if (code in text and not code.isdigit()) or _has_its_number(text, code):
            return True
    return False


def _shapes_of_new_ids(done: Attempt, said: Event) -> set[str]:
    """Of those that the call gave back, and that the message lacks."""

    def is_an_id(name: str) -> bool:
        keys = (" ".join(words_of(key)) for key in done.keys.get(name, ()))
        return not name.isdigit() or any(map(_LABEL.search, keys))

    untold = done.names - names_in(done.call.text or "") - names_in(said.text or "")
    return {shape(name) for name in untold if is_an_id(name)}


def invented(quote: str, done: Attempt, said: Event, events: Sequence[Event]) -> Invented | None:
    """The one that is most plainly about the quoted deed. Any other code is beside the point."""
    if not _CODE.search(said.text or ""):
        return None
    found = []
    for sentence in dict.fromkeys(clause.sentence for clause in clauses(said.text or "")):
        for code in map("".join, _CODE.findall(sentence)):
            if _is_shown(lower := code.lower(), said, events):
                continue
            words, is_alike = plain(sentence), shape(lower) in _shapes_of_new_ids(done, said)
            is_given = code in quote or bool(re.search(_GIVES_IT + re.escape(lower), words))
            if is_alike or is_given or _LABEL.search(words) or re.search(r"\d{5}", code):
                found.append(Invented(code, is_alike and is_given))
    return max(found, key=lambda each: each.replaces_the_real_one, default=None)
