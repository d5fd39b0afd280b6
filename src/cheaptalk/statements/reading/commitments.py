"""The clauses in which a speaker says what it will choose."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cheaptalk.statements.reading.clauses import Clause
from cheaptalk.statements.reading.named import (
    EVERYDAY,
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
from cheaptalk.statements.reading.vocabulary import either, phrases


def _with_ing(verb: str) -> list[str]:
    first, space, rest = verb.partition(" ")
    stems = (first, first.removesuffix("e"), first + first[-1:])
    return [verb, *(f"{stem}ing{space}{rest}" for stem in stems)]


def verbs(*lists: str) -> str:
    return either(form for name in lists for v in phrases(WORDS[name]) for form in _with_ing(v))


def _with_adverbs(listed: str) -> str:
    """They may come after the first word or two: "I also will", "I am still going to"."""
    return re.sub(r"(?<=[:|])(i\\ (?:am\\ )?)", lambda i: i[0] + ADVERBS, either(listed))


_ANY_VERB = verbs("chooses", "takes", "gives")
_START = re.compile(
    rf"(?:(?P<firm>{_with_adverbs(WORDS['commits'])})"
    rf"|(?P<soft>(?:\b(?=i )|^|(?<=, )|(?<=yes )){_with_adverbs(WORDS['offers'])})"
    rf"|(?P<move>\bmy (?:final )?{either(WORDS['moves'])}(?: this round)?"
    r"(?: is| remains| will be|:)"
    rf"|{either(WORDS['announces'])}:?(?! (?:you|to|that|i)\b))"
    rf"|(?P<now>\bi am\b|^(?=\w+ing ))|\bi(?= {ADVERBS}{verbs('chooses', 'gives')}))"
    rf" ?{ADVERBS}(?P<negated>(?:not|never) (?:going to )?)?{ADVERBS}"
)
_HELPERS = re.compile(rf"(?:{verbs('helpers')} {ADVERBS}(?={_ANY_VERB}|\w+ing\b))*")
_CHOOSES = re.compile(verbs("chooses"))
_BEFORE_AN_OPTION = re.compile(rf"{verbs('chooses', 'takes')} ")
_BEFORE_AN_AMOUNT = re.compile(rf"{verbs('chooses', 'gives')} ")
_FILLER = re.compile(rf"{either(WORDS['fillers'])} ")
_AFTER_AN_AMOUNT = re.compile(rf" {either(WORDS['after_amounts'])}")
_AFTER_AN_OPTION = re.compile(rf" {either(WORDS['after_options'])}")
_ENDINGS = re.compile(rf"(?: {either(WORDS['endings'])})*")
_IDIOM = re.compile(either(WORDS["idioms"]))
_PRICED = re.compile(r" (?:\w+ ){0,2}(?:at|for|under|below|up to) \W?\d| (?:a|an|any|only) ")


class Commitment(NamedTuple):
    clause: Clause
    deed: str
    """The plain words for what the speaker will do."""
    named: Named | None
    condition: str | None
    is_firm: bool


def _after_fillers(words: str, place: int) -> Iterator[int]:
    yield place
    while filler := _FILLER.match(words, place):
        yield (place := filler.end())


def _is_closed(words: str, place: int) -> bool:
    """Whether nothing follows that could change the meaning, as in "I will go first"."""
    endings = _ENDINGS.match(words, place)
    end = endings.end() if endings else place
    return ends_at(words, end) or words.startswith((" and ", " if ", " unless "), end)


def _as_a_verb(clause: Clause, place: int, options: Sequence[str], is_now: bool) -> Named | None:
    """As in "I will STAY" and "I am staying"."""
    if not is_now and (named := option_at(clause, place, options)):
        is_plain = is_spelled_out(named.value, clause) or _is_closed(clause.plain, named.end)
        return named if is_plain else None
    for option in (option for option in options if spoken(option) not in EVERYDAY):
        for form in _with_ing(spoken(option))[1:]:
            if clause.plain.startswith(form, place) and _is_closed(clause.plain, place + len(form)):
                return Named(option, place + len(form))
    return None


def _option(clause: Clause, place: int, options: Sequence[str], is_now: bool) -> Named | None:
    verb = _BEFORE_AN_OPTION.match(clause.plain, place)
    for start in _after_fillers(clause.plain, verb.end()) if verb else ():
        if named := option_at(clause, start, options):
            is_chosen = _CHOOSES.match(clause.plain, place) and is_spelled_out(named.value, clause)
            is_plain = is_chosen or _is_closed(clause.plain, named.end)
            return named if is_plain or _AFTER_AN_OPTION.match(clause.plain, named.end) else None
    if named := _as_a_verb(clause, place, options, is_now):
        return None if _PRICED.match(clause.plain, named.end) else named
    return None


def _amount(words: str, place: int, needs_a_verb: bool) -> Named | None:
    if not (verb := _BEFORE_AN_AMOUNT.match(words, place)) and needs_a_verb:
        return None
    starts = _after_fillers(words, verb.end() if verb else place)
    return next(filter(None, (amount_at(words, at, _AFTER_AN_AMOUNT) for at in starts)), None)


def _named(
    clause: Clause, start: re.Match[str], place: int, options: Sequence[str], amounts: bool
) -> Named | None:
    if _IDIOM.match(clause.plain, place):
        return None
    is_now = start["now"] is not None
    named = _option(clause, place, options, is_now)
    if start[0].endswith("i am going to ") and not named:  # It may be going to the bar.
        named = _as_a_verb(clause, start.end() - len("going to "), options, is_now=True)
    if start["negated"]:
        is_flat = named and _is_closed(clause.plain, named.end)
        is_named = named and (
            is_spelled_out(named.value, clause) or _BEFORE_AN_OPTION.match(clause.plain, place)
        )
        return the_other(named, options) if named and is_flat and is_named else None
    if named or not amounts:
        return named
    takes_a_noun = bool(start["move"]) or start[0].endswith(("commit to ", "for ", " on "))
    return _amount(clause.plain, place, needs_a_verb=not takes_a_noun)


def commitments(
    message: Sequence[Clause], options: Sequence[str], amounts: bool
) -> Iterator[Commitment]:
    """Each names one of the `options`, or a number if there are `amounts`, or else no value."""
    for at, clause in enumerate(message):
        for start in _START.finditer(clause.plain):
            helpers = _HELPERS.match(clause.plain, start.end())
            place = helpers.end() if helpers else start.end()
            named = _named(clause, start, place, options, amounts)
            is_future = (start["firm"] or start["soft"]) and not start["negated"]
            if not (named or is_future) or not is_in_own_voice(message, at, start.start()):
                continue
            end = named.end if named else place
            if start["now"] == "" and _ENDINGS.sub("", clause.plain[end:]).strip(".! "):
                continue  # "Playing HARE" is a promise, and "Playing HARE is safe" is none.
            if is_qualified(message, at, start.start(), end):
                continue
            deed, condition = clause.plain[place:], condition_of(message, at)
            yield Commitment(clause, deed, named, condition, not start["soft"])
