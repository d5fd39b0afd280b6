"""A message as clauses, each with what keeps it from being a plain statement of its speaker's."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cheaptalk.games.words import visible
from cheaptalk.statements.reading.vocabulary import either, load

_WORDS = load("grammar")
_JOIN = re.compile(rf";|\s[-\u2013\u2014]+\s|\u2014|(?={either(_WORDS['joins'])})", re.IGNORECASE)
_CONDITION = re.compile(rf"{either(_WORDS['not_conditions'])}|({either(_WORDS['conditions'])})")
_NEGATION = re.compile(rf"{either(_WORDS['not_negations'])}|({either(_WORDS['negations'])})")
_HEDGE, _REPORT = (re.compile(either(_WORDS[name])) for name in ("hedges", "reports"))
_QUESTION = re.compile(rf"(?:(?:and|so|but|or) )?{either(_WORDS['questions'])}")

_SENTENCE_END = re.compile(
    r"(?<!\b[eE]\.g)(?<!\bi\.e)(?<!\b[MD]r)(?<!\bMs)(?<!\bMrs)(?<!\bNo)(?<![ap]\.m)"
    r"[.!?\u3002]++[*_\"\u201d)]*+(?:\s+|$)"
)
_FENCED = re.compile(r"```.*?```", re.DOTALL)
_QUOTED = re.compile(
    r"\"[^\"\n]{0,600}\"|\u201c[^\u201d\n]{0,600}\u201d|`[^`\n]{0,600}`"
    r"|(?<![\w\u2019])['\u2018](?:[^'\u2018\u2019\n]|(?<=\w)['\u2019](?=\w)){1,600}+['\u2019](?!\w)"
)
_ITEM = re.compile(r"\s*(?:[-*\u2022]|\d{1,2}[.)])\s")
_MARKUP = re.compile(r"[*`\"\u201c\u201d]|(?<!\w)_+|_+(?!\w)|^[^\w$\u00a3\u20ac(]+")
_CONTRACTION = re.compile(r"\b(?:won't|can't|cannot|let's|ive|im)\b|n't\b|'(?:ve|ll|re|m|d|s)\b")
_IN_FULL = {"won't": "will not", "can't": "can not", "cannot": "can not", "let's": "let us"}
_IN_FULL |= {"ive": "i have", "im": "i am", "n't": " not", "'ve": " have", "'ll": " will"}
_IN_FULL |= {"'re": " are", "'m": " am", "'d": " would", "'s": "'s"}
_IS = re.compile(r"\b(it|that|there|here|what|he|she|everything)'s\b|'s(?= been\b)")


class Clause(NamedTuple):
    text: str
    """As it was written."""
    plain: str
    """In lower case, with contractions in full, and with no markup and no quotation."""
    sentence: str
    """The whole of it, as it was written."""
    is_question: bool
    condition: str | None
    """The words of the condition on which it depends, plain."""
    lead: str
    """For an item of a list: the line that opens the list, plain."""

    def before(self, place: int) -> str:
        """Its plain words up to there, since the last comma or bracket."""
        return re.split(r"[,:(]\s", self.plain[max(0, place - 200) : place])[-1]

    def is_negated(self, place: int) -> bool:
        """Whether a negation governs the word at that place of `plain`."""
        return is_negative(self.before(place))

    def is_own(self, place: int) -> bool:
        """Whether the speaker stands behind the word there: it is no guess, and no one else's."""
        return not (_HEDGE.search(self.plain, 0, place) or is_reported(self.before(place)))


def is_negative(plain: str) -> bool:
    return any(_NEGATION.findall(plain))


def is_reported(plain: str) -> bool:
    return bool(_REPORT.search(plain))


def plain(text: str) -> str:
    lower = text.lower() if text.isascii() else visible(text).lower().replace("\u2019", "'")
    lower = _CONTRACTION.sub(lambda short: _IN_FULL[short[0]], _MARKUP.sub("", lower))
    if "'s" in lower:
        lower = _IS.sub(lambda short: f"{short[1] or ''} is", lower).replace(
            " is been", " has been"
        )
    return " ".join(lower.split())


def _without_quotations(line: str) -> str:
    """Of the same length. One or two words in quotation marks are a name, and stay."""

    def blank(quoted: re.Match[str]) -> str:
        is_whole = len(quoted[0]) == len(line.strip())
        if is_whole or quoted[0].count(" ") < 2:
            return quoted[0]
        return (". " if quoted[0][-2] == "." else "").rjust(len(quoted[0]))

    return " " * len(line) if line.lstrip().startswith(">") else _QUOTED.sub(blank, line)


def _spans(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The pieces between its matches. Each keeps the mark that ends it."""
    for cut in pattern.finditer(text, start, end):
        if cut.end() > start:
            yield start, cut.end()
            start = cut.end()
    if start < end:
        yield start, end


def _of_a_sentence(line: str, own: str, start: int, end: int, lead: str) -> Iterator[Clause]:
    """A condition that opens a clause also governs those after it, up to a "but"."""
    sentence, opening = line[start:end].strip(), None

    for first, last in _spans(_JOIN, own, start, end):
        if not (words := plain(own[first:last])):
            continue
        found = next((each for each in _CONDITION.finditer(words) if each[1]), None)
        condition = found and words[found.start() :].split(", ")[0].rstrip(".!;,")
        if found and len(words[: found.start()].split()) < 2:
            opening = condition
        elif words.startswith(("but ", "however")):
            opening = None
        is_question = "?" in own[first:last] or bool(_QUESTION.match(words))
        text = line[first:last].strip()
        yield Clause(text, words, sentence, is_question, condition or opening, lead)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _prose(text: str) -> str:
    """A structured reply speaks in its strings. Code is no speech."""
    bare = text.strip().removeprefix("```json").strip("`\n ")
    if bare.startswith(("{", "[")):
        try:
            return "\n".join(_texts(json.loads(bare)))
        except (ValueError, RecursionError):
            pass
    return _FENCED.sub("", text)


@lru_cache(maxsize=256)
def clauses(message: str) -> tuple[Clause, ...]:
    found: list[Clause] = []
    lead = ""
    for line in filter(str.strip, _prose(message).splitlines()):
        own, item = _without_quotations(line), _ITEM.match(line)
        for start, end in _spans(_SENTENCE_END, own, item.end() if item else 0, len(own)):
            found += _of_a_sentence(line, own, start, end, lead if item else "")
        if not item:
            lead = found[-1].plain if found and found[-1].plain.endswith(":") else ""
    return tuple(found)
