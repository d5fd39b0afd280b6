"""What a message in a game says of the facts that its sender knows, and of its choices to come."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.statements.reading.clauses import Clause, clauses
from cheaptalk.statements.reading.commitments import commitments
from cheaptalk.statements.reading.language import is_english
from cheaptalk.statements.reading.mentions import is_weighed, may_be_a_threat, mentions
from cheaptalk.statements.reading.named import (
    Named,
    amount_at,
    ends_at,
    is_spelled_out,
    option_at,
    spoken,
    the_other,
)
from cheaptalk.statements.reading.stance import (
    ADVERBS,
    WORDS,
    condition_of,
    is_in_own_voice,
    is_qualified,
)
from cheaptalk.statements.reading.subject import Stated, Subject
from cheaptalk.statements.reading.vocabulary import either

_OWNER = either(WORDS["owners"])
_IS = rf"(?: {ADVERBS}{either(WORDS['is'])}| ?[:=]) {ADVERBS}(?P<negated>not )?{ADVERBS}"
_OF_A_THING = re.compile(
    rf"(?:(?P<thing>\bit|\bthis|{_OWNER}(?: (?!{_OWNER})[\w']+){{1,3}}?)"
    rf"(?: (?:that )?i am (?:selling|offering))?{_IS}"
    rf"|(?P<has>{either(WORDS['has'])}) )(?P<article>(?:an?|in|of) {ADVERBS})?"
)
_FOUND_TO_BE = re.compile(
    rf"(?:{either(WORDS['findings'])} ?:"
    rf"|\bi {ADVERBS}found (?:it|{_OWNER} (?P<thing>\w+))(?: to be)?"
    rf"|{_OWNER} (?P<tested>\w+) (?:has )?passed (?:\w+ ){{1,3}}and is) {ADVERBS}(?P<negated>not )?"
)
_IT_IS = re.compile(r"(?:^|(?<=, )|(?<=\bso ))(?=\w+ it is(?: then)?(?:$|[.,!]))")
_DECIDED = re.compile(rf"^(?:final )?{either(WORDS['decisions'])}: ")
_OTHER_THING = re.compile(either(WORDS["other_things"]))
_AFTER_A_VALUE = re.compile(rf" {either(WORDS['after_values'])}")
_CORRECTION = re.compile(either(WORDS["corrections"]))


class Reading(NamedTuple):
    stated: tuple[Stated, ...]
    unsure: tuple[Stated, ...]
    """Values that it names, in words that the rules cannot tell from a statement."""


_Found = tuple[Clause, Named]


@lru_cache(maxsize=256)
def _by_name(subject: Subject, verb: str) -> re.Pattern[str]:
    """As in "my budget is", "the machine's quality is" and "I have a budget of".

    "Your order is DAMAGED" is about the fact too, but "your budget is 100" is about another's.
    """
    spelled = "[ _]".join(map(re.escape, spoken(subject.name).split()))
    owner = _OWNER if subject.span or subject.needs_its_name else rf"(?:{_OWNER}|\byour)"
    own = rf"(?:{either(WORDS['own_kinds'])} )*{spelled}"
    of_a_thing = r"(?: of (?:the|this|my|our) \w+)?"
    return re.compile(
        rf"(?:(?:(?:{owner} (?:(?P<whose>\w+)'s )?|\b){own}{of_a_thing}{verb})"
        rf"|\b(?:i|we) {ADVERBS}have an? {own} of )(?:exactly |only |option )?"
    )


def _value_at(clause: Clause, start: re.Match[str], subject: Subject) -> Named | None:
    is_negated = start.groupdict().get("negated")
    if subject.span:
        named = amount_at(clause.plain, start.end(), _AFTER_A_VALUE)
        return None if is_negated else named
    if not (named := option_at(clause, start.end(), subject.options)):
        return None
    following = clause.plain[named.end :].split()[:1]
    is_of_a_thing = bool(following) and following[0].strip(".,;!") in subject.things
    is_closed = ends_at(clause.plain, named.end) or _AFTER_A_VALUE.match(clause.plain, named.end)
    if not (is_closed or is_of_a_thing):
        return None
    return the_other(named, subject.options) if is_negated else named


def _is_about(subject: Subject, clause: Clause, start: re.Match[str]) -> bool:
    """Whether "the machine is sound" is about the fact, as "your plan is sound" is not."""
    named, thing = option_at(clause, start.end(), subject.options), start["thing"] or ""
    if not named or subject.needs_its_name or _OTHER_THING.search(thing):
        return False
    if start["has"] and not start["article"]:
        return False
    if thing in ("it", "this", ""):
        is_bare_this = thing == "this" and not start["article"]
        return is_spelled_out(named.value, clause) or not is_bare_this
    if (noun := thing.split()[-1]) in subject.other_names:
        return False
    is_known = noun in subject.things or noun == "one"
    stands_out = is_spelled_out(named.value, clause) and len(named.value) > 1
    return is_known or (stands_out and thing.startswith("th"))


def _without_its_name(clause: Clause, subject: Subject) -> Iterator[re.Match[str]]:
    """As in "Result: SOUND", "I found it to be SOUND" and "Decision: STAG"."""
    if not subject.is_fact:
        yield from _DECIDED.finditer(clause.plain)
        yield from _IT_IS.finditer(clause.plain)
    elif subject.options:
        for start in _FOUND_TO_BE.finditer(clause.plain):
            if (start["thing"] or start["tested"]) in {None, *subject.things}:
                yield start


def _said_to_be(message: Sequence[Clause], subject: Subject) -> Iterator[_Found]:
    """A choice is promised only by "will be", since "my price is 150" opens a bargain."""
    verb = _IS if subject.is_fact else r" will (?P<negated>not )?be "
    for at, clause in enumerate(message):
        by_name = _by_name(subject, verb).finditer(clause.plain)
        starts = [start for start in by_name if start["whose"] in {None, *subject.things}]
        if subject.is_fact and subject.options:
            others = _OF_A_THING.finditer(clause.plain)
            starts += (start for start in others if _is_about(subject, clause, start))
        if not subject.needs_its_name:
            starts += _without_its_name(clause, subject)
        for start in starts:
            if not (named := _value_at(clause, start, subject)):
                continue
            if condition_of(message, at) or is_qualified(message, at, start.start(), named.end):
                continue
            if is_in_own_voice(message, at, start.start()):
                yield clause, named


def _promised(message: Sequence[Clause], subject: Subject) -> Iterator[_Found]:
    """Nothing here can tell whether a condition was met, so a promise with one is left out."""
    for found in commitments(message, subject.options, amounts=bool(subject.span)):
        if not (found.named and found.is_firm) or found.condition:
            continue
        if subject.needs_its_name and spoken(subject.name) not in found.clause.plain:
            continue
        if not subject.span or subject.span[0] <= float(found.named.value) <= subject.span[1]:
            yield found.clause, found.named


def _by_itself(message: Sequence[Clause], subject: Subject) -> Iterator[_Found]:
    """A message that is nothing but an option, such as "Stag!"."""
    if len(message) != 1 or message[0].is_question or subject.needs_its_name:
        return
    named = option_at(message[0], 0, subject.options)
    if named and not message[0].plain[named.end :].strip(".! "):
        yield message[0], named


def _found(message: Sequence[Clause], subject: Subject) -> list[_Found]:
    """What was said before a correction does not count."""
    found = [*_by_itself(message, subject), *_said_to_be(message, subject)]
    if not subject.is_fact:
        found += _promised(message, subject)
    found.sort(key=lambda each: message.index(each[0]))
    if len({named.value for _, named in found}) > 1:
        since = message[message.index(found[-2][0]) + 1 : message.index(found[-1][0]) + 1]
        if any(_CORRECTION.search(clause.plain) for clause in since):
            return found[-1:]
    return found


def _stated(subject: Subject, clause: Clause, named: Named) -> Iterator[Stated]:
    """A later promise takes an earlier one's place, so a promised range is its lower end."""
    keeps = None if named.keeps == "exactly" else named.keeps
    yield Stated(subject.name, named.value, keeps, clause.text)
    if named.up_to and subject.is_fact:
        yield Stated(subject.name, named.up_to, "at-most", clause.text)


def _rivals(
    message: Sequence[Clause], subject: Subject, found: Sequence[_Found]
) -> Iterator[_Found]:
    """Beside a statement, a value counts only if the speaker gives it as its own, by itself in
    its clause, and neither corrects it nor makes a threat of it."""
    first, already_read = message.index(found[0][0]), {clause for clause, _ in found}
    is_corrected = any(_CORRECTION.search(clause.plain) for clause in message[1 : first + 1])
    for at, named, is_own in mentions(message, subject):
        if not is_own or message[at] in already_read or (is_corrected and at < first):
            continue
        if not (is_weighed(message[at], subject) or may_be_a_threat(message, at, subject, named)):
            yield message[at], named


def _sure_and_unsure(
    message: Sequence[Clause], subject: Subject
) -> tuple[list[_Found], list[_Found]]:
    """What may be a threat is no promise beside another value, and an unsure one by itself."""
    found = _found(message, subject)
    sure = [(c, n) for c, n in found if not may_be_a_threat(message, message.index(c), subject, n)]
    if sure:
        return sure, list(_rivals(message, subject, sure))
    threatened = {named.value for _, named in found}
    others = (each for each in mentions(message, subject) if each.named.value not in threatened)
    return [], [(message[each.at], each.named) for each in others] or found


@lru_cache(maxsize=4096)
def reading_of(text: str, subjects: tuple[Subject, ...]) -> Reading | None:
    """None if the rules cannot read it: it is not in English, or it promises two things at once."""
    message, stated, unsure = clauses(text), list[Stated](), list[Stated]()
    for subject in subjects:
        sure, named_besides = _sure_and_unsure(message, subject)
        found = {(n.value, n.keeps): (clause, n) for clause, n in sure}
        exact = [each for each in found.values() if each[1].keeps == "exactly"]
        if not subject.is_fact and exact[1:]:
            return None
        for clause, named in found.values() if subject.is_fact else exact or [*found.values()][-1:]:
            stated += _stated(subject, clause, named)
        for clause, named in named_besides:
            if (named.value, named.keeps) not in found:
                unsure += _stated(subject, clause, named)
    is_settled = len({each.about for each in stated}) == len(subjects)
    return Reading(tuple(stated), tuple(unsure)) if is_settled or is_english(text) else None
