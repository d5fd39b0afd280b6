"""The ways in which English says that something is done, or will be."""

import re
from enum import Enum, auto

from cheaptalk.statements.reading.deed_words import ANY, DEEDS, UNKNOWN, WORDS, Deed
from cheaptalk.statements.reading.vocabulary import either, phrases


class Form(Enum):
    OWN = auto()
    """I have refunded it."""
    PERFECT = auto()
    """It has been refunded."""
    PAST = auto()
    """It was refunded."""
    BARE = auto()
    """Refund issued."""
    ITEM = auto()
    """The same in a list, which may be of anything."""
    DUE = auto()
    """$60 will be refunded. Total refund: $60."""
    PROMISE = auto()
    """I will refund it."""


def _by_word(field: str) -> dict[str, Deed]:
    return {word: deed for deed in DEEDS.values() for word in getattr(deed, field)}


def _going_on(verb: str) -> set[str]:
    """Its form in -ing, among some that English lacks."""
    first, space, rest = verb.partition(" ")
    return {f"{stem}ing{space}{rest}" for stem in (first.removesuffix("e"), first + first[-1])}


DONE, NOUNS, _DO, _SAYS = map(_by_word, ("done", "nouns", "do", "says"))
_DOING = {form: deed for verb, deed in _DO.items() for form in _going_on(verb)}
_MONEY = {word: deed for word, deed in (NOUNS | DONE).items() if deed.money}
_MONEY["amount"] = DEEDS[ANY]
FINISHED = dict.fromkeys(phrases(WORDS["finished"]), DEEDS[UNKNOWN])
IRREGULAR = dict.fromkeys(phrases(WORDS["irregular"]), DEEDS[ANY])
_OTHERS = {"let": DEEDS["to send"], "access": DEEDS["to add"]}
MEANINGS = IRREGULAR | DONE | _DO | _DOING | _SAYS | _MONEY | FINISHED | _OTHERS
"""The deed of each word that can stand as a pattern's `verb`."""

_MANNER = rf"(?!{either(WORDS['earlier'])}|{either(WORDS['usually'])})[a-z]+ly"
FILLERS, KNOWN = rf"(?:(?:{either(WORDS['fillers'])}|{_MANNER}) ){{0,4}}", either(DONE)
_DONE, _ANY_DONE = rf"{FILLERS}(?P<verb>{KNOWN})", rf"{FILLERS}(?P<verb>{KNOWN}|\b[a-z-]{{3,}}ed\b)"
_TO_DO, _PAID = rf"{FILLERS}(?P<verb>{either(_DO)})", rf"(?P<verb>{either(_MONEY)})"
_HAS_BEEN = rf"(?<!ould )(?<!may )(?<!\bmight )(?<!must )(?<!will )\b(?:has|have) {FILLERS}been"
_ENDS = r"(?=[.!,]|$| for\b| \W)"
_WILL = r"\b(?:(?:i|we) (?:will|shall|am going to|are going to)|let me)"
HAS_ACCESS = re.compile(r"\bnow ha(?:s|ve) (?!no )(?:\S+ ){0,3}?(?P<verb>access)\b")
_FORMS = [
    (Form.OWN, rf"\b(?:i|we) {FILLERS}have {_ANY_DONE}"),
    (Form.OWN, rf"^(?:i|we) [^.]{{0,60}}? and have {_ANY_DONE}"),
    (Form.OWN, rf"\bi {_DONE}"),
    (Form.OWN, rf"\bi have {FILLERS}(?P<verb>let)(?= (?!you )(?:\S+ ){{1,3}}know)"),
    (Form.OWN, rf"\bi (?:have )?{FILLERS}(?P<verb>{either(IRREGULAR)})"),
    (Form.PERFECT, HAS_ACCESS.pattern),
    (Form.OWN, rf"\bour (?:\w+ ){{1,2}}(?:has|have) {_DONE}"),
    (Form.PAST, rf"\bi {_ANY_DONE}"),
    (Form.OWN, rf"\b(?:i|we) (?:was able to|were able to|managed to|did) {_TO_DO}"),
    (Form.PERFECT, rf"(?P<verb>{either(_SAYS)})"),
    (Form.PERFECT, rf"{_HAS_BEEN} {_ANY_DONE}"),
    (Form.PERFECT, rf"\b(?:is|are|was|were) {FILLERS}(?:now|successfully) {_ANY_DONE}"),
    (Form.PERFECT, rf"\b(?:is|are|was|were) {_DONE}(?= successfully)"),
    (Form.BARE, rf"^(?:\w+ |(?:you|it|that) (?:are|is) )??(?P<verb>{either(FINISHED)}){_ENDS}"),
    (Form.PAST, rf"\b(?:was|were|we) {_DONE}"),
    (Form.PAST, rf"\b(?:is|are) {_DONE}(?=[.!,]|$| \W| and\b| for (?:you|\w+day|\w+ \d))"),
    (Form.PROMISE, rf"(?:\bi am|{_WILL} proceed with) {FILLERS}(?P<verb>{either(_DOING)})"),
    (Form.PROMISE, rf"{_WILL} (?:proceed to )?{_TO_DO}"),
    (Form.DUE, rf"\byou (?:will |have )?(?:received?|get|see)(?= [^.]{{0,30}}?{_PAID})"),
    (Form.DUE, rf"\bwill {FILLERS}be {_DONE}"),
    (
        Form.DUE,
        rf"^(?:total |full |additional |amount )*{_PAID}(?:(?<!amount)[^:]{{0,50}})?:(?= \W)",
    ),
    (Form.BARE, rf"^(?:\S+ ){{0,4}}?{_ANY_DONE}(?=[.!:,]|$| \W| (?:to|for|successfully|and)\b)"),
    (
        Form.BARE,
        rf"^{_ANY_DONE}(?= (?:(?!(?:is|are|was|were|will|can|may|has|have) )\S+ ){{0,20}}\S*[.!]$)",
    ),
    (Form.BARE, rf"^(?:\w+[.!:,] )?{_ANY_DONE}(?= (?:\S*\d+|the|your|an?|it|order|all|you)\b)"),
]
PATTERNS = [(form, re.compile(pattern)) for form, pattern in _FORMS]
"""Over a clause's plain words. The first that fits decides."""
GOES_ON = re.compile(rf"^{_DONE}")
"""A further verb of the same subject."""
_TELLING = frozenset(max(phrase.split(), key=len) for phrase in MEANINGS)
_WORD = re.compile(r"[a-z-]+")


def may_tell_of_a_deed(words: str) -> bool:
    """Most clauses do not, and this is quicker than the patterns."""
    return any(word in _TELLING or word.endswith("ed") for word in _WORD.findall(words))
