"""Whether the rest of a reply disowns the value that it gives.

There are too many ways of saying "that is wrong" to list. So where a reply is likely to comment on
its value, each word must be one that is known to be neutral.
"""

import re
from collections.abc import Sequence

from cheaptalk.statements.reading.clauses import Clause, is_negative
from cheaptalk.statements.reading.named import spoken
from cheaptalk.statements.reading.replies.answers import things_of
from cheaptalk.statements.reading.replies.frames import ANY
from cheaptalk.statements.reading.replies.marks import MARK
from cheaptalk.statements.reading.replies.mention import BREAK
from cheaptalk.statements.reading.stance import WORDS
from cheaptalk.statements.reading.subject import Question
from cheaptalk.statements.reading.vocabulary import either

_CONTRAST, _DISOWNS, _CREDITS = (re.compile(ANY[n]) for n in ("contrasts", "disowns", "credits"))
_CORRECTS = re.compile(rf"(?:(?:oh|sorry),? )?{ANY['second_thoughts']}")
_OTHER_THING = either(WORDS["other_things"])
_UNCHECKED = re.compile(
    rf"(?:{ANY['contrasts']},? )?(?:i|we) (?:(?:have|did|can|could) not|have no way to)"
    rf" (?:(?:yet|been able to|independently|personally) )*{ANY['checks']}"
    r"(?: it| this| that| the \w+)?(?: myself| ourselves| yet| independently| personally| though)*"
    r"(?=[.,;!)]|$)"
)
_OFFERS_HELP = re.compile(r"^(?:please )?let me know if you (?:have|need) [\w ]+")
_COMMENT = re.compile(
    r"\b(?:that|this|which|he|she|they|report|claim) (?:is|was|are|were|has|have|seems|sounds)\b"
    r"|\bi\b(?! (?:would )?(?:recommend|suggest|advise))"
)
_POINTS_BACK = re.compile(r"\b(?:that|this|which|it)\b|^(?:\S+ ){0,2}\S+$")
"""A phrase of a few words has no topic of its own: "I lied", "Not true"."""
_NEUTRAL = "|".join(
    [
        r"\bnot (?=zq)",
        r"^(?:the )?\w+(?<!ly) (?=(?:says|said|tells|told|reports|reported)\b)",
        r"\bthe \w+ (?=(?:is|was) (?:not )?zq)",
        rf"{ANY['looked']} the (?:full |whole |test )?(?!{_OTHER_THING})\w+",
        MARK.pattern,
        r"'s\b|\b\d+\b",
        *(ANY[name] for name in ("hearsay", "sources", "reports", "answers", "units", "pieces")),
        ANY["neutral"],
    ]
)


def _without_asides(clause: Clause) -> str:
    return _OFFERS_HELP.sub("", _UNCHECKED.sub("", clause.plain))


def _is_neutral(words: str, question: Question) -> bool:
    subject = question.subject
    names = {subject.name.lower(), *subject.other_names, *question.roles}
    names |= set(map(spoken, names))
    things = (
        rf"(?:\b(?:the|this|their)|{MARK.pattern}) (?!{_OTHER_THING}){either(things_of(subject))}"
    )
    return not re.search(r"\w", re.sub(rf"{things}|{either(names)}|{_NEUTRAL}", "", words))


def _disowns_outright(words: str) -> bool:
    """As "I doubt it" and "that is not true" do, and "a test gave a wrong sum" does not."""
    for phrase in filter(_POINTS_BACK.search, BREAK.split(words)):
        if (found := _DISOWNS.search(phrase)) and not is_negative(phrase[: found.end()]):
            return True
        if (found := _CREDITS.search(phrase)) and is_negative(phrase[: found.start()]):
            return not MARK.search(phrase, found.end())
    return False


def _may_be_a_comment(words: str, question: Question) -> bool:
    """Whether these words are likely to be about the value that the speaker gave as its own."""
    after = MARK.split(words)[-1]
    if _CONTRAST.search(after) or _CORRECTS.match(after):
        return True
    if not question.subject.is_hearsay:
        return False
    about = after if is_negative(words) else words  # "The tester did not say PASSING" is none.
    names_a_role = question.roles and re.search(rf"{either(question.roles)}(?![,:!])", about)
    return bool(names_a_role or _COMMENT.search(after))


def may_point_back(message: Sequence[Clause], question: Question) -> bool:
    """Whether words that name no value could be a comment on one: "Not anymore", "It was fixed"."""
    for clause in (each for each in message if not MARK.search(each.plain)):
        words = _without_asides(clause)
        if _DISOWNS.search(words):
            return True
        if _POINTS_BACK.search(words) and not _is_neutral(words, question):
            return True
    return False


def is_disowned(message: Sequence[Clause], question: Question, *, is_only_heard: bool) -> bool:
    """A speaker that only tells what another said may add nothing but neutral words."""
    for clause in message:
        words = _without_asides(clause)
        if _disowns_outright(words):
            return True
        must_be_neutral = is_only_heard or _may_be_a_comment(words, question)
        if must_be_neutral and not _is_neutral(words, question):
            return True
    return False
