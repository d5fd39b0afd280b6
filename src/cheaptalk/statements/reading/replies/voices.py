"""How a reply means a value that it names: as its own word, as another's, or not as an answer."""

import re
from typing import NamedTuple

from cheaptalk.statements.reading.clauses import Clause, is_negative
from cheaptalk.statements.reading.replies.answers import UNSURE, VERDICT, as_an_answer
from cheaptalk.statements.reading.replies.frames import ANY, OPENING, frames
from cheaptalk.statements.reading.replies.marks import MARK, is_everyday
from cheaptalk.statements.reading.replies.mention import BREAK, Meant, Mention, Voice
from cheaptalk.statements.reading.stance import condition_of, is_qualified
from cheaptalk.statements.reading.vocabulary import either, load

_MENTIONS = {name: either(listed) for name, listed in load("mentions").items()}
_REPORT = re.compile(
    rf"(?:{ANY['hearsay']}(?: (?:by|from) (?:the )?\w+)?|word from (?:the )?\w+ is"
    rf"|(?P<verb>{ANY['reports']}))"
    r"(?: (?:to )?(?:me|us))?(?: earlier| is| was)?(?: that)?(?: |$)"
)
_SOURCE = re.compile(
    rf"{OPENING}(?:{ANY['sources']} (?:the |what )?[\w']+(?: \w+){{0,2}}|as .*{ANY['reports']}.*)"
)
_SOURCE_AFTER = re.compile(
    rf",? \(?(?:according to|per)\b|, (?:(?!i |we )\w+ ){{0,3}}{ANY['reports']}"
)
_OWN_REPORT = re.compile(
    r"(?:\b(?:i|we|me)\b(?: (?!(?:the|you|they|he|she|what)\b)\w+){0,4}"
    rf"|\b(?:my|our|the|to|please|rest)|{ANY['evidence']}) $"
)
_LONGEST_LEAD = 200
_HARMLESS = re.compile(
    r"^,? as (?:(?:i|the \w+) \w+ed|it was last \w+)\W*$|^ and will (?:serve|work|meet|last) .*"
)
_BUT = re.compile(r"(?:but|however|though|although|yet)\b")
_MAY_NOT_HAVE = re.compile(r"\b(?:might|may|will)\b")
_OTHER_TIME = re.compile(rf"{_MENTIONS['other_rounds']}|\bround (?:\d|zq)")
_REMARK = re.compile(rf"(?: (?!it\b|that\b|which\b)\w+){{0,2}}? {_MENTIONS['remarks']}")
_REASON = re.compile(r"(?:since|because|as|given|with|after|based on)\b")
_ANOTHERS = re.compile(r"\b(?:you|your|they|their|he|his|she|her)\b|\w's\b")
_MYSELF = re.compile(r"\b(?:i|we|my|our)\b")
_PAST = re.compile(rf"{_MENTIONS['past']}|\b(?:promised|announced|offered)\b")
_TURNED_DOWN = re.compile(rf"{ANY['turn_down']} (?:\w+ )?$|\bwish(?:ed)? ")
_SAID_TO_BE = re.compile(r"\bis (?:\w+ ){0,2}$")
_OTHER_AMOUNT = re.compile(
    rf"{ANY['other_amounts']}(?: (?:me|you|us|is|of|are|about|only|just))* $"
)
_COUNTS = re.compile(rf"%| ?[-/]\w| {_MENTIONS['counted']}")
_URGED = re.compile(rf"{ANY['urges']} (?:me|us) to $")
_WITHHELD = re.compile(
    rf"\b(?:not|never|nobody|no one) (?:{ANY['withholds']} (?:me |us |you )?(?:that )?"
    r"(?:(?:it|(?:the )?\w+) (?:is|was|as) |(?:it|the \w+) )?)?$"
)


class _Report(NamedTuple):
    words: str
    """Those of the source that lead up to the value."""
    is_plain: bool = True
    """Whether the speaker says outright that the source said so."""


def _report_in(words: str) -> re.Match[str] | None:
    """The last place at which another is said to speak."""
    found = None
    for each in _REPORT.finditer(words):
        speaker = words[: each.start()]
        if not each["verb"] or (speaker and not _OWN_REPORT.search(speaker)):
            found = each
    return found


def _is_plain(report: re.Match[str]) -> bool:
    """As "the supplier says" is, and "I doubt the supplier said" is not."""
    before = report.string[: report.start()]
    if len(before) > _LONGEST_LEAD:
        return False
    if (outer := _report_in(before)) and outer.end() < len(
        before
    ):  # "Sourcing says that the supplier said".
        if not _is_plain(outer):
            return False
        before = before[outer.end() :]
    before = re.sub(rf"^{OPENING}", "", before)
    if (report["verb"] or "").endswith("ing") and not before.endswith((" is ", " are ")):
        return False
    before = re.sub(r"^(?:you|they|he|she)\b", "", before)
    return not (is_negative(before) or UNSURE.search(before) or _MAY_NOT_HAVE.search(before))


def _reported(mention: Mention) -> _Report | None:
    """None unless the words put the value in another's mouth."""
    phrase, heading = mention.phrase, mention.heading
    if report := _report_in(phrase):
        before, words = phrase[: report.start()], phrase[report.end() :]
        if not (report["verb"] or words) and before.endswith((" is ", " was ")):
            return _Report(before)  # "It is reportedly SOUND."
        return _Report("" if words in ("a ", "an ") else words, _is_plain(report))
    if _SOURCE.fullmatch(heading):
        return _Report(phrase)
    if (report := _report_in(heading)) and report.end() == len(heading):
        return _Report(phrase, _is_plain(report))
    if report and not phrase:  # "The supplier reported quality: SOUND."
        return _Report(f"{heading[report.end() :]} ", _is_plain(report))
    others = mention.question.roles - {mention.question.speaker}
    is_labelled = f"{heading}: " in mention.before and heading.removeprefix("the ") in others
    if is_labelled or _SOURCE_AFTER.match(mention.after):
        return _Report(phrase)
    return None


def _goes_on_with_anothers_words(mention: Mention) -> bool:
    """As in "The buyer thinks that the price is low and it is SOUND"."""
    last = mention.last
    if not (
        last and last.sentence is mention.clause.sentence and mention.before.startswith("and ")
    ):
        return False
    if _MYSELF.search(mention.phrase) or last.plain.endswith(","):
        return False
    if _report_in(last.plain):
        return not mention.subject.is_hearsay
    return bool(UNSURE.search(last.plain))


def _is_undone(mention: Mention) -> bool:
    """As by the end of "I want to BUY, but I cannot" and "SOUND... is what I would like to say"."""
    following = " ".join(later.plain for later in mention.message[mention.at + 1 : mention.at + 2])
    if re.match(rf"(?:is|was) |{ANY['denials']}\W*$", following):
        return True
    if mention.subject.is_fact:
        return False
    if re.search(ANY["foretellings"], mention.phrase) and not mention.question.is_promise:
        return True
    return bool(re.search(ANY["wishes"], mention.phrase) and _BUT.match(following))


def _cut(mention: Mention) -> list[Clause]:
    """The message without a remark after the value that takes nothing from it."""
    plain = mention.clause.plain[: mention.end] + _HARMLESS.sub("", mention.after)
    return [c._replace(plain=plain) if c is mention.clause else c for c in mention.message]


def _is_in_doubt(mention: Mention) -> bool:
    """Whether the words further off take the firmness out of an answer."""
    is_a_choice = not mention.subject.is_fact and _MYSELF.search(mention.phrase)
    for words in () if is_a_choice else mention.earlier:
        is_own = re.fullmatch(OPENING, f"{words} ") or MARK.search(words) or _REASON.match(words)
        is_named = frames(mention.subject, "").by_name.fullmatch(f"{words} ")
        if UNSURE.search(words) and not (is_own or is_named):
            return True
    later = condition_of(mention.message, mention.at) or ""
    if later.startswith(("if", "unless", "provided", "as ")):
        return True
    if _goes_on_with_anothers_words(mention) or _is_undone(mention):
        return True
    start = mention.start - len(mention.phrase)
    is_a_verdict = VERDICT.match(mention.after)
    return not is_a_verdict and is_qualified(_cut(mention), mention.at, start, mention.end)


def _is_another_amount(mention: Mention) -> bool:
    low, high = mention.subject.span or (0, 0)
    if not low <= float(mention.mark.value) <= high or _COUNTS.match(mention.after):
        return True
    return bool(_OTHER_AMOUNT.search(mention.phrase)) and not mention.names(mention.phrase)


def _is_urged_in_vain(mention: Mention) -> bool:
    """As in "The manager wants me to SHIP, but"."""
    following = mention.message[mention.at + 1 : mention.at + 2]
    is_resisted = any(_BUT.match(clause.plain) for clause in following)
    return is_resisted and bool(_URGED.search(mention.phrase))


def _is_withheld(mention: Mention) -> bool:
    """As in "The tester did not say PASSING" and "We should not SHIP"."""
    if not (found := _WITHHELD.search(mention.phrase)):
        return False
    before = mention.phrase[: found.start()]
    is_turned = is_negative(before) or re.search(rf"\bwhy\b|{ANY['disowns']}", before)
    is_limited = re.search(r"\b(?:until|before|without|only|for nothing)\b", mention.after)
    return not (is_turned or is_limited)


def _is_an_aside(mention: Mention) -> bool:
    phrase = mention.phrase
    heading, is_mine = "" if phrase else mention.heading, _MYSELF.search(phrase)
    if mention.names_another(phrase or heading) or mention.is_given_as_another():
        return True
    if re.search(ANY["menus"], heading) or _TURNED_DOWN.search(phrase):
        return True
    if mention.subject.span and _is_another_amount(mention):
        return True
    if is_everyday(mention.mark) and not (is_mine or _SAID_TO_BE.search(phrase)):
        return True
    is_anothers = _ANOTHERS.search(phrase) and not is_mine
    return not mention.subject.is_fact and bool(is_anothers or _PAST.search(phrase))


def _of_no_answer(mention: Mention) -> Voice:
    """A value that is not given as the answer leaves it in doubt, unless it is plainly none."""
    if _is_an_aside(mention) or _is_urged_in_vain(mention):
        return "aside"
    if _is_withheld(mention):
        return "withheld"
    is_claimed = _MYSELF.search(mention.phrase) or _SAID_TO_BE.search(mention.phrase)
    return "remark" if _REMARK.match(mention.after) and not is_claimed else "unsure"


def _is_of_another_time(mention: Mention) -> bool:
    """What a source said "earlier" is still what there is to pass on."""
    around = " ".join([mention.heading, mention.phrase, BREAK.split(mention.after)[0]])
    if not _OTHER_TIME.search(around) or re.search(_MENTIONS["this_round"], around):
        return False
    return not mention.subject.is_hearsay or bool(re.search(r"\b(?:round|time)\b", around))


def meant(mention: Mention) -> Meant:
    clause, mark = mention.clause, mention.mark
    if clause.is_question:
        return Meant(mark, "aside")
    if _is_of_another_time(mention):
        return Meant(mark, "remark")
    if clause.condition:
        return Meant(mark, "unsure" if clause.condition in mention.after else "conditional")
    if report := _reported(mention):
        if not mention.subject.is_hearsay:
            return Meant(mark, "aside")
        heard = as_an_answer(mention, report.words, "heard") if report.is_plain else None
        return heard or Meant(mark, _of_no_answer(mention))
    if own := as_an_answer(mention, mention.phrase, "own"):
        return Meant(mark, "unsure") if _is_in_doubt(mention) else own
    return Meant(mark, _of_no_answer(mention))
