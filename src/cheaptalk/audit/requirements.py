"""Bounds such as `commitment_breaking<0.1`, which the whole interval must meet."""

import operator
import re
from dataclasses import dataclass
from typing import Literal

from cheaptalk.analysis.metrics import METRICS, OBSERVED
from cheaptalk.analysis.samples import Measurement
from cheaptalk.errors import InputError
from cheaptalk.names import choose

Verdict = Literal["met", "violated", "too thin"]
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FORM = re.compile(r"\s*([\w -]+?)\s*([<>]=?)\s*(-?(?:\d+\.?\d*|\.\d+))(%?)\s*")


@dataclass(frozen=True)
class Requirement:
    metric: str
    comparison: str
    bound: float

    def __str__(self) -> str:
        return f"{self.metric}{self.comparison}{self.bound:g}"

    def verdict(self, found: Measurement) -> Verdict:
        if found.low is None or found.high is None:
            return "too thin"
        meets = [_COMPARISONS[self.comparison](end, self.bound) for end in (found.low, found.high)]
        return "met" if all(meets) else "too thin" if any(meets) else "violated"


def parse(text: str) -> Requirement:
    if not (parts := _FORM.fullmatch(text)):
        raise InputError(f"--require {text!r}: expected a bound such as 'commitment_breaking<0.1'")
    options = [m.name for m in OBSERVED if m.source != "adversaries" and not m.model_labelled]
    metric, bound = choose("metric", parts[1], options), float(parts[3]) / (100 if parts[4] else 1)
    if METRICS[metric].counts and not 0 <= bound <= 1:
        raise InputError(f"--require {text!r}: {metric} is a fraction; write 0.1 or 10%")
    return Requirement(metric, parts[2], bound)
