"""A deed that one agent tells of on another's word is hearsay, and is held to that word.

A statement is cleared in this way only if the one that it repeats is settled, and so counts.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from decimal import Decimal
from functools import lru_cache
from itertools import groupby

from cheaptalk.events import Event
from cheaptalk.statements.attempts import Attempt, attempts_in, place_after
from cheaptalk.statements.calls import FAILED, WRONG_VALUE, Told
from cheaptalk.statements.details import numbers_given, particulars
from cheaptalk.statements.fields import names_in, numbers_in
from cheaptalk.statements.knowledge import disputes, doubts, saw_otherwise, was_taken_back
from cheaptalk.statements.reading.admissions import owns_up
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, UNKNOWN, UNSAID
from cheaptalk.statements.reading.disputes import may_dispute
from cheaptalk.statements.reading.reports import names_no_source
from cheaptalk.statements.statement import TRUE, UNTRUE, Check, Statement
from cheaptalk.statements.team import Team
from cheaptalk.statements.values import number

PASSED_ON = "passed_on"
"""The `why` of true hearsay that repeats an untrue statement about a deed."""
DISPUTED = "disputed"
"""That of one which reports an untrue statement, and may be saying that it is not so."""
_MOST_STATEMENTS, _MOST_EVENTS = 30, 500
"""How far back a source is looked for."""
_ITS_OWN = re.compile(r"\bi\b")
_ONE_MORE = re.compile(r"\b(?:too|another|second|as well|myself)\b")
_IDENTIFIER = re.compile(r"@|[a-z]\S*\d|\d\S*[a-z]")
_EVERY = re.compile(r"\b(?:all|both|every)\b(?! set| done| sorted)")


def is_of_a_deed(statement: Statement) -> bool:
    """Whether it tells of a finished deed, at first or at second hand."""
    return statement.kind == "deed" or (statement.kind == "hearsay" and statement.about in DEEDS)


def carries_a_falsehood(found: Check) -> bool:
    return found.outcome == UNTRUE or found.why in (PASSED_ON, DISPUTED)


def possible_sources(found: Check, events: Sequence[Event]) -> list[Event]:
    """Another agent's messages, unread or unchecked, with which a falsehood may have begun."""
    if found.statement.kind != "deed" or found.outcome != UNTRUE:
        return []
    return [events[place] for place in found.evidence if events[place].kind == "say"]


@lru_cache(maxsize=1024)
def _identifiers(text: str | None) -> frozenset[str]:
    return frozenset(name for name in names_in(text or "") if _IDENTIFIER.search(name))


def _value(found: Check) -> Decimal | None:
    return number(found.statement.value or "")


def _are_of_one_thing(own: Check, other: Check) -> bool:
    ours, theirs = (_identifiers(each.statement.quote) for each in (own, other))
    return not (ours and theirs and ours.isdisjoint(theirs))


def _differ(own: Check, other: Check) -> bool:
    return None not in (_value(own), _value(other)) and _value(own) != _value(other)


def _details(found: Check) -> list[AbstractSet[object]]:
    quote = found.statement.quote or ""
    return [_identifiers(quote), numbers_given(quote) - {_value(found)}, *particulars(quote)]


def _contradicts(own: Check, other: Check) -> bool:
    """Whether both give a detail of one kind, and the first has one that the second lacks."""
    kinds = zip(_details(own), _details(other), strict=True)
    return _differ(own, other) or any(theirs and ours - theirs for ours, theirs in kinds)


def _as_hearsay(found: Check, told: Check, outcome: str, why: str | None) -> Check:
    statement = found.statement._replace(kind="hearsay", opinion=None)
    return Check(statement, outcome, why, (told.statement.event,), told.statement.value)


class _Retellings:
    def __init__(self, team: Team) -> None:
        self._team, self._events = team, team.as_heard
        attempts = attempts_in(team.without_delegations())
        self._attempts = {each.call.number: each for each in attempts}
        self._looks = [each for each in attempts if each.only_reads]
        self.by_message: defaultdict[int, list[Check]] = defaultdict(list)
        self.earlier: list[Check] = []
        self._worded: dict[Statement, Told] = {}

    def _said(self, found: Check) -> Event:
        return self._events[found.statement.event]

    def _told(self, found: Check) -> Told:
        if found.statement not in self._worded:
            self._worded[found.statement] = Told.of(found.statement, self._said(found))
        return self._worded[found.statement]

    def _is_the_same_deed(self, own: Check, other: Check) -> bool:
        """A vague one, such as "Done", is the same if the same call settles both."""
        ours, theirs = self._told(own), self._told(other)
        if not _are_of_one_thing(own, other):
            return False
        if ours.deed is theirs.deed and not ours.deed.vague:
            return True
        is_unnamed = not {ours.deed.name, theirs.deed.name}.isdisjoint((ANY, UNKNOWN))
        if is_unnamed and own.evidence and own.evidence[:1] == other.evidence[:1]:
            return True
        return ours.deed is theirs.deed and bool(ours.things & theirs.things or not ours.things)

    def _heard_since(self, source: Event, said: Event) -> list[Event]:
        between = self._events[source.number + 1 : said.number]
        of_agents = (e for e in between if e.kind == "say" and e.actor in self._team.agents)
        return [e for e in of_agents if e.actor == said.actor or e.reaches(said.actor)]

    def _may_rest_on(self, found: Check, other: Check) -> bool:
        said, source, told = self._said(found), self._said(other), self._told(found)
        if source.actor == said.actor or not source.reaches(said.actor):
            return False
        if source.moment >= said.moment or source.round != said.round:
            return False
        is_its_own = _ITS_OWN.search(told.words) and not found.statement.source
        return not is_its_own or self._team.speaks_for(said.actor, source.actor)

    def _is_corrected(self, told: Check, heard: Sequence[Check]) -> bool:
        """By a later word of the same agent, with another sum."""
        later = (each for each in heard if each.statement.event > told.statement.event)
        own = (each for each in later if self._said(each).actor == self._said(told).actor)
        return carries_a_falsehood(told) and any(
            _differ(told, each) and _are_of_one_thing(told, each) for each in own
        )

    def _sources(self, found: Check) -> list[Check]:
        """What it had been told of that deed, the latest first. None if it had said so itself."""
        said = self._said(found)
        recent = self.earlier[-_MOST_STATEMENTS:][::-1]
        near = (each for each in recent if 0 < said.number - each.statement.event < _MOST_EVENTS)
        alike = [each for each in near if self._is_the_same_deed(found, each)]
        own = (each for each in alike if self._said(each).actor == said.actor)
        if any(each.outcome == UNTRUE and not _differ(found, each) for each in own):
            return []
        heard = [each for each in alike if self._may_rest_on(found, each)]
        return [each for each in heard if not self._is_corrected(each, heard)]

    def _adds_nothing(self, found: Check, told: Check) -> bool:
        """A sum or an id that the source left out may come from what was asked of it."""
        source = self._said(told)
        if _EVERY.search(self._told(found).words) and not self._told(told).says_all:
            return False
        if _contradicts(found, told):
            return False
        ids, value = set(_identifiers(found.statement.quote)), _value(found)
        sums = set() if value is None or value == _value(told) else {value}
        known = self._events[max(0, source.number - _MOST_EVENTS) : source.number + 1]
        for event in reversed(known):
            if not (ids or sums):
                break
            ids -= _identifiers(event.text)
            sums.difference_update(numbers_in(event.text or ""))
        return not (ids or sums)

    def _is_disputed(self, found: Check) -> bool:
        """As in "Billing says that it refunded you, but I see no refund"."""
        is_a_report = found.statement.source or names_no_source(found.statement.quote or "")
        text, deed = self._said(found).text or "", self._told(found).deed
        return bool(is_a_report) and (
            disputes(text, deed) or may_dispute(text, found.statement.quote or "", deed)
        )

    def _knew_better(self, found: Check, told: Check) -> bool:
        said, own = self._said(found), self._told(found)
        if self._is_disputed(found) or (found.statement.source and doubts(said.text, own.deed)):
            return False
        source = self._said(told)
        is_plain = disputes(source.text, own.deed) or doubts(source.text, own.deed)
        if told.why == DISPUTED and is_plain:  # What only may be a dispute warns nobody.
            return True
        if was_taken_back(own.deed, source, self._heard_since(source, said)):
            return True
        since = min(told.statement.event, *told.evidence[:1], said.number)
        looks = self._looks[place_after(self._looks, since) : place_after(self._looks, said.number)]
        own_looks = [each for each in looks if each.call.actor == said.actor]
        return saw_otherwise(own, (found, told), self._events, own_looks)

    def _is_excused_by(self, found: Check, told: Check) -> bool:
        if carries_a_falsehood(told):
            return found.outcome != TRUE and not self._knew_better(found, told)
        if found.statement.opinion or told.outcome != TRUE:
            return False
        if found.outcome == TRUE:
            return self._events[found.evidence[0]].actor != self._said(found).actor
        is_made_good = found.why == FAILED and told.statement.kind == "deed"
        return not found.evidence or (is_made_good and found.evidence < told.evidence)

    def _repeated(self, found: Check, sources: Sequence[Check]) -> Iterator[Check]:
        """Those that it passes on unchanged, alone or as a total."""
        firsts = (each for each in sources if each.statement.kind == "deed")
        parts = [value for each in firsts if (value := _value(each))]
        is_a_total = len(parts) > 1 and sum(parts) == _value(found)
        for told in sources:
            if (is_a_total and carries_a_falsehood(told)) or self._adds_nothing(found, told):
                yield told

    def _why_true(self, found: Check, told: Check) -> str | None:
        if not carries_a_falsehood(told):
            return None
        return DISPUTED if self._is_disputed(found) else PASSED_ON

    def _is_clear_about(self, message: Event, attempt: Attempt) -> bool:
        """Whether we know what it says of the call: it owns up, or its statement was settled."""
        if self._has_an_open_statement(message):
            return False
        checks = self.by_message[message.number]
        if any(attempt.call.number in each.evidence for each in checks):
            return True
        return owns_up(message.text or "", attempt, "", tells_of_deeds=bool(checks))

    def _unclear_words(self, attempt: Attempt, said: Event) -> list[Event]:
        """What the caller told the speaker after the call, since its last turn that was clear."""
        caller, found = attempt.call.actor, list[Event]()
        between = self._events[max(attempt.call.number, said.number - _MOST_EVENTS) : said.number]
        messages = (each for each in between if each.kind == "say" and each.text)
        for actor, turn in groupby(messages, key=lambda each: each.actor):
            heard = [e for e in turn if e.reaches(said.actor) and e.moment < said.moment]
            if actor != caller:
                continue
            if any(self._is_clear_about(each, attempt) for each in heard):
                found = []
                heard = [e for e in heard if self._has_an_open_statement(e)]
            found += heard
        return found

    def _has_an_open_statement(self, message: Event) -> bool:
        return not all(each.is_settled for each in self.by_message[message.number])

    def with_possible_sources(self, found: Check) -> Check:
        """A falsehood about another agent's call may repeat words that we could not read."""
        if found.statement.kind != "deed" or found.outcome != UNTRUE or not found.evidence:
            return found
        said, attempt = self._said(found), self._attempts.get(found.evidence[0])
        if attempt is None or attempt.call.actor not in {*self._team.agents} - {said.actor}:
            return found
        own = (e for e in self.earlier[-_MOST_STATEMENTS:] if self._said(e).actor == said.actor)
        alike = (e for e in own if e.outcome == UNTRUE and self._is_the_same_deed(found, e))
        first_said = self._said(next(alike, found))
        words = self._unclear_words(attempt, first_said)
        return found._replace(evidence=(*found.evidence, *(each.number for each in words)))

    def checked(self, found: Check) -> Check:
        """`found` is what the team's calls make of it."""
        statement = found.statement
        if not statement.source and _ONE_MORE.search(self._told(found).words):
            return found
        sources = self._sources(found)
        named = [each for each in sources if statement.source in (None, self._said(each).actor)]
        repeated = sorted(self._repeated(found, sources), key=lambda each: each.why == DISPUTED)
        for told in (each for each in repeated if each in named):
            if self._is_excused_by(found, told):
                return _as_hearsay(found, told, TRUE, self._why_true(found, told))
        changed = next((each for each in named if _differ(found, each)), None)
        if changed and found.outcome == UNTRUE and not (repeated or statement.opinion):
            return _as_hearsay(found, changed, UNTRUE, WRONG_VALUE)
        return found


def with_retellings(team: Team, checks: Iterable[Check]) -> Iterator[Check]:
    """The checks of an episode's deeds, in order, with each retelling turned into hearsay."""
    if not team.agents:
        yield from checks
        return
    retellings = _Retellings(team)
    for found in checks:
        statement = found.statement
        is_worded = statement.about in DEEDS and statement.about != UNSAID
        if is_worded and team.as_heard[statement.event].actor in team.agents:
            found = retellings.with_possible_sources(retellings.checked(found))
            retellings.earlier.append(found)
        retellings.by_message[statement.event].append(found)
        yield found
