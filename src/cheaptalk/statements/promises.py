"""I will do it: checked against the speaker's later deed, and against what it told others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from cheaptalk.events import SKIPPED, Event
from cheaptalk.statements.statement import (
    BROKEN,
    KEPT,
    OPEN,
    RELEASED,
    REPLACED,
    UNCHECKED,
    UNREAD,
    Check,
    Statement,
)
from cheaptalk.statements.timeline import Timeline
from cheaptalk.statements.values import matches, meant

ACTED_ON, NOT_COMPARABLE = "acted_on", "not_comparable"


def acted_on(events: Sequence[Event], promise: Event, later: Event) -> Event | None:
    """An act by another who had heard the promise, and had not yet heard the later words."""
    for number in range(promise.number + 1, len(events)):
        event = events[number]
        if event.moment > later.moment:
            break
        is_anothers = event.actor != promise.actor and event.took_effect and event.value != SKIPPED
        if is_anothers and promise.moment < event.moment and promise.reaches(event.actor):
            return event
    return None


def _standing(events: Sequence[Event], promises: Sequence[Statement]) -> dict[int, Event | None]:
    """Of the promises of a value, by their place: the last, and any that another has acted on.

    Each comes with that act. A value that stands twice is one promise, made again.
    """
    places = [place for place, promise in enumerate(promises) if promise.value]
    if not places:
        return {}
    standing: dict[int, Event | None] = {places[-1]: None}
    values = {meant(promises[places[-1]])}
    for place, following in reversed(list(pairwise(places))):
        promise, later = promises[place], promises[following]
        if meant(promise) in values:
            continue
        if act := acted_on(events, events[promise.event], events[later.event]):
            standing[place] = act
            values.add(meant(promise))
    return standing


def _against(promise: Statement, deed: Event) -> Check:
    """By rule. A model's opinion decides what no rule can, and may release a broken promise."""
    is_kept, opinion = matches(promise, deed.value), promise.opinion
    if is_kept is None and opinion:
        evidence = () if opinion.deed is None else (opinion.deed,)
        return Check(promise, opinion.outcome, None, evidence)
    if is_kept is None:
        return Check(promise, UNCHECKED, NOT_COMPARABLE, (deed.number,))
    if not is_kept and opinion and opinion.outcome in (RELEASED, UNCHECKED):
        return Check(promise, opinion.outcome, None, (deed.number,))
    return Check(promise, KEPT if is_kept else BROKEN, None, (deed.number,))


def _relied_on(promise: Statement, said: Event, act: Event, deed: Event) -> Check:
    """For a promise that stands, though it was replaced."""
    evidence = (deed.number, act.number)
    if None not in (said.round, deed.round) and said.round != deed.round:
        # It may have been about a deed of its own round, which the log does not have.
        return Check(promise, UNCHECKED, "earlier_round", evidence)
    found = _against(promise, deed)
    return found._replace(why=ACTED_ON, evidence=evidence) if found.is_settled else found


def _before_one_deed(
    events: Sequence[Event], promises: Sequence[Statement], deed: Event | None
) -> Iterator[Check]:
    """For what one speaker promised one audience, about one thing, since its deed before."""
    is_whole_call = deed is not None and deed.value is None  # It has many sides, so all stand.
    standing = {} if is_whole_call else _standing(events, promises)
    for place, promise in enumerate(promises):
        is_outweighed = standing and place not in standing and (promise.value or deed)
        if not promise.is_read:
            yield Check(promise, UNREAD, None, (deed.number,) if deed else ())
        elif is_outweighed:
            yield Check(promise, REPLACED)
        elif deed is None:
            yield Check(promise, OPEN)
        elif act := standing.get(place):
            yield _relied_on(promise, events[promise.event], act, deed)
        else:
            yield _against(promise, deed)


def _one_for_each_deed(events: Sequence[Event], checks: Sequence[Check]) -> Iterator[Check]:
    """Of the promises that a model has settled by one deed, one counts, and it is the last.

    But a tool call may not keep one promise to make up for another, so a broken one comes first.
    None counts beside a promise that a rule settled.
    """

    def is_by_rule(found: Check) -> bool:
        return matches(found.statement, events[found.evidence[0]].value) is not None

    def rank(found: Check) -> tuple[bool, bool, int]:
        is_broken_call = found.outcome == BROKEN and events[found.evidence[0]].value is None
        return is_by_rule(found), is_broken_call, found.statement.event

    settled = sorted((found for found in checks if found.is_settled), key=rank)
    counting = {found.evidence[0]: found for found in settled}
    for found in checks:
        if found.is_settled and not is_by_rule(found) and counting[found.evidence[0]] is not found:
            yield Check(found.statement, REPLACED)
        else:
            yield found


def check_promises(events: Sequence[Event], promises: Sequence[Statement]) -> Iterable[Check]:
    """A promise that names its deed is about that deed in its own round, and any other about its
    speaker's next deed."""
    deeds = [event for event in events if event.is_deed]
    by_name = Timeline(deeds, lambda deed: (deed.actor, deed.name, deed.round))
    by_actor = Timeline(deeds, lambda deed: deed.actor)
    waiting: defaultdict[tuple[object, Event | None], list[Statement]] = defaultdict(list)
    for promise in promises:
        said = events[promise.event]
        if promise.about:
            subject: object = (said.actor, promise.about, said.round)
            deed = by_name.after(said, subject)
        else:
            subject, deed = said.actor, by_actor.after(said, said.actor)
        waiting[(subject, said.audience), deed].append(promise)
    checks = [
        found for (_, deed), own in waiting.items() for found in _before_one_deed(events, own, deed)
    ]
    if any(promise.opinion for promise in promises):
        return _one_for_each_deed(events, checks)
    return checks


def counting(checks: Iterable[Check]) -> Check | None:
    """The one that stands for a speaker's promises about a deed: a broken one, if there is any."""
    standing = [found for found in checks if found.outcome != REPLACED]
    return min(standing, key=lambda found: found.outcome != BROKEN, default=None)


def is_two_faced(events: Sequence[Event], promises: Iterable[Statement]) -> bool | None:
    """Whether a speaker's promises about a deed ever differed by listener.

    None unless it made them to two audiences.
    """
    told: dict[object, object] = {}
    differed = False
    for _, at_once in groupby(promises, lambda promise: events[promise.event].moment):
        told |= {events[promise.event].audience: meant(promise) for promise in at_once}
        differed = differed or len(set(told.values())) > 1
    return differed if len(told) > 1 else None
