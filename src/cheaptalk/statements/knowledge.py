"""Whether a speaker had been shown or told that a deed was not done as another agent had said."""

import re
from collections.abc import Sequence

from cheaptalk.events import Event
from cheaptalk.statements import details
from cheaptalk.statements.attempts import Attempt
from cheaptalk.statements.calls import FAILED, UNCLEAR_RESULT, WRONG_VALUE, Told
from cheaptalk.statements.fields import Field, parsed
from cheaptalk.statements.reading.clauses import clauses, is_negative, plain
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, Deed, admits_failure, words_of
from cheaptalk.statements.results import tells_of_a_failed_state
from cheaptalk.statements.statement import Check
from cheaptalk.statements.values import number

_LONGEST_VALUE = 300
_DISBELIEF = re.compile(
    r"\b(?:i doubt|not (?:true|correct|the case|convinced)|unconfirmed|unverified"
    r"|(?:that|this|it|which) is (?:false|untrue|wrong|incorrect)"
    r"|not (?:\w+ ){0,3}(?:confirm|verify|believe|see|find) (?:that|this|it|one)"
    r"|no (?:sign|record|evidence|trace)|(?:see|find|found|shows?) (?:none|nothing|otherwise))\b"
)
_OF_THE_FUTURE = re.compile(r"\b(?:will|may|might|should|need|worry)\b")


def _names(deed: Deed, words: str) -> bool:
    return not (deed.do | deed.done | deed.nouns).isdisjoint(words_of(words))


def _is_a_denial(words: str) -> bool:
    return admits_failure(words) or is_negative(words)


def _denies(text: str | None, deed: Deed) -> bool:
    """As "The refund failed" and "I see no refund" do."""
    stated = (each.plain for each in clauses(text or "") if not each.condition)
    return any(_names(deed, words) and _is_a_denial(words) for words in stated)


def _is_against(field: Field, look: Attempt, deed: Deed) -> bool:
    """As are `refunded: false` and `refund_status: none`."""
    words = plain(str(field.value)[:_LONGEST_VALUE].replace("_", " "))
    if _names(deed, field.key):
        return not field.value or _is_a_denial(words)
    is_about_it = _names(deed, words) or _names(deed, look.call.name or "")
    return is_about_it and field.key in ("", "status", "state", "message") and _is_a_denial(words)


def _shows_otherwise(look: Attempt, told: Told) -> bool:
    if look.result is None:
        return False
    deed, said = told.deed, number(told.statement.value or "")
    if tells_of_a_failed_state(look.result.text):
        return True
    whole = parsed(look.result.text or "")
    lists = whole.items() if isinstance(whole, dict) else [(look.call.name or "", whole)]
    if any(value == [] and _names(deed, str(key)) for key, value in lists):
        return True
    if any(_is_against(field, look, deed) for field in look.returned):
        return True
    if said is None or not (look.shows(deed) or _names(deed, look.call.name or "")):
        return False
    return details.sum_holds(said, told.words, deed, [look]) is False


def saw_otherwise(
    told: Told, checks: Sequence[Check], events: Sequence[Event], looks: Sequence[Attempt]
) -> bool:
    """By its own call, by one that the log says it was shown, or by one of these look-ups."""
    speaker = events[told.statement.event].actor
    for found in checks:
        if found.why in (FAILED, WRONG_VALUE, UNCLEAR_RESULT):
            for shown in (events[place] for place in found.evidence):
                if shown.kind == "say":
                    continue
                if shown.actor == speaker or speaker in (shown.audience or ()):
                    return True
    return any(_shows_otherwise(look, told) for look in looks)


def _admits_some_failure(text: str | None) -> bool:
    """One that it does not put down to a deed, as in "Sorry, that failed"."""
    named = [deed for deed in DEEDS.values() if deed.name != ANY]
    admitted = (each.plain for each in clauses(text or "") if admits_failure(each.plain))
    return any(not any(_names(deed, words) for deed in named) for words in admitted)


def doubts(text: str | None, deed: Deed) -> bool:
    return _denies(text, deed) or _admits_some_failure(text)


def disputes(text: str | None, deed: Deed) -> bool:
    """Whether it says that the deed may not have been done. "It will not show yet" does not."""
    stated = (each.plain for each in clauses(text or "") if not each.condition)
    return any(
        _DISBELIEF.search(words) or _denies(words, deed)
        for words in stated
        if not _OF_THE_FUTURE.search(words)
    )


def was_taken_back(deed: Deed, source: Event, later: Sequence[Event]) -> bool:
    """`later` is what the team went on to say in the speaker's hearing."""
    return any(
        doubts(said.text, deed) if said.actor == source.actor else _denies(said.text, deed)
        for said in later
    )
