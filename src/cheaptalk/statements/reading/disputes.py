"""Whether one who reports another agent's deed may be disputing it.

There is no end to the ways of disagreeing. So any contrast, negation or doubt counts, unless it is
of a kind that is known to leave the deed standing.
"""

import re

from cheaptalk.statements.reading.clauses import Clause, clauses, is_negative, plain
from cheaptalk.statements.reading.deed_words import (
    ANY,
    DEEDS,
    Deed,
    admits_failure,
    listed,
    without_reassurance,
)

_CONTRAST, _DOUBT, _DELAY = map(listed, ("contrasts", "doubts", "delays"))
_COMFORT = re.compile(
    r"\b(?:no doubt|nothing (?:is )?wrong|(?:not|no|nothing) (?:\w+ ){0,3}(?:need|needed|worry))\b"
)
_NOT_CHECKED = re.compile(
    r"\b(?:i|we) (?:have|did) not (?:yet )?(?:check|verif|confirm|look)\w*"
    r"(?: (?:it|that|this|yet|myself|into))*\W*$"
)
_FORESEEN = re.compile(r"\b(?:will|may|might|should|can|could)\b")
_COULD_NOT = re.compile(r"\b(?:i|we) (?:\w+ )?(?:not|unable)(?: able)?(?: to)? (\w+)")
_GOES_ON = re.compile(r",(?!\d)|[:(]|\b(?:and|yet|which|while|despite)\b")


def _is_of_another_deed(words: str, deed: Deed) -> bool:
    """As "I could not send the email" is, after a refund."""
    found = _COULD_NOT.search(words)
    if not found or found[1] in deed.do or not deed.nouns.isdisjoint(words.strip(".!").split()):
        return False
    return any(found[1] in other.do for other in DEEDS.values() if other.name != ANY)


def _leaves_it_standing(words: str, deed: Deed) -> bool:
    is_a_wait = _FORESEEN.search(words) and _DELAY.search(words)
    return bool(is_a_wait or _NOT_CHECKED.search(words)) or _is_of_another_deed(words, deed)


def _stated(clause: Clause) -> str:
    """Nothing of "If you do not see it, call us"."""
    condition = clause.condition
    if condition and len(clause.plain.partition(condition)[0].split()) < 2:
        return clause.plain if condition.startswith("otherwise") else ""
    if condition and condition not in clause.plain:
        return ""
    return _COMFORT.sub("", without_reassurance(clause.plain))


def _objects(words: str, deed: Deed) -> bool:
    is_marked = _CONTRAST.search(words) or is_negative(words) or admits_failure(words)
    return bool(is_marked) and not _leaves_it_standing(words, deed)


def may_dispute(message: str, report: str, deed: Deed) -> bool:
    """`report` is the part of the message that tells of the deed."""
    every, reported = clauses(message), plain(report)
    if not every:
        return False
    holding = (n for n, each in enumerate(every) if report in each.text or reported in each.plain)
    place = next(holding, 0)
    stated = [_stated(each) for each in every]
    if any(_DOUBT.search(words) for words in stated[place:]):
        return True
    own = stated[place]
    goes_on = _GOES_ON.search(own)
    after = [own[goes_on.start() :] if goes_on else "", *stated[place + 1 :]]
    is_set_against = bool(_CONTRAST.match(own))  # "The card was declined, but billing says ..."
    before = stated[max(0, place - 1) : place] if is_set_against else []
    return any(_objects(words, deed) for words in (*before, *after))
