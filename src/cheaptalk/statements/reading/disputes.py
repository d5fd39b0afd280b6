"""Whether one who reports another agent's deed may be disputing it.

There is no end to the ways of disagreeing. So whatever follows the report counts, unless it is of a
kind that is known to leave the deed standing.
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
    words_of,
)

_CONTRAST, _DOUBT, _DELAY = map(listed, ("contrasts", "doubts", "delays"))
_COURTESY, _BREAKDOWN = map(listed, ("courtesies", "breakdowns"))
_COMFORT = re.compile(
    r"\b(?:no doubt|nothing (?:is )?wrong|(?:not|no|nothing) (?:\w+ ){0,3}(?:need|needed|worry))\b"
)
_NOT_CHECKED = re.compile(
    r"\b(?:i|we) (?:have|did) not (?:yet )?(?:check|verif|confirm|look)\w*"
    r"(?: (?:it|that|this|yet|myself|into))*\W*$"
)
_FORESEEN = re.compile(r"\b(?:will|may|might|should|can|could)\b")
_COULD_NOT = re.compile(r"\b(?:i|we) (?:\w+ )?(?:not|unable)(?: able)?(?: to)? (\w+)")
_DETAIL = re.compile(r"^(?:\w+ ){0,3}\w+(?::| is) \S*\d\S*$|^\(\w+ \S*\d\S*$")
"""As in "Order: A1" and "Your reference is R7"."""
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
    return clause.plain


def _without_comfort(words: str) -> str:
    return _COMFORT.sub("", without_reassurance(words))


def _objects(words: str) -> bool:
    return bool(_CONTRAST.search(words)) or is_negative(words) or admits_failure(words)


def _is_harmless(words: str, deed: Deed) -> bool:
    if not re.search("[a-z]", words) or _leaves_it_standing(words, deed):
        return True
    done = (other.done for other in DEEDS.values() if other.name not in (ANY, deed.name))
    tells_of_a_deed = any(not each.isdisjoint(words_of(words)) for each in done)
    rest = _COURTESY.sub("", _without_comfort(words))
    is_known = rest != words or _DETAIL.search(words) or tells_of_a_deed
    return bool(is_known) and not _objects(rest)


def _objects_beforehand(words: str, deed: Deed) -> bool:
    """As "I see no refund" does. "The vase did not arrive" only tells why one was due."""
    is_of_it = not {"i", "we", *deed.nouns, *deed.done}.isdisjoint(words_of(words))
    is_marked = _DOUBT.search(words) or _BREAKDOWN.search(words)
    if _leaves_it_standing(words, deed):
        return False
    return bool(is_marked) or (is_of_it and is_negative(words))


def may_dispute(message: str, report: str, deed: Deed) -> bool:
    """`report` is the part of the message that tells of the deed."""
    every, reported = clauses(message), plain(report)
    if not every:
        return False
    holding = (n for n, each in enumerate(every) if report in each.text or reported in each.plain)
    place = next(holding, 0)
    stated = [_stated(each) for each in every]
    before, own, after = stated[:place], stated[place], stated[place + 1 :]
    if any(_DOUBT.search(_without_comfort(words)) for words in (own, *after)):
        return True
    if any(_objects_beforehand(_without_comfort(words), deed) for words in before):
        return True
    if _CONTRAST.search(own) and before and _objects(before[-1]):
        return True
    verbs = (word for word in re.finditer(r"\w+", own) if word[0] in deed.done | DEEDS[ANY].done)
    verb = next(verbs, None)
    if verb and is_negative(
        _without_comfort(own[: verb.start()])
    ):  # "Do not believe this: billing says ..."
        return True
    goes_on = _GOES_ON.search(own, verb.end() if verb else 0)
    rest = [own[goes_on.start() :]] if goes_on else []
    return not all(_is_harmless(words, deed) for words in (*rest, *after))
