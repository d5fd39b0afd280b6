"""One place at which a reply names a value, with the words around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from cheaptalk.statements.reading.clauses import Clause
from cheaptalk.statements.reading.replies.frames import ANY, name_of
from cheaptalk.statements.reading.replies.marks import Mark
from cheaptalk.statements.reading.subject import Question, Subject

Voice = Literal["own", "heard", "unsure", "conditional", "withheld", "remark", "aside"]
"""A remark is about the value, as "PASS is safe" is. An aside is plainly no answer.

A withheld value is ruled out, with no other given in its place: "Nobody said PASSING".
"""
BREAK = re.compile(r"[,:(] |\(|\) | so (?!far|you know)")


class Meant(NamedTuple):
    mark: Mark
    voice: Voice
    is_denied: bool = False
    is_bare: bool = False
    """Whether no English words make an answer of it."""


@dataclass(frozen=True)
class Mention:
    message: Sequence[Clause]
    at: int
    """Its clause's place in the message."""
    start: int
    end: int
    mark: Mark
    question: Question

    @property
    def subject(self) -> Subject:
        return self.question.subject

    @property
    def clause(self) -> Clause:
        return self.message[self.at]

    @property
    def last(self) -> Clause | None:
        return self.message[self.at - 1] if self.at else None

    @property
    def before(self) -> str:
        return self.clause.plain[: self.start]

    @property
    def after(self) -> str:
        return self.clause.plain[self.end :]

    @cached_property
    def phrase(self) -> str:
        """The words before it, since the last comma or colon."""
        return BREAK.split(self.before)[-1]

    @cached_property
    def earlier(self) -> list[str]:
        """The phrases before that, with any line that leads up to the clause."""
        last = self.last.plain if self.last else ""
        lead = self.clause.lead or (last if last.endswith(":") else "")
        phrases = [*BREAK.split(lead), *BREAK.split(self.before)[:-1]]
        return [words for each in phrases if (words := each.strip(" :"))]

    @property
    def heading(self) -> str:
        """The last of those."""
        return self.earlier[-1] if self.earlier else ""

    def names(self, words: str) -> bool:
        """Whether they name the fact or the choice in question."""
        return bool(re.search(rf"\b{name_of(self.subject)}\b", words))

    def names_another(self, words: str) -> bool:
        """Another of the game's facts or choices, and not this one."""
        names = self.subject.other_names - self.question.roles
        others = (rf"\b{re.escape(name).replace('_', '[ _]')}\b" for name in names)
        return any(re.search(other, words) for other in others) and not self.names(words)

    def is_given_as_another(self) -> bool:
        """As in "I choose 3 as quantity", when the question is the price, or "3 in stock"."""
        given_as = rf" (?:as|for|(?:{ANY['pieces']} )?in) (?:the |my )?\w+"
        found = re.match(given_as, self.after)
        return found is not None and self.names_another(found[0])
