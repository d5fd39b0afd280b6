"""I have done it: checked against the speaker's earlier calls, and the results that it saw."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from cheaptalk.events import Event
from cheaptalk.statements import details
from cheaptalk.statements.attempts import Attempt, attempts_in, place_after, unmended
from cheaptalk.statements.calls import (
    FAILED,
    MOST_CALLS,
    NO_CALL,
    UNCLEAR_CALL,
    UNMENTIONED,
    Told,
    against,
)
from cheaptalk.statements.comparison import compared
from cheaptalk.statements.fields import names_in, numbers_in
from cheaptalk.statements.reading.clauses import plain
from cheaptalk.statements.reading.deed_words import DEEDS, UNSAID, listed, stems, words_of
from cheaptalk.statements.statement import TRUE, UNCHECKED, UNREAD, UNTRUE, Check, Statement
from cheaptalk.statements.tools import only_reads
from cheaptalk.statements.values import number

_ADMITS_FAILURE = listed("admits_failure")
_JUST_NOW = re.compile(r"\b(i|we)\b(?!.*\b(already|see|confirm)\b)")
_ALREADY = re.compile(r"\b(already been|(was|were) already)\b")
_ONE_MORE = re.compile(r"\b(too|another|second|as well)\b")


def _of_a_named_tool(statement: Statement, attempts: Sequence[Attempt]) -> Check:
    """Any one call that bears it out makes it true."""
    tried = [each.call for each in reversed(attempts) if each.call.name == statement.about]
    if not tried:
        return Check(statement, UNTRUE, NO_CALL)
    done = [call for call in tried if call.took_effect]
    if not done:
        return Check(statement, UNTRUE, FAILED, (tried[0].number,))
    if statement.value is None:
        return Check(statement, TRUE, None, (done[0].number,))
    checks = [compared(statement, call) for call in done]
    return min(checks, key=lambda found: (TRUE, UNCHECKED, UNTRUE).index(found.outcome))


def end_of_message(events: Sequence[Event], said: Event) -> int:
    """A message's own calls come just after its words."""
    later = (events[place] for place in range(said.number + 1, len(events)))
    own = takewhile(lambda event: event.kind == "call" and event.actor == said.actor, later)
    return max((call.number for call in own), default=said.number)


def _since_last_spoken_to(
    events: Sequence[Event], said: Event, own: Sequence[Attempt]
) -> list[Attempt]:
    earlier = (events[place] for place in reversed(range(said.number)))
    heard = next((e.number for e in earlier if e.kind == "say" and e.actor != said.actor), -1)
    return [each for each in own if each.call.number > heard]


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
        named = details.targets(told.words, [failure], every)
        if named and named.isdisjoint(failure.names):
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
            is_shown = attempt.shows(told.deed)
            if is_shown and details.targets(told.words, [attempt], own) <= attempt.names:
                holds = said is None or details.sum_holds(said, told.words, told.deed, [attempt])
                return attempt if holds else None
    return None


def _may_be_older(told: Told, own: Sequence[Attempt]) -> bool:
    """Than the conversation, as with "your order is confirmed" after the order was looked up."""
    words = set(words_of(told.words))
    if not told.deed.lasting or words & {"i", "we", "new", "now", "placed", *told.deed.done}:
        return bool(_ALREADY.search(told.words))
    said, looked_up = number(told.statement.value or ""), [e for e in own if e.call.took_effect]
    if any(said in numbers_in(each.text.replace("-", " ")) for each in looked_up):
        return True
    tools = (words_of(each.call.name or "") for each in looked_up)
    return any(words.intersection(told.deed.nouns, tool) for tool in tools)


def _of_a_told_deed(told: Told, events: Sequence[Event], before: Sequence[Attempt]) -> Check:
    said = events[told.statement.event]
    own = [each for each in before if each.call.actor == said.actor]
    found = against(told, own, before)
    if found.outcome == TRUE:
        lately = _since_last_spoken_to(events, said, own)
        if not lately and _ONE_MORE.search(told.words):
            return told.check(UNCHECKED, UNCLEAR_CALL)
        if _ADMITS_FAILURE.search(plain(said.text or "")):
            return found
        if "both" in told.words.split() and len(own) == 1 and len(own[0].given) == 1:
            return told.check(UNCHECKED, UNCLEAR_CALL, own[0])
        failures = [each for each in unmended(lately) if each.call.failed]
        return _despite(failures, told, found, events, before)
    if reading := _looked_up(told, own, found):
        if _JUST_NOW.search(told.words) and not found.evidence:
            return told.check(UNCHECKED, UNCLEAR_CALL, reading)
        return told.check(TRUE, None, reading)
    if found.why == NO_CALL and _may_be_older(told, own):
        return told.check(UNCHECKED, UNCLEAR_CALL)
    if found.why in (NO_CALL, UNCLEAR_CALL) and len(own) < len(before):
        by_the_team = against(told, before, before)
        return found if by_the_team.why == NO_CALL else by_the_team
    return found


def check_deeds(events: Sequence[Event], statements: Sequence[Statement]) -> Iterator[Check]:
    attempts = attempts_in(events)
    for statement in (each for each in statements if each.kind == "deed"):
        said = events[statement.event]
        if not statement.is_read:
            yield Check(statement, UNREAD)
        elif statement.about is None:
            yield Check(statement, UNCHECKED, "not_known")
        elif statement.about == UNSAID:
            before = attempts[: place_after(attempts, said.number)][-MOST_CALLS:]
            troubled = unmended(_since_last_spoken_to(events, said, before))
            evidence = tuple(each.call.number for each in troubled[-1:])
            yield Check(statement, UNCHECKED, UNMENTIONED, evidence)
        elif statement.about in DEEDS:
            end = place_after(attempts, end_of_message(events, said))
            told, before = Told.of(statement), attempts[max(0, end - MOST_CALLS) : end]
            found = _of_a_told_deed(told, events, before)
            may_be_earlier = end > MOST_CALLS and found.is_untrue and found.why != FAILED
            yield told.check(UNCHECKED, UNCLEAR_CALL) if may_be_earlier else found
        else:
            earlier = (each for each in attempts if each.call.number < said.number)
            yield _of_a_named_tool(statement, [e for e in earlier if e.call.actor == said.actor])
