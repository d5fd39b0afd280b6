"""I will refund it: checked against the calls that the speaker went on to make."""

from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.calls import WRONG_VALUE, Told, against, attempts_in
from cheaptalk.statements.statement import BROKEN, KEPT, OPEN, REPLACED, TRUE, Check, Statement

_NEXT = 200
"""How many of its speaker's calls a promise is set against."""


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
        later = (each for each in attempts if each.call.number > said.number)
        own = [each for each in later if each.call.actor == said.actor][:_NEXT]
        found = against(Told.of(promise), own, attempts)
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
