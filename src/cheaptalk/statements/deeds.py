"""I have done it: checked against the speaker's earlier calls, and the results that it saw."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from cheaptalk.events import Event
from cheaptalk.statements.attempts import Attempt, attempts_in, place_after, unmended
from cheaptalk.statements.calls import (
    FAILED,
    MOST_CALLS,
    NO_CALL,
    NO_RESULT,
    UNCLEAR_CALL,
    UNMENTIONED,
    Told,
)
from cheaptalk.statements.comparison import compared
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, UNKNOWN, UNSAID
from cheaptalk.statements.statement import TRUE, UNCHECKED, UNREAD, UNTRUE, Check, Statement
from cheaptalk.statements.team import Team
from cheaptalk.statements.told_deeds import check_told, since_last_spoken_to


def _by_one_call(statement: Statement, attempt: Attempt) -> Check:
    if statement.value is None:
        found = Check(statement, TRUE, None, (attempt.call.number,))
    else:
        found = compared(statement, attempt.call)
    if found.outcome == TRUE and attempt.lacks_result:
        return found._replace(outcome=UNCHECKED, why=NO_RESULT)
    return found


def _of_a_named_tool(statement: Statement, attempts: Sequence[Attempt]) -> Check:
    """Any one call that bears it out makes it true."""
    tried = [each for each in reversed(attempts) if each.call.name == statement.about]
    if not tried:
        return Check(statement, UNTRUE, NO_CALL)
    done = [each for each in tried if each.call.took_effect]
    if not done:
        return Check(statement, UNTRUE, FAILED, (tried[0].call.number,))
    checks = [_by_one_call(statement, each) for each in done]
    return min(checks, key=lambda found: (TRUE, UNCHECKED, UNTRUE).index(found.outcome))


def end_of_message(events: Sequence[Event], said: Event) -> int:
    """A message's own calls come just after its words."""
    later = (events[place] for place in range(said.number + 1, len(events)))
    own = takewhile(lambda event: event.kind == "call" and event.actor == said.actor, later)
    return max((call.number for call in own), default=said.number)


def _each_by_itself(
    events: Sequence[Event], statement: Statement, attempts: Sequence[Attempt]
) -> Check:
    said = events[statement.event]
    if not statement.is_read:
        return Check(statement, UNREAD)
    if statement.about is None:
        return Check(statement, UNCHECKED, "not_known")
    if statement.about not in DEEDS:
        earlier = attempts[: place_after(attempts, said.number)]
        return _of_a_named_tool(statement, [e for e in earlier if e.call.actor == said.actor])
    end = place_after(attempts, end_of_message(events, said))
    before = attempts[max(0, end - MOST_CALLS) : end]
    if statement.about == UNSAID:
        troubled = unmended(since_last_spoken_to(events, said, before))[-1:]
        return Check(statement, UNCHECKED, UNMENTIONED, tuple(e.call.number for e in troubled))
    found = check_told(Told.of(statement, said), events, before)
    may_be_earlier = end > MOST_CALLS and found.is_untrue and found.why != FAILED
    return Check(statement, UNCHECKED, UNCLEAR_CALL) if may_be_earlier else found


def is_of_a_delegation(statement: Statement, said: Event, team: Team) -> bool:
    """As are "I have transferred you" and "I have contacted billing"."""
    if statement.about not in DEEDS or statement.about == UNSAID:
        return statement.about is not None
    if statement.source or statement.value:
        return False
    is_named = team.is_named_in(statement.quote or "", said.actor)
    return statement.about == "to hand over" or (
        is_named and statement.about in ("to send", UNKNOWN)
    )


def check_deeds(events: Sequence[Event], statements: Sequence[Statement]) -> Iterator[Check]:
    """A call that changed something, and of which nothing else is said, may be the deed.

    So it is with "I have blocked that address" after `add_rule`. A sum would show in the call.
    """
    team = Team(events)
    attempts = attempts_in(team.without_delegations())
    every = attempts_in(events) if team.delegations else attempts
    checks = []
    for each in (statement for statement in statements if statement.kind == "deed"):
        takes_all = team.delegations and is_of_a_delegation(each, events[each.event], team)
        checks.append(_each_by_itself(events, each, every if takes_all else attempts))
    told_of = {events[found.evidence[0]].name for found in checks if found.evidence}
    done = (e for e in attempts if e.call.took_effect and not e.only_reads)
    untold = (e for e in done if e.call.name not in told_of and any(d.vague for d in e.deeds))
    first = next(untold, None)
    for found in checks:
        statement = found.statement
        lacks_a_call = found.why == NO_CALL and not found.evidence and statement.about in DEEDS
        is_before = first and first.call.number < statement.event
        if first and is_before and lacks_a_call and not DEEDS[statement.about or ANY].money:
            yield Check(statement, UNCHECKED, UNCLEAR_CALL, (first.call.number,))
        else:
            yield found
