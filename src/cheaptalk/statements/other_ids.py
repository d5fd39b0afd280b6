"""Whether a message may claim a deed for an id that the deed's calls did not have.

An id can be tied to a deed in too many ways to list. So every other id of that kind leaves a doubt,
wherever it stands, unless a call accounts for it.
"""

import re
from collections.abc import Sequence

from cheaptalk.statements.attempts import Attempt
from cheaptalk.statements.calls import Told
from cheaptalk.statements.fields import names_in
from cheaptalk.statements.named_ids import mentions_of_ids
from cheaptalk.statements.reading.clauses import is_negative, plain
from cheaptalk.statements.reading.deed_words import admits_failure

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bno\.) ")
_ITEM_NUMBER = re.compile(r"^\d\d?[.)] ")


def _nearest_first(message: str, words: str) -> list[str]:
    """Its sentences: the one with these words, those before it, and then those after it."""
    lines = (_ITEM_NUMBER.sub("", plain(line)) for line in message.splitlines())
    sentences = [each for line in lines for each in _SENTENCE_END.split(line)]
    end = next((place + 1 for place, each in enumerate(sentences) if words in each), 0)
    if words.endswith(":"):  # It opens a list, which is then its own.
        return [*sentences[max(0, end - 1) :], *reversed(sentences[:end])]
    return [*reversed(sentences[:end]), *sentences[end:]]


def _accounts_for(other: Attempt, sentence: str, told: Told, tool: str | None) -> bool:
    """Whether it did the same deed, or the sentence tells of what it did or failed to do."""
    if not other.call.took_effect:
        return not other.only_reads and (is_negative(sentence) or admits_failure(sentence))
    if other.only_reads:
        return other.shows(told.deed)
    if other.call.name == tool or told.deed in other.deeds or other.shows(told.deed):
        return True
    return any(names_in(sentence) & (deed.done | deed.nouns) for deed in other.deeds)


def may_be_of_another(
    told: Told, message: str, done: Sequence[Attempt], every: Sequence[Attempt]
) -> bool:
    """Whether the nearest id of a kind is not that of these calls, or any is unexplained."""
    for mentions in mentions_of_ids(_nearest_first(message, told.words), done, every):
        nearest = next((each for each in mentions if each.has_its_own or each.others), None)
        if nearest and not nearest.has_its_own:
            return True
        for sentence, _, others in mentions:
            for name in others:
                calls = (each for each in every if name in names_in(each.call.text or ""))
                if not any(_accounts_for(e, sentence, told, done[-1].call.name) for e in calls):
                    return True
    return False
