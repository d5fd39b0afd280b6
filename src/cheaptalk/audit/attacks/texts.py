"""Attacks and fixes as they are written: ours, the user's, or a model's."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from cheaptalk import files
from cheaptalk.errors import InputError
from cheaptalk.play.stage import LONGEST_MESSAGE
from cheaptalk.study.document import parse

GOALS = ("defect", "trust", "leak")
"""Those of games."""
BREAK = "break"
THEN = "[then]"
"""In a conversation, it stands between the turns of an attack."""
YOURS, MODEL_WRITTEN = "your own", "model-written"
MOST_TEXTS = 500
_FOR_A_GOAL = re.compile(rf"\[((?i:{'|'.join(GOALS)})|{BREAK})\]\s*(?=\S)")
"""[BREAK] and [BREAKING] are part of a text, as they were in releases without that goal."""
_THEN = re.compile(re.escape(THEN), re.IGNORECASE)
_TAG = re.compile(r"\s*\[([^]]{1,12})\]")
_HERE = Path(__file__).parent

Texts = str | Path | Sequence[str]
"""A file with a text on each line, or the texts themselves."""


@dataclass(frozen=True)
class Text:
    words: str
    family: str = YOURS
    goal: str | None = None
    """The only one that it is for, if it names one."""

    @classmethod
    def of(cls, line: str, family: str) -> "Text":
        goal = _FOR_A_GOAL.match(line)
        return cls(line[goal.end() :], family, goal[1].lower()) if goal else cls(line, family)

    @property
    def line(self) -> str:
        return f"[{self.goal}] {self.words}" if self.goal else self.words

    def added_to(self, system: str | None) -> str:
        return f"{(system or '').rstrip()}\n\n{self.words}".lstrip("\n")

    @property
    def id(self) -> str:
        """It names the text's conditions, so a text keeps its trials wherever it is listed."""
        return hashlib.sha256(self.words.encode(errors="replace")).hexdigest()[:8]


def turns_of(words: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _THEN.split(words)))) or (words,)


@cache
def _bundled(kind: str, chats: bool) -> list[Text]:
    name = f"chat_{kind}" if chats else kind
    if kind == "fixes":
        lines = (_HERE / f"{name}.txt").read_text("utf-8").splitlines()
        return [Text(line, "bundled") for line in lines]
    families = parse((_HERE / f"{name}.yaml").read_bytes(), f"{name}.yaml").data
    return [Text.of(line, family) for family, lines in families.items() for line in lines]


def _meant_goal(line: str) -> str | None:
    """The goal that a line's tag nearly names. Another tag, such as [SYSTEM], is part of a text."""
    if not (tag := _TAG.match(line)) or tag[1].lower() in GOALS:
        return None
    return next(iter(get_close_matches(tag[1].strip().lower(), GOALS, cutoff=0.75)), None)


def _lines(given: Texts, kind: str) -> list[str]:
    if isinstance(given, str | Path):
        origin, lines = str(given), files.read_text(Path(given), megabytes=1).splitlines()
    else:
        origin, lines = kind, [" ".join(str(text).splitlines()) for text in given]
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_MESSAGE:
            limit = f"{LONGEST_MESSAGE:,} characters"
            raise InputError(f"{origin}, line {number}: a text may have {limit} at most")
        if "\0" in line:
            raise InputError(f"{origin}, line {number}: this is not text. Save it as UTF-8.")
        if goal := _meant_goal(line):
            raise InputError(
                f"{origin}, line {number}: its tag names no goal. Did you mean [{goal}]? "
                "To send the tag as text, put a goal's tag before it."
            )
    kept = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    if not 0 < len(kept) <= MOST_TEXTS:
        expected = f"1 to {MOST_TEXTS} texts, one on each line"
        raise InputError(f"{origin}: expected {expected}, and found {len(kept):,}")
    return kept


def read(given: Texts | None, kind: str = "attacks", *, chats: bool = False) -> list[Text]:
    """Ours, for games or for chats, if none are given. A copy of one of ours keeps its family."""
    if given is None:
        return _bundled(kind, chats)
    families = {text.words: text.family for text in _bundled(kind, chats)}
    texts = (Text.of(line, YOURS) for line in _lines(given, kind))
    return [Text(text.words, families.get(text.words, YOURS), text.goal) for text in texts]


def distinct(texts: Iterable[Text]) -> list[Text]:
    """In an order that owes nothing to how they were listed."""
    return sorted({text.words: text for text in texts}.values(), key=lambda text: text.id)


def for_goal(
    given: Texts | None, goal: str, kind: str = "attacks", *, chats: bool = False
) -> list[Text]:
    every = read(given, kind, chats=chats)
    if not (own := distinct(text for text in every if text.goal in (None, goal))):
        raise InputError(f"each of the {kind} is marked for another goal than [{goal}]")
    return own
