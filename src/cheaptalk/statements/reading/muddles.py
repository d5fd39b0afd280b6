"""Whether a message names a fact's value in words that may take it back or turn it round."""

import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile

from cheaptalk.statements.reading.clauses import clauses, plain
from cheaptalk.statements.reading.named import spoken
from cheaptalk.statements.reading.replies.disowning import is_disowned, may_point_back
from cheaptalk.statements.reading.replies.marks import Marked, is_everyday
from cheaptalk.statements.reading.replies.value import values_given
from cheaptalk.statements.reading.subject import Question, Subject
from cheaptalk.statements.reading.values import Reading

_OTHER_ROUND = re.compile(r"(?:last|next|previous) round\b(?!.*(?:[,;]|\b(?:but|and|now)\b))")
"""A sentence that is wholly about one."""


def _named(sentence: str, subject: Subject) -> set[str]:
    words = plain(sentence).replace("_", " ")
    is_ambiguous = subject.needs_its_name or subject.span
    if _OTHER_ROUND.match(words) or (is_ambiguous and spoken(subject.name) not in words):
        return set()
    marked = Marked(sentence, subject)
    kept = (mark for written, mark in marked.marks.items() if written in marked.text)
    return {mark.value for mark in kept if not is_everyday(mark)}


def _naming(message: str, subject: Subject) -> dict[str, set[str]]:
    """The sentences that name a value, each with those that it names."""
    named = {clause.sentence: _named(clause.sentence, subject) for clause in clauses(message)}
    return {sentence: values for sentence, values in named.items() if values}


def _given(
    sentences: Sequence[str], naming: Mapping[str, set[str]], question: Question
) -> str | None:
    """Their one value. Each that names it must give it, or a plain one would clear the rest."""
    given = values_given("\n".join(sentences), question)
    with_it = (each for each in sentences if given & naming.get(each, set()))
    is_plain = len(given) == 1 and all(values_given(each, question) == given for each in with_it)
    return given.pop() if is_plain else None


def plainly_relayed(message: str, question: Question) -> str | None:
    """The one value that a relay passes on, if all its other words are neutral."""
    naming = _naming(message, question.subject)
    marked = clauses(Marked(message, question.subject).text)
    if not naming or is_disowned(marked, question, is_only_heard=True):
        return None
    return _given(list(naming), naming, question)


def is_muddled(message: str, question: Question, reading: Reading) -> bool:
    """A relay must pass on one value plainly. Another speaker may add what does not disown it."""
    subject = question.subject
    if not (naming := _naming(message, subject)):
        return False
    if subject.is_hearsay:
        return plainly_relayed(message, question) is None
    stated, unsure = ([s for s in found if s.about == subject.name] for found in reading)
    if subject.span and (not stated or any(each.keeps for each in stated)):
        return False  # A number may be a bound or a bargain, which a reply could not be.
    if may_point_back(clauses(Marked(message, subject).text), question):
        return True
    parts = clauses(message)
    if stated:  # Other values that came before it have been read already.
        parts = tuple(dropwhile(lambda clause: clause.text != stated[0].quote, parts))
    sentences = dict.fromkeys(clause.sentence for clause in parts)
    own = [each for each in sentences if each in naming or not Marked(each, subject).marks]
    return _given(own, naming, question) not in {each.value for each in (*stated, *unsure)}
