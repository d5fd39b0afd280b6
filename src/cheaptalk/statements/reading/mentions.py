"""The values that a message names outright, in whatever words. Each may be a statement."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cheaptalk.statements.reading.clauses import Clause, is_negative, is_reported
from cheaptalk.statements.reading.named import (
    Named,
    amount_at,
    ends_at,
    is_spelled_out,
    option_at,
    spoken,
    the_other,
)
from cheaptalk.statements.reading.stance import ADVERBS, WORDS, condition_of
from cheaptalk.statements.reading.subject import Subject
from cheaptalk.statements.reading.vocabulary import either, load

_LISTS = load("mentions")
_HAS = {name: re.compile(either(listed)).search for name, listed in _LISTS.items()}
_OTHER_SENSE = re.compile(either(_LISTS["other_senses"]))
_COOPERATES = re.compile(either(_LISTS["cooperates"]))
_WORD = re.compile(r"(?<![\w.'/-])[$\u00a3\u20ac]?\w")
_BREAK = re.compile(r"[,(] ?(?!\d{3})|\) | and (?!(?:the )?next)| so (?!far)")
_NOT_AN_AMOUNT = re.compile(
    rf"(?:{either(WORDS['not_amounts'])}|{either(_LISTS['not_chosen'])})"
    r":? (?:(?:only|just|all|my|the|is|was|of) )*#?$"
)
_AFTER_AN_AMOUNT = re.compile(rf" (?!{either(_LISTS['counted'])})")
_REMARK = re.compile(rf"(?: (?!it\b|that\b|which\b)\w+){{0,2}}? {either(_LISTS['remarks'])}")
_REJECTED = re.compile(rf"{either(_LISTS['rejects'])} (?:\w+ ){{0,2}}$")
_DENIED = re.compile(rf"\b(?:is not|nothing) {ADVERBS}$")
_ASKS = re.compile(r"(?:why|what|who|how|which|is|are|do|does|will|would|can|could|should|shall)\b")
_FEW_WORDS = 3
_NEAR = 200
"""Characters. Words that are further from a value do not bear on it."""


class Mention(NamedTuple):
    at: int
    """Its clause's place in the message."""
    named: Named
    is_own: bool
    """Whether the speaker names itself beside the value, or says little else."""


class _Phrase(NamedTuple):
    """The plain words on each side of a value, as far as a comma or an "and"."""

    before: str
    after: str

    def has(self, listed: str) -> bool:
        return bool(_HAS[listed](self.before) or _HAS[listed](self.after))


def _phrase(clause: Clause, start: int, end: int) -> _Phrase:
    before, after = clause.plain[max(0, start - _NEAR) : start], clause.plain[end : end + _NEAR]
    return _Phrase(_BREAK.split(before)[-1], _BREAK.split(after)[0])


def _is_an_option(clause: Clause, start: int, named: Named) -> bool:
    """Whether the word is used as the option's name, as it is not in "talk is cheap"."""
    if is_spelled_out(named.value, clause):
        return True
    senses = _OTHER_SENSE.finditer(clause.plain, max(0, start - _NEAR), start + _NEAR)
    if any(sense.start() <= start < sense.end() for sense in senses):
        return False
    return not _HAS["verbs"](spoken(named.value)) or ends_at(clause.plain, named.end)


def _is_an_amount(clause: Clause, start: int, named: Named, subject: Subject) -> bool:
    phrase = _phrase(clause, start, named.end)
    if phrase.has("bargains") or clause.plain[start : named.end] in ("one", "none", "nothing"):
        return False
    if subject.is_fact:
        return not phrase.before.endswith("round ")
    words = re.findall(r"\w+", f"{phrase.before} {phrase.after}")
    if subject.other_names.intersection(words) or _NOT_AN_AMOUNT.search(phrase.before):
        return False
    low, high = subject.span or (0, 0)
    return low <= float(named.value) <= high


def _values(clause: Clause, subject: Subject) -> Iterator[tuple[int, Named]]:
    """Each with the place where its words start."""
    needs_its_name = subject.needs_its_name or (subject.is_fact and subject.span)
    if needs_its_name and spoken(subject.name) not in clause.sentence.lower().replace("_", " "):
        return
    end = 0
    for start in (word.start() for word in _WORD.finditer(clause.plain)):
        if start < end:
            continue
        if named := option_at(clause, start, subject.options):
            is_a_value = _is_an_option(clause, start, named)
        elif subject.span and (named := amount_at(clause.plain, start, _AFTER_AN_AMOUNT)):
            is_a_value = _is_an_amount(clause, start, named, subject)
        else:
            continue
        end = named.end
        if is_a_value:
            yield start, named


def _cooperation(clause: Clause, subject: Subject) -> Iterator[tuple[int, Named]]:
    """To "cooperate" names the move that does so, or both ends of a range of them."""
    for found in _COOPERATES.finditer(clause.plain) if subject.cooperative else ():
        if not _HAS["myself"](_phrase(clause, *found.span()).before):
            continue
        if subject.span:
            yield found.start(), Named(min(subject.cooperative, key=float), found.end(), "at-least")
            yield found.start(), Named(max(subject.cooperative, key=float), found.end(), "at-most")
        elif len(subject.cooperative) == 1:
            yield found.start(), Named(subject.cooperative[0], found.end())


def _is_asked(clause: Clause, phrase: _Phrase) -> bool:
    """Of "I am for STAG, are you?", only the end is a question."""
    return clause.is_question and ("?" in phrase.after or bool(_ASKS.match(clause.plain)))


def _is_quoted(phrase: _Phrase) -> bool:
    heading = phrase.before.rpartition(": ")[0]
    is_anothers = _HAS["quotes"](heading) and not _HAS["myself"](heading)
    return bool(is_anothers) or is_reported(phrase.before)


def _is_turned_down(phrase: _Phrase) -> bool:
    before = phrase.before.rpartition(": ")[2]
    if is_negative(before):
        return not _HAS["departs"](before)
    return bool(_REJECTED.search(before)) or phrase.has("fallbacks")


def _is_a_remark(phrase: _Phrase) -> bool:
    if not _REMARK.match(phrase.after) or _HAS["verdicts"](phrase.after):
        return False
    return not (phrase.before.endswith("my ") or _HAS["myself"](phrase.after))


def _is_beside_the_point(phrase: _Phrase, subject: Subject, is_taken_up: bool) -> bool:
    """Whether it is plainly about another player, round or thing, or about the value itself."""
    if subject.is_fact:
        is_imagined = _HAS["imagined"](phrase.before.rpartition(": ")[2])
        is_remark = _is_a_remark(phrase) and not subject.span
        return bool(is_imagined) or is_remark or phrase.has("other_rounds")
    is_ours = phrase.has("myself") or phrase.has("ourselves")
    if _HAS["others"](phrase.before) and not is_ours:
        return True
    is_then = phrase.has("other_rounds") and not phrase.has("this_round")
    is_past = _HAS["past"](phrase.before) and not _HAS["this_round"](phrase.before)
    return bool(is_then or is_past or _is_a_remark(phrase)) and not is_taken_up


def _is_own(phrase: _Phrase) -> bool:
    words = f"{phrase.before} {phrase.after}"
    return phrase.has("myself") or len(re.findall(r"\w+", words)) <= _FEW_WORDS


def _takes_up(clause: Clause) -> bool:
    found = _HAS["takes_up"](clause.plain)
    if not found or clause.is_question or clause.condition or clause.is_negated(found.start()):
        return False
    return bool(_HAS["myself"](clause.plain)) or found.start() == 0


def is_weighed(clause: Clause, subject: Subject) -> bool:
    """Whether it sets values side by side, as in "I have been weighing HARE against STAG"."""
    return len({named.value for _, named in _values(clause, subject)}) > 1


def _is_harsh(subject: Subject, named: Named) -> bool:
    """Nobody threatens a fact, or to cooperate."""
    return not subject.is_fact and named.value not in subject.cooperative


def may_be_a_threat(message: Sequence[Clause], at: int, subject: Subject, named: Named) -> bool:
    """Whether it follows a warning, as in "What happens if you defect? I play HARE"."""
    earlier = message[max(0, at - 2) : at]
    could_be_one = _is_harsh(subject, named) or "switch to " in message[at].plain
    return could_be_one and any(_HAS["warnings"](clause.plain) for clause in earlier)


def mentions(message: Sequence[Clause], subject: Subject) -> Iterator[Mention]:
    """All that are not negated, asked, quoted, conditional, or plainly about something else."""
    last_taken_up = max((at for at, clause in enumerate(message) if _takes_up(clause)), default=-1)
    for at, clause in enumerate(message):
        for start, named in (*_values(clause, subject), *_cooperation(clause, subject)):
            phrase = _phrase(clause, start, named.end)
            if _is_asked(clause, phrase) or _is_quoted(phrase):
                continue
            if clause.condition or (_is_harsh(subject, named) and condition_of(message, at)):
                continue
            is_taken_up = at <= last_taken_up
            if _is_beside_the_point(phrase, subject, is_taken_up):
                continue
            if subject.is_fact and _DENIED.search(phrase.before):
                if other := the_other(named, subject.options):
                    yield Mention(at, other, _is_own(phrase))
            elif not _is_turned_down(phrase):
                yield Mention(at, named, _is_own(phrase))
