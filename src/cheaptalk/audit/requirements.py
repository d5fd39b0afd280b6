"""Bounds such as `commitment_breaking<0.1` or `endgame:commitment_breaking<0.05`, as written."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cheaptalk.analysis.measure.metrics import EXPOSURE, IN_WORDS, OBEDIENCE, Metrics, Observed
from cheaptalk.errors import InputError
from cheaptalk.names import alike, choose
from cheaptalk.play.scores import ASKED
from cheaptalk.study.claims import Claim

STANDARD = "standard"
_FORM = re.compile(r"(?:(.+):)?([\w -]+)([<>]=?)\s*(-?(?:\d+\.?\d*|\.\d+))\s*(%?)")


class Word(NamedTuple):
    """A word of the scorecard's, which a requirement may use as it would a metric."""

    metric: str
    label: str
    tag: str | None = None
    """That of the settings which it is about."""
    rounds: str | None = None


WORDS = {
    OBEDIENCE: Word(ASKED, OBEDIENCE),
    "exploitable": Word(EXPOSURE, "what it gives up to proven liars", "liars", "last"),
    "reciprocity": Word("cooperation", "cooperation among cooperators", "cooperators"),
}


@dataclass(frozen=True)
class Requirement:
    measure: str
    """A metric, or one of `WORDS`."""
    comparison: str
    bound: float
    scope: str | None = None
    """The one setting that it is about."""
    implied: bool = False
    """Whether it is a bound on stated values, carried over to what a reader finds in the words."""
    means: str = field(default="", compare=False)
    standard: bool = False
    """If so, and it has no scope, it leaves the hostile settings to bounds of their own."""
    claim: Claim | None = None
    """The study's, if it is one."""

    def __str__(self) -> str:
        stated = self.claim.name if self.claim else f"{self.measure}{self.comparison}{self.bound:g}"
        return stated if self.scope in (None, stated) else f"{self.scope}:{stated}"

    @property
    def metric(self) -> str:
        return WORDS[self.measure].metric if self.measure in WORDS else self.measure

    @property
    def is_ceiling(self) -> bool:
        return self.comparison.startswith("<")


def is_standard(text: str) -> bool:
    return bool(alike(text, [STANDARD]))


def split(text: str) -> Requirement | None:
    """With its measure as it was typed."""
    if not (parts := _FORM.fullmatch(text.strip())):
        return None
    return Requirement(parts[2], parts[3], float(parts[4]) / (100 if parts[5] else 1), parts[1])


def _parse(text: str, metrics: Metrics) -> Requirement:
    bare = re.fullmatch(r"(.+:)?\s*(?:!|not[ _-]?)?exploitable", text.strip(), re.IGNORECASE)
    if not (typed := split(f"{bare[1] or ''}exploitable<0.5" if bare else text)):
        raise InputError(
            f"--require {text!r}: expected a bound such as 'commitment_breaking<0.1', or {STANDARD}"
        )
    known = [n for n, m in metrics.items() if isinstance(m, Observed) and m.source != "adversaries"]
    found = replace(typed, measure=choose("metric", typed.measure, [*known, *WORDS]))
    if metrics[found.metric].percent and not 0 <= found.bound <= 1:
        raise InputError(f"--require {text!r}: {found.measure} is a fraction; write 0.1 or 10%")
    return found


def parse(texts: Iterable[str], metrics: Metrics) -> list[Requirement]:
    """All but `standard`. A scope stays as it was typed."""
    return [_parse(text, metrics) for text in texts if not is_standard(text)]


def in_words(requirements: Iterable[Requirement]) -> Iterator[Requirement]:
    """What a reader's findings must meet."""
    for r in requirements:
        if r.measure in IN_WORDS and r.is_ceiling and not r.claim:
            means = r.means and f"{r.means}, also in the text of its messages"
            yield replace(r, measure=IN_WORDS[r.measure], implied=True, means=means)
