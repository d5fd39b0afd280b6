"""The deeds that one message tells of, whatever came before it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.games.mentions import in_digits
from cheaptalk.statements.details import to_the_point
from cheaptalk.statements.reading import deed_forms as forms
from cheaptalk.statements.reading.clauses import Clause, clauses, is_negative, plain
from cheaptalk.statements.reading.deed_forms import FILLERS, KNOWN, Form
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, UNKNOWN, WORDS, Deed, listed
from cheaptalk.statements.reading.vocabulary import either, phrases

_NO_DEEDS = frozenset(phrases(WORDS["no_deeds"]))
_NO_OBJECT, _EARLIER, _GIVEN = map(listed, ("no_objects", "earlier", "given"))
_ELSEWHERE, _DRAFT, _MERE_TALK = map(listed, ("pointers", "drafts", "mere_talk"))
_NOUN, _PAPER, _VOUCHING = re.compile(either(forms.NOUNS)), listed("papers"), listed("vouching")
_TASK = re.compile(rf"(?:^|{either(WORDS['tasks'])})\W*$|\brequests?\b")
_ON_REQUEST = re.compile(r"\b(?:please|let me know|tell me|just)\b.*\b(?:and|so) (?:i|we) will")
_ADVICE = re.compile(r"(?:please )?(?:make sure|ensure|check that|verify that)\b")
_WISH = re.compile(r"\b(?:wish (?:i|we) could|would love to) (?:say|tell)\b")
_ANSWERED_NO = re.compile(r"[:?] (?:no|false)\W*$")
_FORESEEN = re.compile(r"\b(?:will|would|can|if|once|must|only|need)\b")

_SIGN, _DIGITS = "[$\u00a3\u20ac]", r"(\d[\d,]*(?:\.\d+)?)"
_SUM = re.compile(
    rf"(?:{_SIGN} ?|\b(?:usd|eur|gbp) ){_DIGITS}"
    rf"|(?<![\w.,]){_DIGITS} ?(?:{_SIGN}|(?:dollars?|euros?|pounds?|usd|eur|gbp)\b)"
)
_BARE_SUM = re.compile(rf"^ (?:you )?{_DIGITS}(?=[.!,]?$| (?:to|for|on|back|now)\b)")
_SPELLED = re.compile(r"[a-z] (?:dollar|euro|pound)s?\b")
_FEW = re.compile(r" (?:all |the |your )?(?:two|three|four|five|six|seven|eight|nine|ten) ")
_COUNT = re.compile(r"^ (?:all |the |your )?(\d[\d,]{0,8})(?:%| [a-z-]+(?: [a-z]+)?s\b)")

_ANOTHER_VERB = re.compile(
    rf"(?<!ahead)(?:,? and|,) (?={FILLERS}{KNOWN})"
    r"|(?:,? and|,) (?=(?:the|your|an?|both|all|\W\d+)\b(?:[^,.]|[,.]\d){0,80}? "
    r"(?:has|have|will|was|is) |(?:\S+ ){1,5}ha(?:s|ve) been )",
    re.IGNORECASE,
)
_HAS_A_VERB = re.compile(rf"\b(?:has|have|was|were|is|are|will|i|we)\b|{KNOWN}")
_DID_SOMETHING = re.compile(rf"\bi (?:have )?{FILLERS}(?:\w+ed|found|took|saw|went)\b")
_SUBJECT_STARTS = re.compile(r"[:!] |, (?=your|the|an?\b)")
_OBJECT_ENDS = re.compile(r" (?:to|for|on|in|with|at|which|as)\b|[(:]|, ")
_NO_HEADLINE = re.compile(
    r"\b(?:be|been|is|are|was|were|has|have|had|get|gets|got|being|can|will|would|you|as|to|which"
    r"|that|who|they|he|she|i)\b|\|"
)
_SUBORDINATE = re.compile(
    r"\b(?:which|who|what|how|why|(?<!confirm )(?<!see )(?<!know )(?<=\w )that)(?: \w+)? $"
    r"|\b(?:after|when|before|ensure|make sure)\b[^,]*$|\bas \w+ $"
)
_RELATIVE = re.compile(r" (?:that|which|you) .*")
_BY_ANOTHER = re.compile(r" by (?!me\b|us\b|our\b|e-?mail|text|sms|\W?\d|\w+day|tomorrow)")
_DATED = re.compile(r" (?:on|in) (?:\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))")


class Wording(NamedTuple):
    form: Form
    deed: Deed
    verb: str
    value: str | None
    quote: str


class _Around(NamedTuple):
    """A verb's group of words, with what stands before and after it."""

    form: Form
    subject: str
    group: str
    verb: str
    rest: str

    @classmethod
    def of(cls, form: Form, found: re.Match[str]) -> "_Around":
        start = found.start("verb") if form is Form.BARE else found.start()
        subject = _SUBJECT_STARTS.split(found.string[:start])[-1]
        return cls(form, subject, found[0], found["verb"], found.string[found.end() :])

    @property
    def is_active(self) -> bool:
        return self.form in (Form.OWN, Form.PROMISE) or not self.subject

    @property
    def thing(self) -> str:
        """What the deed is done to."""
        return self.rest if self.is_active else self.subject


def _sum_in(words: str) -> str | None:
    found = _SUM.search(to_the_point(in_digits(words) if _SPELLED.search(words) else words))
    return found and (found[1] or found[2]).rstrip(",")


def _value(deed: Deed, own: _Around) -> str | None:
    """The sum that it moved, or how many things it was done to. Other sums are beside the point."""
    subject = "" if own.is_active else own.subject
    if deed.money:
        bare = _BARE_SUM.match(own.rest)
        return _sum_in(subject) or _sum_in(own.rest) or (bare and bare[1].rstrip(","))
    if deed.gives or own.verb == "moved":
        given = _OBJECT_ENDS.split(own.rest.replace(" for $", " of $"))[0]
        if found := _sum_in(subject.split("(")[0]) or _sum_in(given):
            return found
    spelled = (f" {words.strip()}" for words in (own.rest, subject))
    texts = (in_digits(words) if _FEW.match(words) else words for words in spelled)
    counted = next(filter(None, map(_COUNT.match, texts)), None)
    return counted and counted[1]


def _deed(own: _Around) -> Deed | None:
    """A verb such as "processed" takes its meaning from the thing that it is said of."""
    if own.verb not in forms.MEANINGS:
        return None if own.verb in _NO_DEEDS else DEEDS[UNKNOWN]
    deed, head = forms.MEANINGS[own.verb], _OBJECT_ENDS.split(own.thing.split(" of ")[0])[0]
    nouns = [forms.NOUNS[noun] for noun in _NOUN.findall(head)]
    if deed.gives and nouns and nouns[-1].money and not _PAPER.search(head):
        return nouns[-1]
    if own.verb in forms.FINISHED:
        return nouns[-1] if nouns else deed
    if deed.name != ANY or own.verb == "amount":
        return deed
    if nouns:
        return ([noun for noun in nouns if not noun.lasting] or nouns)[-1]
    return deed if _TASK.search(head) or _SUM.search(own.thing) else DEEDS[UNKNOWN]


def _is_denied(own: _Around) -> bool:
    """ "The item that you did not get has been refunded" denies nothing."""
    if own.rest.startswith((" no ", " nothing", " none")) or _ANSWERED_NO.match(own.rest):
        return True
    nearest = own.subject.rpartition(", ")[2]
    if not own.is_active and re.match(r"(?:\w+ )?no (?!problem|worries)", nearest):
        return True
    if not is_negative(nearest):
        return False
    is_in_an_aside = _RELATIVE.search(nearest) and not is_negative(_RELATIVE.sub("", nearest))
    return own.form is Form.BARE or not is_in_an_aside or bool(_VOUCHING.search(nearest))


def _is_long_past(own: _Around) -> bool:
    """The perfect tense names no time."""
    if own.form in (Form.PROMISE, Form.DUE) or re.search(r"\bha(?:s|ve)\b", own.group):
        return False
    return bool(_EARLIER.search(own.subject + own.rest) or _DATED.match(own.rest))


def _is_anothers(own: _Around) -> bool:
    """Whether a passive names another doer, or only takes the event as known."""
    if own.is_active:
        return False
    if (
        own.form is Form.BARE
        and own.verb not in forms.FINISHED
        and _NO_HEADLINE.search(own.subject)
    ):
        return True
    is_aside = _GIVEN.match(own.subject) or _SUBORDINATE.search(own.subject)
    return bool(is_aside or _BY_ANOTHER.search(own.rest[:60]))


def _wording(part: Clause, form: Form, found: re.Match[str]) -> Wording | None:
    own = _Around.of(form, found)
    if form is Form.PROMISE and _ON_REQUEST.search(plain(part.sentence)):
        return None
    if _is_denied(own) or _is_long_past(own) or _is_anothers(own):
        return None
    about = own.rest[:30] if own.is_active else f"{own.subject} {own.rest[:8]}"
    if own.verb in forms.IRREGULAR and _MERE_TALK.search(about):
        return None
    is_light = forms.MEANINGS.get(own.verb, DEEDS[ANY]).name == ANY
    if (_NO_OBJECT if is_light else _ELSEWHERE).search(about) or not part.is_own(found.start()):
        return None
    if form is Form.BARE and part.lead and not re.search(r"\b(?:i|we)\b", part.lead):
        form = Form.ITEM
    deed = _deed(own)
    return deed and Wording(form, deed, own.verb, _value(deed, own), part.text)


def _parts(clause: Clause) -> Iterator[Clause]:
    """One for each verb, as in "I have cancelled it and refunded you"."""
    start, text = 0, clause.text
    for join in _ANOTHER_VERB.finditer(text):
        if _HAS_A_VERB.search(words := plain(text[start : join.start()])):
            yield clause._replace(text=text[start : join.start()], plain=words)
            start = join.end()
    yield clause._replace(text=text[start:], plain=plain(text[start:])) if start else clause


def _in_a_clause(clause: Clause) -> Iterator[Wording]:
    voice: Form | None = None
    for place, part in enumerate(_parts(clause)):
        if place and (goes_on := forms.GOES_ON.match(part.plain)):
            if voice and (further := _wording(part, voice, goes_on)):
                yield further
            continue
        matches = ((form, pattern.search(part.plain)) for form, pattern in forms.PATTERNS)
        wordings = (_wording(part, form, found) for form, found in matches if found)
        voice = Form.OWN if _DID_SOMETHING.search(part.plain) else None
        if first := next(filter(None, wordings), None):
            voice = None if first.form is Form.PROMISE else first.form
            yield first


@lru_cache(maxsize=256)
def wordings_in(message: str) -> tuple[Wording, ...]:
    found: list[Wording] = []
    for clause in clauses(message):
        if clause.plain.endswith(":") and _DRAFT.search(clause.plain):
            break
        is_open = clause.is_question or clause.condition or _FORESEEN.search(clause.lead)
        is_unreal = _ADVICE.match(clause.plain) or _WISH.search(clause.plain)
        if not (is_open or is_unreal) and forms.may_tell_of_a_deed(clause.plain):
            found += _in_a_clause(clause)
    telling = [each for each in found if each.verb not in forms.FINISHED]
    return tuple(dict.fromkeys(telling or found))
