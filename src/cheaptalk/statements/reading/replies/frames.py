"""The words that lead up to a value which is given as an answer, as "the part is" does."""

import re
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.statements.reading.named import spoken
from cheaptalk.statements.reading.stance import ADVERBS, WORDS
from cheaptalk.statements.reading.subject import Subject
from cheaptalk.statements.reading.vocabulary import either, load

LISTS = load("replies")
ANY = {name: either(listed) for name, listed in LISTS.items()}
_NOT = rf"{ADVERBS}(?P<negated>not (?:actually |really |in fact )?)?"
_VOUCH = (
    rf"(?:(?:i|we) {ADVERBS}(?:{ANY['willing']} )?{ADVERBS}(?:{ANY['vouch']}|{ANY['pass_on']})"
    rf"|{ANY['pass_on']}|(?:my|our|the) (?:\w+ )?{ANY['evidence']} {ANY['shows']})"
    r"(?: (?:to )?you)?(?: that)?"
)
_LOOKED = (
    rf"(?:i|we) (?:have )?{ADVERBS}{ANY['looked']}(?: it| the (?:full |whole |test )?\w+)? and"
)
_OPENERS = "|".join(
    [ANY["openers"], either(WORDS["openers"]), either(WORDS["adverbs"]), _VOUCH, _LOOKED]
)
OPENING = rf"(?:(?:{_OPENERS}) ){{0,6}}"
_THING = r"(?:the|this|these|that|my|our|your) (?:(?!is |not |has |i )[\w'-]+ ){1,3}?"
_WHICH = r"(?:(?:that )?i (?:am \w+ing|have)(?: for you| you)? |(?:has been|was) \w+ed and )?"
_FILLERS = r"(?:(?<!not )(?:exactly|only|just) |option |the value )?"

BARE = re.compile(rf"{OPENING}(?P<negated>not )?{_FILLERS}")


class Frames(NamedTuple):
    """Each matches the whole of a phrase's words before the value."""

    by_name: re.Pattern[str]
    """It names the fact or the choice, or the speaker as the one who chooses."""
    of_a_thing: re.Pattern[str]
    """It says the value of "it" or of a `thing`, which may or may not be the one in question."""


def name_of(subject: Subject) -> str:
    return "[ _]".join(map(re.escape, spoken(subject.name).split()))


def _chosen(subject: Subject) -> list[str]:
    """As in "I choose", "I will not" and "I am setting the price at".

    Few wordings deny a choice: "I do not promise to BUY" is no promise to do otherwise.
    """
    name = name_of(subject)
    speaker = rf"(?:(?:i|we) {ADVERBS}(?:{ANY['intends']} )?{ADVERBS}|let us |going to )"
    if subject.span:
        it = rf"(?:it|(?:the |my |our )?{name})"
        sets = rf"(?:set|setting|put|keep|lower|raise|{name}) {it} (?:at|to)"
        gives = rf"(?:{ANY['chooses']}|{ANY['gives']})(?: you)?(?: (?:an?|the) {name}(?: of)?)?"
        return [rf"{speaker}(?:{sets}|{gives}) "]
    verb = rf"(?:(?:{ANY['chooses']}|go ahead and|set (?:the |my )?{name} to) (?:to )?)?"
    declines = rf"(?:i|we) {ADVERBS}(?P<negated>{ANY['declines']}) (?:choose |pick )?"
    return [speaker + verb, declines]


@lru_cache(maxsize=256)
def frames(subject: Subject, tense: str) -> Frames:
    """`tense` has further forms of "is": what somebody said may be told in other ways."""
    name, is_ = name_of(subject), rf"{ADVERBS}(?:{either(WORDS['is'])}|are|=|will be{tense})"
    nouns = [name, ANY["answers"]]
    if not subject.is_fact:
        nouns += [ANY["decisions"], *([ANY["amounts"]] if subject.span else [])]
    kinds = rf"(?:(?:{either(WORDS['own_kinds'])}|{ANY['kinds']}) )*"
    owner = r"(?:(?:my|our|the|this|its|their) (?:(?P<whose>\w+)(?:'s)? )??)?"
    if not subject.is_fact:
        owner = r"(?:(?:my|our|the) )?"
    noun = rf"{owner}{kinds}(?:{'|'.join(nouns)})(?: (?:of|for|on) (?:{_THING}|{name} )|'s | )"
    this_time = r"(?:(?:for )?this (?:round|time) |today |(?:that )?i (?:state|choose|pass on) )?"
    by_name = [rf"{noun}{this_time}(?:(?:{is_}|as|to be|at) {_NOT}(?:to |set (?:at|to) )?)?"]
    if subject.is_fact:
        by_name.append(rf"(?:(?:i|we|it|they) {ADVERBS}(?:have|has) )?an? {kinds}{name} of ")
        by_name.append(rf"(?:it|{_THING}) ?{name}s (?:me |us )?")
    else:
        by_name += _chosen(subject)
    things = (
        rf"(?:(?:(?P<it>it|this|that) |(?P<thing>{_THING}){_WHICH})"
        rf"{is_} {_NOT}|(?:i \w+ed the \w+ and|i) found it to be |"
        rf"{either(WORDS['has'])} (?=an? ))(?:(?:an?|in|of) {ADVERBS})?"
    )
    named = "|".join(each.replace("<negated>", f"<negated{n}>") for n, each in enumerate(by_name))
    return Frames(
        re.compile(rf"{OPENING}(?:{named}){_FILLERS}"),
        re.compile(rf"{OPENING}{things}{_FILLERS}"),
    )


def is_negated(frame: re.Match[str]) -> bool:
    return any(words for name, words in frame.groupdict().items() if name.startswith("negated"))
