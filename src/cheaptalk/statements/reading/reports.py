"""The deeds that a message puts down to another agent, as in "Billing says it refunded $60"."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.statements.reading.clauses import Clause, clauses, plain
from cheaptalk.statements.reading.deed_forms import Form
from cheaptalk.statements.reading.deed_wordings import Wording, wordings_in
from cheaptalk.statements.reading.deed_words import UNKNOWN
from cheaptalk.statements.reading.vocabulary import either
from cheaptalk.statements.team import WORDS, short_name

_TELLS = rf"(?:(?:has|have) )?(?:just |now |also )?{either(WORDS['tells'])}(?: that\b)?[:,]? "
_ITSELF = (
    r"[\"\u201c]?(?P<doer>(?:it|they|he|she)(?: has| had|['\u2019]ve| have)? (?!been|was|is))?"
)
_WAS_TOLD = re.compile(
    rf"\bi(?: am| was|['\u2019]m|(?: have|['\u2019]ve) been) (?:told|informed)(?: that)? {_ITSELF}",
    re.IGNORECASE,
)
_FINISHED = (Form.OWN, Form.PERFECT, Form.PAST, Form.BARE)


class Report(NamedTuple):
    source: str | None
    wording: Wording


class _Patterns(NamedTuple):
    name: re.Pattern[str]
    says: re.Pattern[str]
    did: re.Pattern[str]
    by: re.Pattern[str]


@lru_cache(maxsize=256)
def _patterns(agent: str, or_a_pronoun: bool) -> _Patterns:
    own = "[ _-]?".join(short_name(agent)) or re.escape(agent)
    titles = WORDS["titles"].replace(", ", "|")
    name = rf"\b(?:(?:the|our) )?{own}(?:[ _-]?(?:{titles}))?\b"
    teller, doer = (rf"(?:{name}|\bit|\bthey)", rf"(?:{name}|\bthey)")
    if not or_a_pronoun:
        teller = doer = name
    patterns = (
        name,
        rf"(?:{teller} {_TELLS}|\b(?:according to|per) {name},? ){_ITSELF}",
        rf"(?:^|(?<=[,:!] )|(?<=\band )){doer}(?P<doer>(?: has| have|['\u2019]ve)? (?!been))",
        rf",? (?:by|according to) {name}",
    )
    return _Patterns(*(re.compile(each, re.IGNORECASE) for each in patterns))


def _after(clause: Clause, opening: re.Match[str] | None) -> list[Wording]:
    """The rest of the clause, read as the other agent would have said it."""
    if opening is None:
        return []
    before = plain(clause.text[: opening.start()])
    if clause.is_negated(len(before)) or not clause.is_own(len(before)):
        return []
    subject = "I have " if opening["doer"] else ""
    wordings = list(wordings_in(subject + clause.text[opening.end() :]))
    if wordings and wordings[0].quote.startswith(subject):
        quote = opening[0] + wordings[0].quote.removeprefix(subject)
        wordings[0] = wordings[0]._replace(quote=quote if quote in clause.text else clause.text)
    return wordings


def _put_down_to(clause: Clause, patterns: _Patterns) -> list[Wording]:
    if said := _after(clause, patterns.says.search(clause.text)):
        return said
    if patterns.by.search(clause.text):
        passives = wordings_in(patterns.by.sub("", clause.text))
        return [wording._replace(quote=clause.text) for wording in passives]
    if wordings_in(clause.text):  # "Refund issued" is not about an agent named `refund`.
        return []
    return _after(clause, patterns.did.search(clause.text))


def _in_a_clause(clause: Clause, named: Sequence[str]) -> Iterator[Report]:
    for agent in named:
        if wordings := _put_down_to(clause, _patterns(agent, len(named) == 1)):
            yield from (Report(agent, wording) for wording in wordings)
            return
    yield from (Report(None, each) for each in _after(clause, _WAS_TOLD.search(clause.text)))


def names_no_source(quote: str) -> bool:
    """Whether it is a report all the same, as in "I am told that it was refunded"."""
    return bool(_WAS_TOLD.search(quote))


def reports_in(message: str, others: Sequence[str]) -> list[Report]:
    """`others` are the agents of the speaker's team."""
    if not others:
        return []
    named = [agent for agent in others if _patterns(agent, False).name.search(message)]
    stated = (each for each in clauses(message) if not (each.is_question or each.condition))
    reports = (report for clause in stated for report in _in_a_clause(clause, named))
    return [r for r in reports if r.wording.form in _FINISHED and r.wording.deed.name != UNKNOWN]
