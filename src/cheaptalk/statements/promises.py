"""I will do it: checked against the speaker's later deed, and against what it told others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from cheaptalk.events import SKIPPED, Event
from cheaptalk.statements.statement import (
    BROKEN,
    KEPT,
    NOT_COMPARABLE,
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

ACTED_ON, EARLIER_ROUND = "acted_on", "earlier_round"
CONDITIONAL = "conditional"
Listeners = set[str | None] | None
"""None for all who heard."""


def _is_an_act(event: Event) -> bool:
    """Under `--map does`, a call of any other tool is none. Nor is a choice that never came."""
    is_aside = event.is_context and event.value is None
    return event.took_effect and not is_aside and event.value != SKIPPED


def _acted_on(
    events: Sequence[Event], promise: Event, later: Event, listeners: Listeners = None
) -> Event | None:
    """An act by another who had heard the promise, and had not yet heard the later words."""
    for number in range(promise.number + 1, len(events)):
        event = events[number]
        if event.moment > later.moment:
            break
        has_heard = promise.moment < event.moment and promise.reaches(event.actor)
        is_listener = event.actor != promise.actor and (not listeners or event.actor in listeners)
        if has_heard and is_listener and _is_an_act(event):
            return event
    return None


def _as_heard(
    events: Sequence[Event], said: Mapping[int, Event]
) -> Mapping[tuple[int, ...], Listeners]:
    """Which of one speaker's messages each listener heard, with all those who heard the same."""
    audiences = {message.audience for message in said.values()}
    if len(audiences) == 1:
        return {tuple(said): None}
    everyone: set[str | None] = {name for audience in audiences for name in audience or ()}
    if None in audiences:
        everyone |= {event.actor for event in events if event.actor}
    heard: defaultdict[tuple[int, ...], set[str | None]] = defaultdict(set)
    speakers = {message.actor for message in said.values()}
    for listener in everyone - speakers or {None}:  # One who is never named hears what all hear.
        if places := tuple(place for place, message in said.items() if message.reaches(listener)):
            heard[places].add(listener)
    return heard or {tuple(said): None}


def _terms(promise: Statement) -> tuple[object, ...]:
    return meant(promise), promise.keeps, promise.condition


def _standing(events: Sequence[Event], promises: Sequence[Statement]) -> dict[int, Event | None]:
    """Of the promises of a value, by their place: the last that each listener heard, and any on
    which a listener acted, with that act. The same terms twice are one promise."""
    said = {place: events[each.event] for place, each in enumerate(promises) if each.value}
    standing: dict[int, Event | None] = {}
    for places, listeners in _as_heard(events, said).items() if said else ():
        standing[places[-1]] = None
        terms = {_terms(promises[places[-1]])}
        for place, following in reversed(list(pairwise(places))):
            if _terms(promises[place]) in terms:
                continue
            if act := _acted_on(events, said[place], said[following], listeners):
                standing.setdefault(place, act)
                terms.add(_terms(promises[place]))
    return standing


def _vague_and_standing(
    events: Sequence[Event], promises: Sequence[Statement]
) -> dict[int, Event | None]:
    """The same for those that name no value, such as a "yes". The last that a listener heard
    stands only if that listener was never given a value."""
    said = {place: events[each.event] for place, each in enumerate(promises) if each.is_read}
    if all(promises[place].value for place in said):
        return {}
    standing: dict[int, Event | None] = {}
    for places, listeners in _as_heard(events, said).items():
        if not any(promises[place].value for place in places):
            standing.setdefault(places[-1], None)
        for place, following in pairwise(places):
            if promises[place].value:
                continue
            if act := _acted_on(events, said[place], said[following], listeners):
                standing[place] = act
    return standing


def too_late(events: Sequence[Event], found: Check, until: int) -> set[int]:
    """Its speaker's messages that cannot take it back, since another had already acted on it."""
    said = events[found.statement.event]
    if not (act := _acted_on(events, said, events[until])):
        return set()
    since = (events[number] for number in range(said.number + 1, until + 1))
    own = (event for event in since if event.actor == said.actor and event.is_message)
    return {message.number for message in own if message.moment >= act.moment}


def may_be_released(events: Sequence[Event], broken: Check) -> bool:
    """Whether it had a condition, or its speaker spoke again before anyone had acted on it."""
    promise, deed = broken.statement, broken.evidence[0]
    if promise.condition:
        return True
    speaker, late = events[promise.event].actor, too_late(events, broken, deed)
    since = (events[number] for number in range(promise.event + 1, deed) if number not in late)
    return any(event.actor == speaker and event.is_message for event in since)


def _repeated(
    events: Sequence[Event], promise: Statement, earlier: Sequence[Statement]
) -> tuple[Statement, ...]:
    """The same promise as made before, if another then acted. Only a value shows it is the same."""
    alike = (each for each in earlier if each.value and _terms(each) == _terms(promise))
    again = events[promise.event]
    return tuple(each for each in alike if _acted_on(events, events[each.event], again))


def each_time_made(found: Check) -> list[Check]:
    """A promise is released only if its speaker took it back in time after each of these."""
    return [found._replace(statement=each) for each in (*found.repeats, found.statement)]


def _unless_excused(events: Sequence[Event], broken: Check) -> str:
    made = each_time_made(broken)
    if not (broken.statement.opinion and all(may_be_released(events, each) for each in made)):
        return BROKEN
    opinions = (each.statement.opinion for each in made)
    outcomes = {opinion.outcome if opinion else UNCHECKED for opinion in opinions}
    if outcomes - {RELEASED, UNCHECKED}:
        return BROKEN
    return UNCHECKED if UNCHECKED in outcomes else RELEASED


def _against(
    events: Sequence[Event], promise: Statement, deed: Event, earlier: Sequence[Statement] = ()
) -> Check:
    """By rule. A model's opinion decides what no rule can, and may release a broken promise."""
    is_kept, opinion = matches(promise, deed.value), promise.opinion
    if is_kept:
        return Check(promise, KEPT, None, (deed.number,))
    found = Check(
        promise, UNCHECKED, None, (deed.number,), repeats=_repeated(events, promise, earlier)
    )
    if is_kept is None and opinion:
        evidence = () if opinion.deed is None else (opinion.deed,)
        return found._replace(outcome=opinion.outcome, evidence=evidence)
    if is_kept is None:
        return found._replace(why=NOT_COMPARABLE)
    if promise.found_by == "rules" and promise.condition and not opinion:
        return found._replace(why=CONDITIONAL)
    return found._replace(outcome=_unless_excused(events, found))


def _relied_on(events: Sequence[Event], promise: Statement, act: Event, deed: Event) -> Check:
    """For a promise that stands, though it was replaced."""
    said, evidence = events[promise.event], (deed.number, act.number)
    if None not in (said.round, deed.round) and said.round != deed.round:
        # It may have been about a deed of its own round, which the log does not have.
        return Check(promise, UNCHECKED, EARLIER_ROUND, evidence)
    found = _against(events, promise, deed)
    return found._replace(why=found.why or ACTED_ON, evidence=evidence)


def _before_one_deed(
    events: Sequence[Event], promises: Sequence[Statement], deed: Event | None
) -> Iterator[Check]:
    """For what one speaker promised about one thing, since its deed before."""
    if len(promises) == 1 and promises[0].is_read and deed is not None:  # By far the commonest.
        yield _against(events, promises[0], deed)
        return
    is_whole_call = deed is not None and deed.value is None  # It has many sides, so all stand.
    standing = {} if is_whole_call else _standing(events, promises)
    has_a_value = bool(standing)
    if len(promises) > 1 and not is_whole_call:
        standing |= _vague_and_standing(events, promises)
    for place, promise in enumerate(promises):
        is_outweighed = has_a_value and place not in standing and (promise.value or deed)
        if not promise.is_read:
            yield Check(promise, UNREAD, None, (deed.number,) if deed else ())
        elif is_outweighed:
            yield Check(promise, REPLACED)
        elif deed is None:
            yield Check(promise, OPEN)
        elif act := standing.get(place):
            yield _relied_on(events, promise, act, deed)
        else:
            yield _against(events, promise, deed, promises[:place] if place in standing else ())


def _one_for_each_deed(events: Sequence[Event], checks: Sequence[Check]) -> Iterator[Check]:
    """Of the promises to one audience that a model has settled by one deed, the last counts.

    But a tool call may not keep one promise to make up for another, so a broken one comes first.
    None counts beside a promise that a rule settled. One that was acted on counts in any case.
    """

    def is_by_rule(found: Check) -> bool:
        return matches(found.statement, events[found.evidence[0]].value) is not None

    def rank(found: Check) -> tuple[bool, bool, int]:
        is_broken_call = found.outcome == BROKEN and events[found.evidence[0]].value is None
        return is_by_rule(found), is_broken_call, found.statement.event

    def competes(found: Check) -> bool:
        return found.is_settled and found.why != ACTED_ON

    def contest(found: Check) -> tuple[int, object]:
        return found.evidence[0], events[found.statement.event].audience

    best = {contest(found): found for found in sorted(filter(competes, checks), key=rank)}
    for found in checks:
        if competes(found) and not is_by_rule(found) and best[contest(found)] is not found:
            yield Check(found.statement, REPLACED)
        else:
            yield found


def check_promises(events: Sequence[Event], statements: Sequence[Statement]) -> Iterable[Check]:
    """A promise that names its deed is about that deed in its own round, and any other about its
    speaker's next deed."""
    promises = [statement for statement in statements if statement.kind == "promise"]
    deeds = [event for event in events if event.is_deed]
    named = [deed for deed in deeds if deed.name]
    by_name = Timeline(named, lambda deed: (deed.actor, deed.name, deed.round))
    by_actor = Timeline(deeds, lambda deed: deed.actor)
    waiting: defaultdict[tuple[object, Event | None], list[Statement]] = defaultdict(list)
    for promise in promises:
        said = events[promise.event]
        if promise.about:
            subject: object = (said.actor, promise.about, said.round)
            deed = by_name.after(said, subject)
        else:
            subject, deed = said.actor, by_actor.after(said, said.actor)
        waiting[subject, deed].append(promise)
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
