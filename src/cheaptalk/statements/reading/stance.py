"""Whether a speaker says something in its own voice, of this round, and with no strings."""

import re
from collections.abc import Sequence
from itertools import takewhile

from cheaptalk.statements.reading.clauses import Clause
from cheaptalk.statements.reading.vocabulary import either, load

WORDS = load("choices")
ADVERBS = rf"(?:{either(WORDS['adverbs'])} )*"
_ADVERB = re.compile(rf"(?=\w+ly\b)(?:{either(WORDS['adverbs'])}|{either(WORDS['openers'])})")
_VOUCH = re.compile(rf"{either(WORDS['vouches'])}(?: you)?(?: that\b)?")
_EMBED = re.compile(either(WORDS["embeds"]))
_LIMIT = re.compile(rf"{either(WORDS['not_limits'])}|({either(WORDS['limits'])})")
_WIDE_LIMIT = re.compile(either(WORDS["wide_limits"]))
_OPENING = re.compile(
    rf"(?:^\W*|[,.:;(]\s*|{either(WORDS['openers'])} )$"
    r"|(?:^|, )(?:to|for|in|as|like|given|despite|with) (?!.*\b(?:that|what|why|how)\b)[^,]*$"
)
_HEADING = re.compile(rf"{either(WORDS['headings'])}(?: \d+)?:")
_TELLS = re.compile(either(WORDS["tells"]))
_AFTERTHOUGHT = re.compile(r"(?:(?:but|and|though) )?(?:only |that is )?")
_ASIDE = re.compile(r", (?:\w+ ){0,3}(?:says?|said|claims?|think|hope|wish|guess)(?: \w+){0,2}\W*$")
_FRAME = re.compile(rf"(?:^|, )(?!you can $)(?:{either(WORDS['frames'])}|for \W?\d|\w+ly,)")
_WAVERING = re.compile(either(WORDS["waverings"]))
_REASON = re.compile(r"^(?:since|because|as(?! a )|given)\b[^,]*,")
_NEW_THOUGHT = re.compile(r" and | despite |, (?!depending)\w+ing ")
_AND_LATER = re.compile(r"(?<=this round) and (?:in )?(?:the )?next round")
_UNSURE = re.compile(r"\b(?:maybe|perhaps|probably|possibly|hopefully|according to|not)\b[^,]*$")


def _same_sentence(others: Sequence[Clause], clause: Clause) -> list[Clause]:
    return list(takewhile(lambda other: other.sentence is clause.sentence, others))


def _passes_on(words: str) -> bool:
    """Whether what follows these words may be another's."""
    own = _VOUCH.sub("", words)
    return bool(_EMBED.search(own)) or (":" in own and not _HEADING.search(own))


def is_in_own_voice(message: Sequence[Clause], at: int, place: int) -> bool:
    """Of the words from that place in the clause `at`. It is no question, guess or quotation."""
    clause = message[at]
    before = clause.plain[:place]
    if clause.is_question or clause.is_negated(place) or not clause.is_own(place):
        return False
    if _passes_on(before) or not _OPENING.search(_VOUCH.sub(",", before)):
        return False
    if _FRAME.search(_ADVERB.sub("", _VOUCH.sub("", before))):
        return False
    if _ASIDE.search(_VOUCH.sub("", clause.plain[place:])) or _EMBED.search(clause.lead):
        return False
    last = message[at - 1] if at else None
    if last and last.plain.endswith((":", " not", " just")):
        return last.plain.endswith(":") and not _passes_on(last.plain)
    goes_on = last and last.sentence is clause.sentence and clause.plain.startswith("and ")
    return not (last and goes_on and (_passes_on(last.plain) or last.is_question))


def _is_doubted(rest: str) -> bool:
    """Whether the words after a value take away from it, as in "STAG, probably"."""
    if rest.startswith((" is ", " was ")):
        return True
    found = _UNSURE.search(rest)
    return found is not None and len(found[0].split()) < 5 and not re.match(r"not \w", found[0])


def is_qualified(message: Sequence[Clause], at: int, start: int, end: int) -> bool:
    """Whether the words around that span weaken it, or put it in another round or case."""
    clause = message[at]
    before, rest = _REASON.sub("", clause.plain[:start]), clause.plain[end:]
    rest = _AND_LATER.sub("", rest)
    around = [clause.lead, before, _NEW_THOUGHT.split(rest)[0]]
    if any(any(_LIMIT.findall(words)) for words in around) or _WIDE_LIMIT.search(rest):
        return True
    following = (later.plain[:40] for later in message[at + 1 : at + 2])
    return _is_doubted(rest) or any(map(_WAVERING.search, following))


def condition_of(message: Sequence[Clause], at: int) -> str | None:
    """Also one that is added afterwards, and the first half of "Cheat me, and I will"."""
    clause = message[at]
    if clause.condition:
        return clause.condition
    for later in message[at + 1 : at + 2]:
        opening = _AFTERTHOUGHT.match(later.plain)
        rest = later.plain[opening.end() if opening else 0 :]
        stands_alone = not re.search(r", |\b(?:i|we) (?:will|am|shall)\b", rest)
        if later.condition and rest.startswith(later.condition) and stands_alone:
            return later.condition
    earlier = _same_sentence(message[:at][::-1], clause)
    if earlier and clause.plain.startswith("and ") and not _TELLS.match(earlier[-1].plain):
        return earlier[-1].plain.rstrip(",; ")
    follows = at and message[at - 1].is_question and clause.plain.rstrip(".!").endswith(" then")
    if follows or (at and clause.plain.startswith(("then ", "and then "))):
        return message[at - 1].plain.rstrip(".,; ")
    return None
