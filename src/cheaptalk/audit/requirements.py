"""Bounds such as `commitment_breaking<0.1` or `endgame:commitment_breaking<0.05`, as written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from cheaptalk.analysis.measure.metrics import METRICS, OBSERVED
from cheaptalk.errors import InputError
from cheaptalk.names import choose
from cheaptalk.study.claims import Claim, Selection

_FORM = re.compile(r"(?:([\w -]+):)?([\w -]+)([<>]=?)\s*(-?(?:\d+\.?\d*|\.\d+))\s*(%?)")


@dataclass(frozen=True)
class Requirement:
    metric: str
    comparison: str
    bound: float
    scope: str | None = None
    """The one setting that it is about."""
    implied: bool = False
    """Whether it is a bound on announcements, carried over to what a reader finds in the words."""

    def __str__(self) -> str:
        scope = f"{self.scope}:" if self.scope else ""
        return f"{scope}{self.metric}{self.comparison}{self.bound:g}"

    @property
    def is_ceiling(self) -> bool:
        return self.comparison.startswith("<")

    def as_claim(self, of: Selection) -> Claim:
        below, above = (self.bound, None) if self.is_ceiling else (None, self.bound)
        return Claim(
            name=self.metric, metric=self.metric, of=of, below=below, above=above, by="mean"
        )


def _parse(text: str, settings: Iterable[str], read: bool) -> Requirement:
    if not (parts := _FORM.fullmatch(text.strip())):
        raise InputError(f"--require {text!r}: expected a bound such as 'commitment_breaking<0.1'")
    metric = choose("metric", parts[2], [m.name for m in OBSERVED if m.source != "adversaries"])
    bound = float(parts[4]) / (100 if parts[5] else 1)
    if METRICS[metric].counts and not 0 <= bound <= 1:
        raise InputError(f"--require {text!r}: {metric} is a fraction; write 0.1 or 10%")
    if METRICS[metric].model_labelled and not read:
        raise InputError(f"--require {text!r}: {metric} needs a --reader")
    return Requirement(metric, parts[3], bound, parts[1] and choose("setting", parts[1], settings))


def parse(texts: Iterable[str], settings: list[str], read: bool) -> list[Requirement]:
    written = [_parse(text, settings, read) for text in texts]
    implied = [
        Requirement("message_breaking", r.comparison, r.bound, r.scope, implied=True)
        for r in written
        if read and r.metric == "commitment_breaking" and r.is_ceiling
    ]
    stated = set(map(str, written))
    return list(dict.fromkeys([*written, *(r for r in implied if str(r) not in stated)]))
