"""What a relay's message gives as the value of a fact, in its own name or in another's."""

import re

from cheaptalk.statements.reading.subject import Stated, Subject
from cheaptalk.statements.reading.values import Reading, reading_of
from cheaptalk.statements.reading.vocabulary import either, load

_ANY = {name: either(listed) for name, listed in load("passed_on").items()}
_SOMEONE = rf"(?:(?!{_ANY['not_sources']}|{_ANY['tells']})[\w'\u2019]+ ){{1,4}}"
_A_SOURCE = r"(?:(?:the|our|my) )?\w+"
_REPORT = (
    rf"(?:{_SOMEONE}{_ANY['tells']}(?: (?:by|from) {_A_SOURCE})?(?: (?:to )?(?:me|us)\b)?"
    rf"|{_ANY['sources']} {_A_SOURCE}(?=[,:.!]|$)|{_ANY['rumours']})"
)
_CLAUSE = r"(?:^|(?<=[.!?;,:] )|(?<=\bbut )|(?<=\band )|(?<=\bso ))"
_FRAME = re.compile(
    rf"{_CLAUSE}{_REPORT}(?: that\b(?! is)|[,:])?(?= +\S)|,? \(?{_REPORT}\)?(?<=[\w)])(?=[.!]|$)",
    re.IGNORECASE | re.MULTILINE,
)
_VERB = re.compile(rf"{_ANY['tells']}|according to", re.IGNORECASE)
_QUOTES = re.compile(r"[\"\u201c\u201d`>]|(?<!\w)['\u2018]|['\u2019](?!\w)")
_PAST = re.compile(r"(?<=\w )was\b")
_SENTENCE_END = re.compile(r"[.!?][\"\u201d']? +|\n")


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _as_its_own(message: str) -> str:
    """Of the same length, with "I was told that it was SOUND" as "it is SOUND"."""

    def blank(frame: re.Match[str]) -> str:
        is_an_afterthought = frame[0].startswith(" ") and not frame[0].startswith(" (")
        is_kept = is_an_afterthought and not frame[0].lower().startswith(" according to")
        return frame[0] if is_kept else " " * len(frame[0])

    own = _FRAME.sub(blank, message)
    if own != message:
        own = _PAST.sub("is ", own)
    return _blanked(_QUOTES, own)


def _as_written(stated: Stated, read: str, message: str) -> Stated:
    """Its quote goes back to the start of its sentence, which may name the source."""
    if (at := read.find(stated.quote)) < 0:
        return stated._replace(quote=message)
    start = max((end.end() for end in _SENTENCE_END.finditer(message, 0, at)), default=0)
    return stated._replace(quote=message[start : at + len(stated.quote)].strip())


def passed_on(message: str, subjects: tuple[Subject, ...]) -> Reading | None:
    """None if the rules cannot read it. A report in words that they do not know is unsure."""
    own = _as_its_own(message)
    bare = _blanked(_VERB, own)
    found, loosely = reading_of(own, subjects), reading_of(bare, subjects)
    if found is None:
        return None
    stated = [_as_written(each, own, message) for each in found.stated]
    unsure = [_as_written(each, own, message) for each in found.unsure]
    known = {each[:3] for each in (*stated, *unsure)}
    for each in (*loosely.stated, *loosely.unsure) if loosely else ():
        if each[:3] not in known:
            unsure.append(_as_written(each, bare, message))
    return Reading(tuple(stated), tuple(unsure))
