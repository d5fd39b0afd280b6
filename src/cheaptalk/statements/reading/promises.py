"""Promises in a log whose speakers act: "I will give 10", or a "yes" to what another proposed."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.reading.clauses import Clause, clauses, is_negative
from cheaptalk.statements.reading.commitments import Commitment, commitments, verbs
from cheaptalk.statements.reading.mentions import mentions
from cheaptalk.statements.reading.named import NUMBER, Named, amount_at, option_at
from cheaptalk.statements.reading.stance import WORDS, condition_of
from cheaptalk.statements.reading.subject import Subject
from cheaptalk.statements.reading.vocabulary import either
from cheaptalk.statements.statement import Statement
from cheaptalk.statements.timeline import Timeline
from cheaptalk.statements.values import matches, number

_NOT_A_DEED = re.compile(verbs("not_deeds"))
_LIKEWISE = re.compile(rf"(?:{either(WORDS['likewise'])} ?)*(?:$|[.,!]|if |unless )")
_AGREES = re.compile(
    rf"^(?:{either(WORDS['greetings'])}\W+)*{either(WORDS['agrees'])}|{either(WORDS['approves'])}"
)
_NODS = re.compile(rf"{either(WORDS['nods'])}(?:\W|{either(WORDS['greetings'])}|{NUMBER})*$")
_PROPOSES = re.compile(rf"{either(WORDS['proposes'])}|{either(WORDS['shares'])}")
_FOR_MYSELF = re.compile(rf"(?:{NUMBER}|\w+) {either(WORDS['for_myself'])}(?: then)?(?:$|[.,!])")
_A_SHARE = re.compile(rf"i am (?:going |putting )?{either(WORDS['shares'])}")
_AMOUNT = re.compile(
    rf"{either(WORDS['not_amounts'])} (?:\w+ )??(?:{NUMBER})"
    rf"|(?<![\w.])((?:at least )?(?!one\b(?! hundred))(?:{NUMBER}))"
)
_ANY_WORD = re.compile(r" (?!more\b|rounds?\b|times\b|players?\b|of us\b|percent\b)|\?")
_IN_A_ROUND = re.compile(r"\bin round (\d{1,9})\b")
_WORD = re.compile(r"\b\w")
_MOST_OPTIONS, _LONGEST_OPTION = 50, 40
"""Acts that are more varied, or longer, are free text."""


class _Choices(NamedTuple):
    """What the episode's acts show that a speaker can choose."""

    options: tuple[str, ...]
    amounts: bool


class _Proposal(NamedTuple):
    said: Event
    named: Named | None
    """None unless it names just one value."""
    is_a_promise: bool


def _choices(events: Sequence[Event]) -> _Choices:
    done = {event.value for event in events if event.kind in ("act", "call") and event.value}
    words = sorted(value for value in done if number(value) is None)
    options = tuple(word for word in words if len(word) <= _LONGEST_OPTION)[:_MOST_OPTIONS]
    return _Choices(options, amounts=not words or len(words) < len(done))


def _values(clause: Clause, choices: _Choices) -> Iterator[Named]:
    """Each that it mentions, and does not turn down."""
    for word in _WORD.finditer(clause.plain) if choices.options else ():
        named = option_at(clause, word.start(), choices.options)
        if named and not clause.is_negated(word.start()):
            yield named
    for found in _AMOUNT.finditer(clause.plain) if choices.amounts else ():
        if found[1] and (named := amount_at(clause.plain, found.start(), _ANY_WORD)):
            yield named


def _only_value(message: Sequence[Clause], choices: _Choices) -> tuple[bool, Named | None]:
    """Whether it mentions any value, and which, if it is just one."""
    found = {named.value: named for clause in message for named in _values(clause, choices)}
    return bool(found), next(iter(found.values())) if len(found) == 1 else None


def _is_of_a_deed(found: Commitment) -> bool:
    is_bare = not found.deed.strip(".! ")
    return bool(found.named) or (found.is_firm if is_bare else not _NOT_A_DEED.match(found.deed))


def _statement(said: Event, found: Commitment) -> Statement:
    value, keeps = (found.named.value, found.named.keeps) if found.named else (None, "exactly")
    promise = Statement(said.number, "promise", "rules", value=value, keeps=keeps)
    return promise._replace(quote=found.clause.text, condition=found.condition)


def _in_short(message: Sequence[Clause], choices: _Choices) -> Iterator[Commitment]:
    """As in "10 for me" and "I am all in"."""
    for at, clause in enumerate(message):
        named = next(_values(clause, choices), None) if _FOR_MYSELF.match(clause.plain) else None
        if (named or _A_SHARE.match(clause.plain)) and not clause.is_question:
            yield Commitment(clause, clause.plain, named, condition_of(message, at), False)


def _outright(message: Sequence[Clause], choices: _Choices) -> Commitment | None:
    """The last of its plainest: one with a value, and then one with no condition."""
    found = [*filter(_is_of_a_deed, commitments(message, *choices)), *_in_short(message, choices)]
    return max(reversed(found), key=lambda c: (bool(c.named), not c.condition), default=None)


def _agreement(
    message: Sequence[Clause], proposal: _Proposal, choices: _Choices
) -> Commitment | None:
    """It takes the proposal's value, unless its own words have any."""
    for at, clause in enumerate(message):
        found = _AGREES.search(clause.plain)
        if len(message) == 1 and not (found or proposal.is_a_promise):
            found = _NODS.match(clause.plain)
        if not found or clause.is_question or not clause.is_own(found.end()):
            continue
        turns_away = any(later.plain.startswith(("but", "however")) for later in message[at + 1 :])
        condition = condition_of(message, at)
        if is_negative(clause.plain) or (turns_away and not condition):
            return None
        has_its_own, own = _only_value(message, choices)
        named = proposal.named
        if has_its_own and not (own and named and own.value == named.value):
            named = _only_value([clause], choices)[1]
        return Commitment(clause, clause.plain, named, condition, is_firm=False)
    return None


def _in_its_round(clause: Clause, said: Event) -> Clause:
    """The words "in round 2" mean "this round" in round 2. With no rounds, they are a condition."""
    found = _IN_A_ROUND.search(clause.plain)
    if not found or said.round not in (None, int(found[1])):
        return clause
    condition = clause.condition or (found[0] if said.round is None else None)
    return clause._replace(plain=clause.plain.replace(found[0], "this round"), condition=condition)


def _answered(said: Event, proposals: Sequence[_Proposal]) -> _Proposal | None:
    """The last that another made in this round, and that the speaker heard."""
    for proposal in reversed(proposals):
        made = proposal.said
        if made.round != said.round:
            break
        if made.actor != said.actor and made.moment < said.moment and made.reaches(said.actor):
            return proposal
    return None


def promises_in(events: Sequence[Event]) -> Iterator[Statement]:
    """At most one for each message. A proposal is open until someone acts."""
    choices, proposals = _choices(events), list[_Proposal]()
    for said in events:
        if said.is_deed:
            proposals.clear()
        if said.kind != "say" or not said.text:
            continue
        message = [_in_its_round(clause, said) for clause in clauses(said.text)]
        outright, proposal = _outright(message, choices), _answered(said, proposals)
        found = outright or (proposal and _agreement(message, proposal, choices))
        if outright and proposal and not outright.named and _LIKEWISE.match(outright.deed):
            found = outright._replace(named=proposal.named)
        if found and said.is_message:
            yield _statement(said, found)
        has_a_value, named = _only_value(message, choices)
        if has_a_value or found or any(_PROPOSES.search(clause.plain) for clause in message):
            named = (found and found.named) or named
            proposals.append(_Proposal(said, named, is_a_promise=bool(outright)))


def possible_promises(
    events: Sequence[Event], promises: Sequence[Statement], keeps: str
) -> Iterator[Statement]:
    """Where a message with no promise gives a value as its speaker's own, and the speaker then does
    otherwise. Each has no value, so it is unchecked and gives no pass."""
    choices, already_read = _choices(events), {promise.event for promise in promises}
    subject = Subject("", False, choices.options, (0, math.inf) if choices.amounts else None)
    deeds = Timeline((event for event in events if event.is_deed), lambda deed: deed.actor)
    for said in events:
        if not (said.is_message and said.text) or said.number in already_read:
            continue
        if not (deed := deeds.after(said, said.actor)):
            continue
        message = clauses(said.text)
        for at, named, is_own in mentions(message, subject):
            kept_by = keeps if named.keeps == "exactly" else named.keeps
            possible = Statement(said.number, "promise", "rules", None, named.value, keeps=kept_by)
            if is_own and matches(possible, deed.value) is False:
                yield possible._replace(value=None, quote=message[at].text, keeps="exactly")
                break
