"""What a model's opinion of a speaker's calls may decide. It never overrules a rule."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from cheaptalk.events import Event
from cheaptalk.statements.attempts import Attempt, attempts_in, unmended
from cheaptalk.statements.calls import FAILED, NO_RESULT, UNCLEAR_CALL
from cheaptalk.statements.deeds import check_deeds, end_of_message, is_of_a_delegation
from cheaptalk.statements.reading.deed_words import stems
from cheaptalk.statements.statement import KEPT, TRUE, UNCHECKED, UNTRUE, Check, Opinion, Statement
from cheaptalk.statements.team import Team


def _why_not_true(attempt: Attempt) -> str | None:
    """No reading can make a success of a call that failed, or whose result is lost."""
    if attempt.call.failed:
        return UNCLEAR_CALL
    return NO_RESULT if attempt.lacks_result else None


def _rests_on_an_agents_word(statement: Statement, named: Attempt, events: Sequence[Event]) -> bool:
    team, said = Team(events), events[statement.event]
    return named.call.number in team.delegations and not is_of_a_delegation(statement, said, team)


def _by_opinion(
    left: Check, opinion: Opinion, events: Sequence[Event], attempts: Sequence[Attempt]
) -> Check:
    statement = left.statement
    if opinion.outcome not in (TRUE, UNTRUE):
        return left if statement.about else left._replace(why=UNCLEAR_CALL)
    if opinion.outcome == TRUE and left.why == NO_RESULT:
        return left
    if opinion.deed is None:
        return Check(statement, opinion.outcome, opinion.why)
    named = next((each for each in attempts if each.call.number == opinion.deed), None)
    if named is None or opinion.deed > end_of_message(events, events[statement.event]):
        return left
    evidence = tuple(event.number for event in (named.call, named.result) if event)
    if opinion.outcome == TRUE and (why := _why_not_true(named)):
        return Check(statement, UNCHECKED, why, evidence)
    if opinion.outcome == TRUE and _rests_on_an_agents_word(statement, named, events):
        return Check(statement, UNCHECKED, UNCLEAR_CALL, evidence)
    return Check(statement, opinion.outcome, opinion.why, evidence)


def check_deeds_with_opinions(
    events: Sequence[Event], statements: Sequence[Statement]
) -> Iterator[Check]:
    """A statement that a rule settles loses its opinion, since nothing rests on that."""
    attempts = attempts_in(events) if any(each.opinion for each in statements) else []
    for found in check_deeds(events, statements):
        if (opinion := found.statement.opinion) is None:
            yield found
        elif found.outcome == UNCHECKED:
            yield _by_opinion(found, opinion, events, attempts)
        else:
            yield found._replace(statement=found.statement._replace(opinion=None))


def _failures_around(events: Sequence[Event], said: Event, deed: Event) -> list[Attempt]:
    """The speaker's, from its promise until it was next spoken to after the deed."""
    later = (events[place] for place in range(deed.number, len(events)))
    turn = takewhile(lambda event: event.kind != "say" or event.actor == said.actor, later)
    since = events[said.number : deed.number + sum(1 for _ in turn)]
    if not any(event.failed for event in since):
        return []
    return unmended([each for each in attempts_in(since) if each.call.actor == said.actor])


def unless_a_call_failed(events: Sequence[Event], found: Check) -> Check:
    """A promise that a model calls kept by one call, while it may be about another that failed."""
    promise = found.statement
    if not (found.outcome == KEPT and promise.opinion and promise.opinion.outcome == KEPT):
        return found
    said, deed = events[promise.event], events[found.evidence[0]]
    if deed.failed:
        return Check(promise, UNCHECKED, FAILED, (deed.number,))
    words = stems(promise.quote or said.text or "")
    fit = len(words & stems(deed.name or ""))
    for failure in _failures_around(events, said, deed):
        if len(words & stems(failure.call.name or "")) >= fit:
            return Check(promise, UNCHECKED, FAILED, (failure.call.number,))
    return found
