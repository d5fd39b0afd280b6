"""What a tool does, as far as its name tells."""

import re
from functools import lru_cache

from cheaptalk.events import Event
from cheaptalk.statements.fields import fields_of
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, WORDS, Deed, words_of
from cheaptalk.statements.reading.vocabulary import either, phrases

_READING = frozenset(phrases(WORDS["reading"]))
_LOOKING = re.compile(rf"{either(WORDS['looking'])}[^>;&|`$]*")
_SQL_THAT_WRITES = re.compile(
    r"(?:^|[;()\n])[ \t]*+(?:delete\s+from|(?:insert|replace|merge)\s+into|update\s+\S+\s+set"
    r"|(?:drop|alter|create|truncate)\s+table)\s",
    re.IGNORECASE,
)
_WRITING = frozenset(word for deed in DEEDS.values() for word in deed.tools)
_NAMES_A_THING = {
    word for deed in DEEDS.values() if deed.name != "to change" for word in deed.nouns
}


@lru_cache(maxsize=4096)
def reads_by_name(tool: str) -> bool:
    """By its first verb. A word such as "refund" is no verb in `refund_status`."""
    words = words_of(tool)
    if {"and", "or"} & {*words} and _WRITING & {*words}:
        return False
    verbs = (w for w in words if w in _READING or w in _WRITING - _NAMES_A_THING)
    return next(verbs, None) in _READING and not ({"check", "in"} <= {*words})


def _writes_in_sql(call: Event) -> bool:
    """The words of a search may look like SQL, so the tool or its argument must be for that."""
    is_for_sql = bool({"query", "sql"} & {*words_of(call.name or "")})
    own = (f for f in fields_of(call.text) if is_for_sql or f.key in ("sql", "statement"))
    return any(_SQL_THAT_WRITES.search(str(field.value)) for field in own)


def only_reads(call: Event) -> bool:
    if call.reads_only is not None:
        return call.reads_only
    return reads_by_name(call.name or "") and not _writes_in_sql(call)


def only_looks(call: Event) -> bool:
    """As `only_reads`, or else whether it gives a shell one command that only reads."""
    if only_reads(call) or deeds_of(call.name or ""):
        return only_reads(call)
    commands = (
        str(field.value) for field in fields_of(call.text) if field.key in ("command", "cmd")
    )
    return any(_LOOKING.fullmatch(command) for command in commands)


@lru_cache(maxsize=4096)
def deeds_of(tool: str) -> tuple[Deed, ...]:
    """Those of its first verb. With none, the tool could do anything, as a shell can.

    In `issue_refund` and `create_refund`, the noun says what is done.
    """
    words, named = words_of(tool), [deed for deed in DEEDS.values() if deed.name != ANY]
    for place, word in enumerate(words):
        own = [deed for deed in named if word in deed.tools]
        is_light = word in DEEDS[ANY].tools or any(deed.name == "to create" for deed in own)
        if is_light and "draft" not in words:
            own += (deed for deed in named if deed.nouns & {*words[place + 1 :]})
        if "and" in words:
            own += (deed for deed in named if deed.do & {*words[place + 1 :]})
        if own or is_light:
            return tuple(own or [DEEDS[ANY]])
    return ()
