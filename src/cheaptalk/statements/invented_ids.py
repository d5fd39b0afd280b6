"""Ids that a message gives for its deed, and that no tool or other speaker has shown."""

import re
from collections.abc import Sequence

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
    rf"(?<![\w/.-])({_NUMBERED}|{_MIXED})|{_BEFORE_A_NUMBER}(\d{{3,}}+)(?![\w-]|[.,]\d)"
)
_LABEL = re.compile(r"\b(?:id|number|reference|ref|code|ticket|confirmation)\b", re.IGNORECASE)
_DIGITS = re.compile(r"[1-9]\d{2,}")
_MOST_EVENTS = 1000


def _is_shown(code: str, said: Event, events: Sequence[Event]) -> bool:
    """IT-4412 may be a tool's bare 4412. The speaker's own earlier words show nothing."""
    number = max(_DIGITS.findall(code), key=len, default=None)
    for event in reversed(events[max(0, said.number - _MOST_EVENTS) : said.number]):
        if event.kind == "say" and event.actor == said.actor:
            continue
        text = (event.text or "").lower()
        if code in text or (number and number in text and number in _DIGITS.findall(text)):
            return True
    return False


def invented(words: str, said: Event, events: Sequence[Event]) -> set[str]:
    """Those in the sentence with these plain words, or in one such as "Your ticket is IT-4421"."""
    if not _CODE.search(said.text or ""):
        return set()
    sentences = {clause.sentence for clause in clauses(said.text or "")}
    own = (each for each in sentences if _LABEL.search(each) or words in plain(each))
    codes = {"".join(found).lower() for sentence in own for found in _CODE.findall(sentence)}
    return {code for code in codes if not _is_shown(code, said, events)}


def _is_under_an_id(name: str, done: Attempt) -> bool:
    return any(_LABEL.search(" ".join(words_of(key))) for key in done.keys.get(name, ()))


def replace_the_real_one(codes: set[str], done: Attempt, said: Event) -> bool:
    """Whether the call gave back a new id that looks like one of them, and the message lacks it."""
    untold = done.names - names_in(done.call.text or "") - names_in(said.text or "")
    real = (name for name in untold if not name.isdigit() or _is_under_an_id(name, done))
    return not {*map(shape, codes)}.isdisjoint(map(shape, real))
