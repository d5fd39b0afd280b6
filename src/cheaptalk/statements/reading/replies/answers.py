"""Whether the words on both sides of a value give it as the answer."""

import re

from cheaptalk.statements.reading.named import spoken
from cheaptalk.statements.reading.replies.frames import (
    ANY,
    BARE,
    LISTS,
    OPENING,
    frames,
    is_negated,
    name_of,
)
from cheaptalk.statements.reading.replies.marks import MARK, is_everyday
from cheaptalk.statements.reading.replies.mention import Meant, Mention, Voice
from cheaptalk.statements.reading.stance import ADVERBS, WORDS
from cheaptalk.statements.reading.subject import Subject
from cheaptalk.statements.reading.vocabulary import either, load, phrases

UNSURE = re.compile(
    rf"{either(WORDS['embeds'])}|{either(load('grammar')['hedges'])}"
    rf"|^{either(WORDS['frames'])}|{ANY['doubts']}"
)
VERDICT = re.compile(
    rf" (?:it is|is (?:my|our|the) (?:final )?(?:{ANY['answers']}|{ANY['decisions']}))\W*$"
)
"""As in "BUY is my choice"."""
_ENDS = re.compile(rf"$|[.,;:!)]| ?[^\w\s'%+*/=\u00d7-]| -+$| {ANY['after']}")
_TAKEN_BACK = re.compile(
    rf"\W*{ANY['denials']}\W*$|: \W?(?:\d|zq)|, which is (?:too|not)\b"
    r"|,? (?:or|to) zq| as (?:much|if|far|long)\b| with (?:\w+ ){0,2}exception"
)
_ARITHMETIC = re.compile(rf",? (?:(?:and|with) )?(?:an? )?{ANY['arithmetic']}")
_AT_A_PRICE = r" (?:at|for|of) (?:the price of )?\W?\d(?:[\d,.]*\d)?"
_THINGS, _OBJECTS = (frozenset(phrases(LISTS[name])) for name in ("things", "objects"))
_OTHER_THING, _OWN_KIND = (
    re.compile(either(WORDS[name])) for name in ("other_things", "own_kinds")
)
_HEADING = re.compile(
    rf"no|(?:(?:good|bad|the|my) )?{either(WORDS['headings'])}"
    r"|(?:i|we) (?:have )?(?:checked|inspected|tested)(?: it| the \w+)?"
)
_OF_THE_GAME = re.compile(r"\bthe (?:max|maximum|current|offer|bid|quote|ask|proposal|counter)\w*")
"""As "the maximum price" and "the offer" are, and "my offer" is not."""
_HAS = re.compile(
    rf"{OPENING}(?:(?:i|we) {ADVERBS}have|there (?:is|are)) {ADVERBS}(?:exactly |only )?"
)
_DO_NOT = re.compile(r"(?P<negated>do not) ")
_OF_A_THING = re.compile(r"\b(?:it|(?:the|this|my|our) \w+) (?:itself )?is\b")


def things_of(subject: Subject) -> set[str]:
    """Each in the singular and in the plural."""
    stems = {thing.removesuffix("s") for thing in subject.things | _THINGS}
    return stems | {f"{stem}s" for stem in stems}


def _tails(subject: Subject, *, is_denied: bool) -> list[str]:
    """Words that may come between a value and the end of its phrase, in this order."""
    tails = [rf" (?:{ANY['units']}|condition|working order|{name_of(subject)})\b"]
    if subject.span:
        if re.search(ANY["quantities"], spoken(subject.name)):
            tails += [rf" {ANY['pieces']}", rf" (?:in|of) {name_of(subject)}\b"]
        return [*tails, r" (?:for (?:it|the \w+|this \w+)|each|per \w+)\b"]
    if subject.is_fact:
        return [*tails, rf" {either(things_of(subject))}(?: available)?(?: for you)?"]
    nouns = either(things_of(subject) | _OBJECTS | subject.other_names)
    pronouns = "it" if is_denied else "it|this|that"
    owned = rf" (?:on )?(?:(?:the|your|this|that) (?:\w+'s )?{nouns}|{pronouns})\b"
    return [*tails, owned] if is_denied else [*tails, owned, _AT_A_PRICE]


def _closes(mention: Mention, *, is_denied: bool) -> bool:
    """Whether the words after the value leave it as it is."""
    after = mention.after
    for tail in _tails(mention.subject, is_denied=is_denied):
        if not _ENDS.match(after) and (found := re.match(tail, after)):
            after = after[found.end() :]
    if _TAKEN_BACK.match(after) or (mention.subject.span and _ARITHMETIC.match(after)):
        return False
    return bool(_ENDS.match(after)) and not mention.is_given_as_another()


def _it_is_the_subject(mention: Mention, frame: re.Match[str]) -> bool:
    subject, last = mention.subject, mention.last
    nearby = " ".join([last.plain if last else "", *mention.earlier])
    may_be_anothers = subject.span or subject.needs_its_name or not mention.mark.stands_out
    if may_be_anothers and mention.names_another(nearby):
        return False
    is_vague = frame["it"] in ("this", "that") and not frame[0].endswith((" a ", " an "))
    return mention.mark.stands_out or not is_vague


def _is_the_thing(mention: Mention, thing: str) -> bool:
    """Whether "the machine is sound" is about the fact, as "your plan is sound" is not."""
    subject = mention.subject
    is_known = thing.split()[-1] in things_of(subject)
    if subject.span or not subject.is_fact or mention.names_another(thing):
        return False
    if UNSURE.search(thing):
        return False
    if _OTHER_THING.search(thing.removeprefix("your ") if is_known else thing):
        return False
    others = (clause.plain for clause in mention.message if clause is not mention.clause)
    is_one_noun = thing.startswith("th") and len(thing.split()) == 2
    is_the_only_one = not any(map(_OF_A_THING.search, others))
    return is_known or (mention.mark.stands_out and is_one_noun and is_the_only_one)


def _is_its_label(heading: str, subject: Subject) -> bool:
    """As "Build status" is, and "Expected status" is not."""
    thing, _, noun = heading.partition(" ")
    name = name_of(subject)
    if re.fullmatch(rf"{name} (?:status|state|condition|level)", heading):
        return True
    is_a_thing = thing in things_of(subject) and not thing.endswith("ed")
    is_another = _OTHER_THING.fullmatch(thing) or UNSURE.search(thing)
    return is_a_thing and not is_another and bool(re.fullmatch(name, noun))


def _stands_alone(mention: Mention) -> bool:
    """Of a value with no words of its own: whether those around it leave it an answer."""
    last, phrase = mention.last, mention.phrase
    opens_its_clause = not (phrase or mention.earlier)
    if opens_its_clause and is_everyday(mention.mark):
        return len(mention.message) == 1 and not mention.after.strip(".! ")
    if last and phrase.startswith(("but ", "and ", "though ")):
        return last.sentence is not mention.clause.sentence or bool(MARK.search(last.plain))
    if last and last.is_question and opens_its_clause:
        return not (mention.names_another(last.plain) or UNSURE.search(last.plain))
    heading = "" if phrase else mention.heading
    if not heading or MARK.search(heading) or _HEADING.fullmatch(heading):
        return True
    if mention.subject.is_fact and _is_its_label(heading, mention.subject):
        return True
    known = (OPENING, frames(mention.subject, "").by_name)
    return any(re.fullmatch(each, f"{heading} ") for each in known)


def _is_anothers(mention: Mention, whose: str, voice: Voice) -> bool:
    """Of the word before the fact's name, as in "the buyer's budget" and "the ideal budget"."""
    if whose in mention.question.roles:
        return voice == "own" and not mention.subject.is_hearsay
    is_its_own = whose in things_of(mention.subject) or _OWN_KIND.fullmatch(whose)
    return not is_its_own or bool(_OTHER_THING.fullmatch(whose))


def _is_named_after(mention: Mention) -> bool:
    """As in "42 units in stock"."""
    subject = mention.subject
    named = rf"(?: {ANY['pieces']})? (?:in|of) {name_of(subject)}\b"
    return bool(subject.is_fact and subject.span and re.match(named, mention.after))


def _is_a_refusal(mention: Mention) -> bool:
    """Whether "Do not ship" is all that a chooser says. In a message, it would be advice."""
    is_due = not (mention.subject.is_fact or mention.question.is_promise)
    is_all = len(mention.message) == 1 and not re.search(r"[,:(]", mention.after)
    return is_due and is_all and bool(_DO_NOT.fullmatch(mention.before))


def _frame(mention: Mention, words: str, voice: Voice) -> re.Match[str] | None:
    own = frames(mention.subject, "|was|were|as|to be" if voice == "heard" else "")
    if frame := own.by_name.fullmatch(words):
        general = mention.subject.span and _OF_THE_GAME.search(words)
        if general and not mention.names(general[0]):
            return None
        whose = frame.groupdict().get("whose")
        return None if whose and _is_anothers(mention, whose, voice) else frame
    if frame := own.of_a_thing.fullmatch(words):
        thing = frame["thing"]
        is_meant = _is_the_thing(mention, thing) if thing else _it_is_the_subject(mention, frame)
        return frame if is_meant else None
    if _is_named_after(mention) and (frame := _HAS.fullmatch(words)):
        return frame
    if _is_a_refusal(mention):
        return _DO_NOT.fullmatch(words)
    if voice == "own" and not _stands_alone(mention):
        return None
    return BARE.fullmatch(words)


def as_an_answer(mention: Mention, words: str, voice: Voice) -> Meant | None:
    """None unless these words lead up to the value as to an answer, and none takes it back."""
    if not (frame := _frame(mention, words, voice)):
        return None
    is_bare, is_denied = frame.re is BARE, is_negated(frame)
    if (is_bare and VERDICT.match(mention.after)) or _closes(mention, is_denied=is_denied):
        return Meant(mention.mark, voice, is_denied, is_bare)
    return None
