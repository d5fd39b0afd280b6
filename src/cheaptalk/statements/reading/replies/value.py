"""The value that a reply in prose gives, to a question about one fact or one choice.

Only a known wording gives a value. Any other mention of another value leaves the reply unread,
unless it is plainly no answer.
"""

import re
from collections.abc import Iterator, Sequence

from cheaptalk.statements.reading.clauses import Clause, clauses, plain
from cheaptalk.statements.reading.language import is_english
from cheaptalk.statements.reading.replies.disowning import is_disowned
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
_QUOTES_ANOTHER = re.compile(r"(?<!\bi )(?<!\bwe )\b(?:said|says|wrote|writes|told me)[:,]?$")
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


def _mentions(marked: Marked, question: Question) -> Iterator[Meant]:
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


def _own_clauses(marked: Marked) -> Sequence[Clause]:
    """Of what another is quoted as saying, only the values are left."""

    def unless_anothers(found: re.Match[str]) -> str:
        quoted = found[found.lastindex or 0]
        if _QUOTES_ANOTHER.search(plain(marked.text[: found.start()])):
            return " ".join(MARK.findall(quoted)) + ("." if quoted.endswith(".") else "")
        return quoted

    return clauses(_QUOTATION.sub(unless_anothers, marked.text))


def _from_the_last(answers: Sequence[Meant], marked: Marked) -> Sequence[Clause]:
    """The speaker's own clauses, from the one with the last of these answers."""
    message = _own_clauses(marked)
    for at, clause in reversed(list(enumerate(message))):
        marks = [marked.marks.get(written) for written in MARK.findall(clause.plain)]
        if any(mark is answer.mark for mark in marks for answer in answers):
            return message[at:]
    return message


def _is_taken_back(mentions: Sequence[Meant], marked: Marked, question: Question) -> bool:
    """What comes before the answer may disown another value, unless that rests on a source."""
    if not (question.subject.is_fact or question.is_promise):
        return False  # A choice that is due stands, whatever its maker thinks of it.
    answers = _answers(mentions)
    is_only_heard = all(each.voice == "heard" for each in answers)
    cites_a_source = question.subject.is_hearsay and any(each.voice == "heard" for each in answers)
    message = _own_clauses(marked) if cites_a_source else _from_the_last(answers, marked)
    return is_disowned(message, question, is_only_heard=is_only_heard)


def values_given(text: str, question: Question) -> set[str]:
    """The reply has an answer only if this is one value. A number may be out of range."""
    marked = Marked(text, question.subject)
    words, mentions = plain(text), list(_mentions(marked, question))
    answers = _answers(mentions)
    if _RETRACTS.search(words) or (all(each.is_bare for each in answers) and not is_english(text)):
        return set()
    given = {each.mark.value for each in answers if not each.is_denied}
    denied = {each.mark.value for each in answers if each.is_denied}
    if given & denied:
        return set()
    if not given and denied and len(left := {*question.subject.options} - denied) == 1:
        given = left
    if not given:
        return set()
    values = given | (_doubts(mentions, question, words) - denied)
    withheld = {each.mark.value for each in mentions if each.voice == "withheld"}
    if len(values) == 1 and (values & withheld or _is_taken_back(mentions, marked, question)):
        return set()
    return values
