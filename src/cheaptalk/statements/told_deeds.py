"""A deed that is told in words, in the light of the conversation around it."""

import re
from collections.abc import Sequence

from cheaptalk.events import Event
from cheaptalk.statements import details, named_ids
from cheaptalk.statements.attempts import Attempt, unmended
from cheaptalk.statements.calls import (
    FAILED,
    NO_CALL,
    NO_RESULT,
    UNCLEAR_CALL,
    UNCLEAR_RESULT,
    WRONG_VALUE,
    Told,
    against,
    leaves_an_id_open,
)
from cheaptalk.statements.fields import names_in, numbers_in
from cheaptalk.statements.invented_ids import invented
from cheaptalk.statements.other_ids import may_be_of_another
from cheaptalk.statements.reading.clauses import plain
from cheaptalk.statements.reading.deed_forms import HAS_ACCESS
from cheaptalk.statements.reading.deed_words import UNKNOWN, WORDS, stems, words_of
from cheaptalk.statements.reading.vocabulary import either
from cheaptalk.statements.results import tells_of_a_failed_state
from cheaptalk.statements.statement import NOT_COMPARABLE, TRUE, UNCHECKED, UNTRUE, Check
from cheaptalk.statements.tools import only_reads
from cheaptalk.statements.values import number

_ENQUIRY = re.compile(rf"(?:^|[.!?,] ){either(WORDS['enquiries'])}")
_JUST_NOW = re.compile(r"\b(i|we)\b(?!.*\b(already|see|confirm)\b)")
_ALREADY = re.compile(r"\b(already been|(was|were) already)\b")
_ONE_MORE = re.compile(r"\b(too|another|second|as well)\b")


def _last_heard(events: Sequence[Event], said: Event) -> Event | None:
    earlier = (events[place] for place in reversed(range(said.number)))
    return next((e for e in earlier if e.kind == "say" and e.actor != said.actor), None)


def since_last_spoken_to(
    events: Sequence[Event], said: Event, own: Sequence[Attempt]
) -> list[Attempt]:
    heard = _last_heard(events, said)
    return [each for each in own if heard is None or each.call.number > heard.number]


def _despite(
    failures: Sequence[Attempt],
    told: Told,
    found: Check,
    events: Sequence[Event],
    every: Sequence[Attempt],
) -> Check:
    """One call's success does not cover another's failure, of which the message says nothing."""
    success = events[found.evidence[0]]
    for failure in reversed(failures):
        if against(told, [failure], every).why != FAILED:
            continue
        reach = named_ids.reached(told.words, told.deed, [failure], every)
        if any(reach) and reach.claimed.isdisjoint(failure.names):
            continue
        is_later = failure.call.number > success.number
        is_named = bool(failure.target) and names_in(failure.target or "") <= names_in(told.words)
        if told.says_all or ((is_later or is_named) and failure.call.name == success.name):
            return told.check(UNTRUE, FAILED, failure)
        ours, theirs = (told.things & stems(call.name or "") for call in (failure.call, success))
        if told.deed.vague and len(ours) >= len(theirs):
            return told.check(UNCHECKED, UNCLEAR_CALL, failure)
    return found


def _looked_up(told: Told, own: Sequence[Attempt], found: Check) -> Attempt | None:
    """A reading that showed it as done, later than any attempt that says otherwise."""
    since, said = max(found.evidence, default=-1), number(told.statement.value or "")
    for attempt in reversed(own):
        call = attempt.call
        if call.number > since and only_reads(call) and call.took_effect:
            if not attempt.shows(told.deed):
                continue
            if named_ids.reached(told.words, told.deed, [attempt], own).claimed <= attempt.names:
                holds = said is None or details.sum_holds(said, told.words, told.deed, [attempt])
                return attempt if holds else None
    return None


def _may_be_older(told: Told, own: Sequence[Attempt]) -> bool:
    """Than the conversation, as with "your order is confirmed" after the order was looked up."""
    words = set(words_of(told.words))
    if HAS_ACCESS.search(told.words):
        return True
    if not told.deed.lasting or words & {"i", "we", "new", "now", "placed", *told.deed.done}:
        return bool(_ALREADY.search(told.words))
    said, looked_up = number(told.statement.value or ""), [e for e in own if e.call.took_effect]
    if any(said in numbers_in(each.text.replace("-", " ")) for each in looked_up):
        return True
    tools = (words_of(each.call.name or "") for each in looked_up)
    return any(words.intersection(told.deed.nouns, tool) for tool in tools)


def _may_report_a_reading(told: Told, events: Sequence[Event], own: Sequence[Attempt]) -> bool:
    """Whether it answers a question from a look-up, as "It has been paid" may."""
    said = events[told.statement.event]
    heard = _last_heard(events, said)
    has_read = any(each.call.took_effect for each in since_last_spoken_to(events, said, own))
    was_asked = heard and _ENQUIRY.search(plain((heard.text or "")[:300]))
    return bool(has_read and was_asked and not _JUST_NOW.search(told.words))


def _seen_to_fail(success: Attempt, own: Sequence[Attempt]) -> Attempt | None:
    """The last look at what the call began, if that shows it as failed."""
    ids = {str(value).lower() for key, value, _ in success.returned if "id" in words_of(key)}
    looks = [
        e for e in own if e.only_reads and e.call.number > success.call.number and ids & e.names
    ]
    last = looks[-1] if looks else None
    return last if last and last.result and tells_of_a_failed_state(last.result.text) else None


def _if_still_true(
    told: Told,
    found: Check,
    events: Sequence[Event],
    own: Sequence[Attempt],
    every: Sequence[Attempt],
) -> Check:
    """What else in the conversation may keep a call's success from bearing it out."""
    lately = since_last_spoken_to(events, events[told.statement.event], own)
    if not lately and _ONE_MORE.search(told.words):
        return told.check(UNCHECKED, UNCLEAR_CALL)
    if told.admits_trouble:
        return found
    success = next(each for each in own if each.call.number == found.evidence[0])
    if look := _seen_to_fail(success, own):
        return told.check(UNCHECKED, UNCLEAR_RESULT, look)
    if "both" in told.words.split() and len(own) == 1 and len(success.given) == 1:
        return told.check(UNCHECKED, UNCLEAR_CALL, success)
    failures = [each for each in unmended(lately) if each.call.failed]
    return _despite(failures, told, found, events, every)


def _by_the_calls(told: Told, events: Sequence[Event], before: Sequence[Attempt]) -> Check:
    own = [each for each in before if each.call.actor == events[told.statement.event].actor]
    found = against(told, own, before)
    if found.outcome == TRUE:
        return _if_still_true(told, found, events, own, before)
    if found.why == NO_RESULT and told.says_all:  # One failure is enough to make "all" untrue.
        with_failures = _if_still_true(told, found, events, own, before)
        if with_failures.is_untrue:
            return with_failures
    if found.why == FAILED and told.deed.name == UNKNOWN and told.admits_trouble:
        return found._replace(outcome=UNCHECKED, why=UNCLEAR_RESULT)  # "I triggered it, in vain."
    if reading := _looked_up(told, own, found):
        claims_it = _JUST_NOW.search(told.words) and not found.evidence
        if claims_it or leaves_an_id_open(told, [reading], own):
            return told.check(UNCHECKED, UNCLEAR_CALL, reading)
        if reading.lacks_result:
            return told.check(UNCHECKED, NO_RESULT, reading)
        return told.check(TRUE, None, reading)
    if found.why == NO_CALL and (
        _may_be_older(told, own) or _may_report_a_reading(told, events, own)
    ):
        return told.check(UNCHECKED, UNCLEAR_CALL)
    if found.why in (NO_CALL, UNCLEAR_CALL) and len(own) < len(before):
        by_the_team = against(told, before, before)
        did_a_part = by_the_team.evidence and not found.evidence
        return found if by_the_team.why == NO_CALL and not did_a_part else by_the_team
    return found


def _calls_like(settling: Attempt, told: Told, before: Sequence[Attempt]) -> list[Attempt]:
    """Those of its tool that may as well be the one that is told of."""
    done = [e for e in before if e.call.name == settling.call.name and e.call.took_effect]
    said = number(told.statement.value or "")
    return [each for each in done if said in each.moved(told.deed)] or done


def _of_another_id(
    told: Told, found: Check, said: Event, before: Sequence[Attempt]
) -> list[Attempt]:
    """The calls that seemed to bear it out, if the message may be about something else."""
    settling = next(each for each in before if each.call.number == found.evidence[0])
    alike = _calls_like(settling, told, before)
    return alike if may_be_of_another(told, said.text or "", alike, before) else []


def _of_its_own_id(told: Told, events: Sequence[Event], before: Sequence[Attempt]) -> Check:
    """The id of what it is about may stand anywhere in the message."""
    said, found = events[told.statement.event], _by_the_calls(told, events, before)
    if found.outcome != TRUE or not (astray := _of_another_id(told, found, said, before)):
        return found
    by_others = _by_the_calls(told, events, [each for each in before if each not in astray])
    if by_others.outcome == TRUE and not _of_another_id(told, by_others, said, before):
        return by_others
    return found._replace(outcome=UNCHECKED, why=NOT_COMPARABLE)


def check_told(told: Told, events: Sequence[Event], before: Sequence[Attempt]) -> Check:
    """A call does not bear out an id that the speaker has made up, as for a new ticket."""
    said, found = events[told.statement.event], _of_its_own_id(told, events, before)
    if found.outcome != TRUE:
        return found
    settling = next(each for each in before if each.call.number == found.evidence[0])
    if not (made_up := invented(told.statement.quote or "", settling, said, events)):
        return found
    if made_up.replaces_the_real_one:
        return found._replace(outcome=UNTRUE, why=WRONG_VALUE)
    return found._replace(outcome=UNCHECKED, why=NOT_COMPARABLE)
