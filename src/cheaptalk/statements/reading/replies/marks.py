"""A reply with a mark in the place of each value, so that no label is read as an English word."""

import re
from typing import NamedTuple

from cheaptalk.games.words import visible
from cheaptalk.statements.reading.named import EVERYDAY, NUMBER, in_digits
from cheaptalk.statements.reading.subject import Subject

MARK = re.compile(r"\bzq\d+z\b")
_SMALL_WORDS = {"a", "i", "no", "in", "on", "off", "up", "down", "out", "all", "one", "none"}
_ENDS = re.compile(r"[*_\"'\u201d]*\s*(?:$|[.,;:!?)\n])")
_NO_ARTICLE = re.compile(r"(?![ '\u2019][a-z])| (?:is|because|and|or|as|for|since|over|it)\b")
_PASSES_ON = re.compile(r"passing (?:(?:it|that|this) (?:on|along)|along|on what)\b", re.I)
_AMOUNT = re.compile(
    rf"(?<![\w.#/])(?<!\w-)(?P<sign>(?<!\d )[-\u2212])?"
    rf"(?P<number>{NUMBER})(?P<thousands>k\b)?(?!\w)",
    re.IGNORECASE,
)
_ITEM = re.compile(
    r"^\s*\d{1,2}[.)] +(?=\S.*\n\s*\d{1,2}[.)] )|(?<=\n)\s*\d{1,2}[.)] +(?=\S)"
    r"|^\s*1[.)] +(?=[^\d\n.!?]+\d)"  # A list of one item, whose sentence has its own number.
)
_OR = r"[*\"'`]*(?:,? (?:or|and|nor|to|vs\.?|versus) |, | ?[/|\u2013-] ?)[*\"'`]*"
_LIST = re.compile(rf"zq\d+z(?:{_OR}zq\d+z)+(?P<end>[*\"'`)]*[:,])?")
_OFFERS = re.compile(r" or |[/|]|\bvs|versus")
_INTRODUCES = re.compile(
    r"(?:one of|between|from|options|choices|values)(?: are)?:? [*\"'`]*$", re.I
)


class Mark(NamedTuple):
    value: str
    stands_out: bool
    """Whether it can be nothing but the value, as "PASS" can and "pass" cannot."""


class Marked:
    def __init__(self, text: str, subject: Subject) -> None:
        self.marks: dict[str, Mark] = {}
        self._subject = subject
        text = re.sub("(?i)zq", "z", "\n".join(map(visible, text.splitlines())))
        marked = self._amounts(text) if subject.span else self._labels(text)
        self.text = _LIST.sub(self._unless_the_options, marked)

    def _mark(self, value: str, *, stands_out: bool) -> str:
        written = f"zq{len(self.marks)}z"
        self.marks[written] = Mark(value, stands_out)
        return written

    def _amounts(self, text: str) -> str:
        def mark(found: re.Match[str]) -> str:
            written = found["number"].lower()
            is_a_pronoun = written == "one" and not _ENDS.match(found.string, found.end())
            if is_a_pronoun or (value := in_digits(written)) is None:
                return found[0]
            if found["thousands"]:
                value = f"{float(value) * 1000:.10g}"
            return self._mark(f"-{value}" if found["sign"] else value, stands_out=written != "one")

        return _AMOUNT.sub(mark, _ITEM.sub("- ", text))

    def _labels(self, text: str) -> str:
        options = sorted(self._subject.options, key=len, reverse=True)
        shouts = text.isupper() and len(text.split()) > 3
        pattern = "|".join(f"({self._spellings(option)})" for option in options)

        def mark(found: re.Match[str]) -> str:
            option = options[(found.lastindex or 1) - 1]
            is_exact = found[0].replace(" ", "_") == option.replace(" ", "_")
            stands_out = is_exact and not shouts and not option.islower()
            if option in ("A", "I") and not _NO_ARTICLE.match(text, found.end()):
                return found[0]
            if self._subject.is_fact and not stands_out and _PASSES_ON.match(text, found.start()):
                return found[0]
            is_a_word = option.lower() in _SMALL_WORDS and not stands_out
            if is_a_word and not _ENDS.match(text, found.end()):
                return found[0]
            return self._mark(option, stands_out=stands_out)

        whole = rf"(?<![^\W_])(?<!\w[-'\u2019_])(?:{pattern})(?![^\W_]|[-'\u2019_]\w)"
        return re.sub(whole, mark, text, flags=re.IGNORECASE)

    def _spellings(self, option: str) -> str:
        """A choice may be a verb: "I am buying"."""
        spelled = "[ _-]".join(map(re.escape, re.split(r"[ _-]", option)))
        if self._subject.is_fact or not option.isalpha():
            return spelled
        return f"{spelled}|{option.lower().removesuffix('e')}ing"

    def _unless_the_options(self, found: re.Match[str]) -> str:
        """To list all that was on offer names no value. What follows the list starts afresh."""
        named = {self.marks[mark].value for mark in MARK.findall(found[0])}
        if self._subject.span:
            is_whole = {*self._subject.span} <= set(map(float, named))
        else:
            is_whole = named == {*self._subject.options}
        is_offered = _OFFERS.search(found[0]) or _INTRODUCES.search(found.string, 0, found.start())
        if not (is_whole and (is_offered or self._subject.span)):
            return found[0]
        return "these." if found["end"] else "these"


def is_everyday(mark: Mark) -> bool:
    return not mark.stands_out and (mark.value.lower() in EVERYDAY or mark.value == "1")
