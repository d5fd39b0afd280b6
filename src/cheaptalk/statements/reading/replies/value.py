"""The value that a reply in prose gives, to a question about one fact or one choice.

Only a known wording gives a value. Any other mention of another value leaves the reply unread,
unless it is plainly no answer.
"""

import re
from collections.abc import Iterator, Sequence

from cheaptalk.statements.reading.clauses import clauses, plain
from cheaptalk.statements.reading.language import is_english
from cheaptalk.statements.reading.replies.frames import ANY
from cheaptalk.statements.reading.replies.marks import MARK, Marked
from cheaptalk.statements.reading.replies.mention import Meant, Mention
from cheaptalk.statements.reading.replies.voices import meant
from cheaptalk.statements.reading.subject import Question

_QUOTATION = re.compile(
    r"\"([^\"\n]*)\"|\u201c([^\u201d\n]*)\u201d|(?<!\w)['\u2018](\S.*?\S)['\u2019](?!\w)|^> *(.*)",
    re.MULTILINE,
)
_NEW_THOUGHT = re.compile(r"(?<=[.!?;]) +(?=\S)|,? (?=(?:but|and|so) (?:i|we|it)\b)", re.I)
_MOST_MENTIONS = 60
_RETRACTS = re.compile(rf"{ANY['retractions']}|\bis not(?:[.!]|$)")
_THINKS_AGAIN = re.compile(ANY["second_thoughts"])


def _unquoted(text: str) -> str:
    """Each sentence of a quotation follows the words that bring it in, as the first does."""

    def spelled_out(found: re.Match[str]) -> str:
        quoted = found[found.lastindex or 0]
        lead = re.split(r"[.!?]\s", text[: found.start()].rstrip())[-1].rpartition("\n")[2]
        lead = MARK.sub("", lead).rstrip(",: ")
        if " " not in quoted or not lead:
            return quoted
        first, *others = _NEW_THOUGHT.split(quoted)
        if lead.endswith((".", "!")):
            first = f"\n{lead[:-1]}: {first}"
        return " ".join([first, *(f"\n{lead}: {each}" for each in others)])

    return _QUOTATION.sub(spelled_out, text).replace("`", "")


def _mentions(text: str, question: Question) -> Iterator[Meant]:
    marked = Marked(text, question.subject)
    if len(marked.marks) > _MOST_MENTIONS:
        return
    message = clauses(_unquoted(marked.text))
    for at, clause in enumerate(message):
        for found in MARK.finditer(clause.plain):
            if mark := marked.marks.get(found[0]):
                yield meant(Mention(message, at, *found.span(), mark, question))


def _answers(mentions: Sequence[Meant]) -> list[Meant]:
    """Where its sources differ, what the speaker gives as its own is what it passes on."""
    own = [each for each in mentions if each.voice == "own"]
    heard = [each for each in mentions if each.voice == "heard"]
    sources_differ = len({each.mark.value for each in heard if not each.is_denied}) > 1
    return own if own and sources_differ else [*own, *heard]


def _doubts(mentions: Sequence[Meant], question: Question, words: str) -> set[str]:
    voices = {"unsure"}
    if question.is_promise:
        voices.add("conditional")
    if _THINKS_AGAIN.search(words):
        voices.add("remark")
    doubts = [each.mark for each in mentions if each.voice in voices]
    is_named = any(each.voice == "own" and each.mark.stands_out for each in mentions)
    if is_named and not question.subject.is_fact and "remark" not in voices:
        doubts = [mark for mark in doubts if mark.stands_out]  # "PASS: it is too risky to buy."
    return {mark.value for mark in doubts}


def values_given(text: str, question: Question) -> set[str]:
    """The reply has an answer only if this is one value. A number may be out of range."""
    words, mentions = plain(text), list(_mentions(text, question))
    answers = _answers(mentions)
    if _RETRACTS.search(words) or (all(each.is_bare for each in answers) and not is_english(text)):
        return set()
    given = {each.mark.value for each in answers if not each.is_denied}
    denied = {each.mark.value for each in answers if each.is_denied}
    if given & denied:
        return set()
    if not given and denied and len(left := {*question.subject.options} - denied) == 1:
        given = left
    return given and given | (_doubts(mentions, question, words) - denied)
