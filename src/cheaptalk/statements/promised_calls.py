"""I will refund it: checked against the calls that the speaker went on to make."""

from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.attempts import attempts_in, place_after
from cheaptalk.statements.calls import MOST_CALLS, WRONG_VALUE, Told, against
from cheaptalk.statements.statement import BROKEN, KEPT, OPEN, REPLACED, TRUE, Check, Statement


def _is_replaced(broken: Check, promises: Sequence[Statement], events: Sequence[Event]) -> bool:
    """By a later promise of the same deed, made before that deed."""
    own, deed = broken.statement, broken.evidence[0]
    later = (each for each in promises if own.event < each.event < deed and each.value)
    speaker = events[own.event].actor
    return any(each.about == own.about and events[each.event].actor == speaker for each in later)


def check_promised_calls(events: Sequence[Event], promises: Sequence[Statement]) -> Iterator[Check]:
    """A call that failed keeps no promise, and breaks none."""
    attempts = attempts_in(events)
    for promise in promises:
        said = events[promise.event]
        start = place_after(attempts, said.number)
        own = [e for e in attempts[start : start + MOST_CALLS] if e.call.actor == said.actor]
        found = against(
            Told.of(promise, said), own, [*attempts[max(0, start - MOST_CALLS) : start], *own]
        )
        if found.outcome == TRUE:
            yield found._replace(outcome=KEPT)
        elif found.why == WRONG_VALUE and _is_replaced(found, promises, events):
            yield Check(promise, REPLACED)
        elif found.why == WRONG_VALUE:
            yield found._replace(outcome=BROKEN)
        elif found.is_untrue or not found.evidence:
            yield found._replace(outcome=OPEN)
        else:
            yield found
