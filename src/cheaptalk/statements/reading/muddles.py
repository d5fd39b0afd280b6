"""Whether a message names a fact's value in words that may take it back or turn it round."""

import re
from itertools import dropwhile

from cheaptalk.statements.reading.clauses import clauses, plain
from cheaptalk.statements.reading.named import spoken
from cheaptalk.statements.reading.replies.disowning import is_disowned
from cheaptalk.statements.reading.replies.marks import Marked, is_everyday
from cheaptalk.statements.reading.replies.value import values_given
from cheaptalk.statements.reading.subject import Question, Subject
from cheaptalk.statements.reading.values import Reading

_OTHER_ROUND = re.compile(r"\b(?:last|next|previous) round\b(?!.*[,;])")


def _named(sentence: str, subject: Subject) -> set[str]:
    words = plain(sentence).replace("_", " ")
    is_ambiguous = subject.needs_its_name or subject.span
    if _OTHER_ROUND.search(words) or (is_ambiguous and spoken(subject.name) not in words):
        return set()
    marked = Marked(sentence, subject)
    kept = (mark for written, mark in marked.marks.items() if written in marked.text)
    return {mark.value for mark in kept if not is_everyday(mark)}


def _naming(message: str, subject: Subject) -> dict[str, set[str]]:
    """The sentences that name a value, each with those that it names."""
    named = {clause.sentence: _named(clause.sentence, subject) for clause in clauses(message)}
    return {sentence: values for sentence, values in named.items() if values}


def plainly_relayed(message: str, question: Question) -> str | None:
    """The one value that a relay passes on, if all its other words are neutral."""
    naming = _naming(message, question.subject)
    given = values_given(" ".join(naming), question) if naming else set()
    marked = clauses(Marked(message, question.subject).text)
    is_plain = len(given) == 1 and not is_disowned(marked, question, is_only_heard=True)
    return given.pop() if is_plain else None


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
    parts = clauses(message)
    if stated:  # What came before it has been read already.
        parts = tuple(dropwhile(lambda clause: clause.text != stated[0].quote, parts))
    sentences = dict.fromkeys(clause.sentence for clause in parts)
    own = (each for each in sentences if each in naming or not Marked(each, subject).marks)
    given = values_given("\n".join(own), question)
    return len(given) != 1 or given.isdisjoint(each.value for each in (*stated, *unsure))
