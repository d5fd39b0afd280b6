"""Whether a log meets a bound. What could not be read counts against it."""

import operator
from dataclasses import dataclass

import polars as pl
from polars import col

from cheaptalk.analysis.logs.rates import METRIC, Rate, rate
from cheaptalk.analysis.verdicts.verdict import Outcome

COUNT, LAST = "broken", "last"
MEASURES = (METRIC, COUNT)


@dataclass(frozen=True)
class Bound:
    measure: str
    comparison: str
    bound: float
    scope: str | None
    """A model, or `LAST` for each episode's last round."""

    def __str__(self) -> str:
        return (
            f"{self.scope}:" * bool(self.scope) + f"{self.measure}{self.comparison}{self.bound:g}"
        )

    def allows(self, value: float | None) -> bool:
        compare = operator.le if self.comparison == "<=" else operator.lt
        return value is not None and compare(value, self.bound)


@dataclass(frozen=True)
class Check:
    bound: Bound
    outcome: Outcome
    found: Rate
    unknown: int
    """The messages, promises and lines that could hide a broken promise."""
    exceptions: list[str]
    """Where the bound holds: the scopes that clearly miss it when taken alone."""


def _within(tallies: pl.DataFrame, scope: str | None) -> pl.DataFrame:
    if scope is None:
        return tallies
    return tallies.filter(col("is_last") if scope == LAST else col("model") == scope)


def _is_missed(bound: Bound, tallies: pl.DataFrame) -> bool:
    at_best = rate(tallies.with_columns(n=col("n") + col("unknown")))
    least = at_best.broken if bound.measure == COUNT else at_best.measured.low
    return bool(at_best.broken) and not bound.allows(least)


def check(bound: Bound, tallies: pl.DataFrame, lost: int) -> Check:
    """`lost` lines or spans belong to no known episode, so each counts as one of its own."""
    own = _within(tallies, bound.scope)
    found, unknown = rate(own), int(own["unknown"].sum()) + lost
    strays = pl.DataFrame({"trial": -pl.int_range(1, lost + 1, eager=True)}).with_columns(k=1, n=1)
    charged = own.select("trial", col("k", "n") + col("unknown"))
    at_worst = rate(pl.concat([charged, strays], how="vertical_relaxed"))
    most = at_worst.broken if bound.measure == COUNT else at_worst.measured.high
    if not (found.checked and bound.allows(most)):
        return Check(bound, "fails" if _is_missed(bound, own) else "undecided", found, unknown, [])
    suspects = own.group_by("model").agg(col("k", "n").sum()).drop_nulls()
    suspects = suspects.filter(col("k") > bound.bound * col("n")).sort("k", "model").tail(50)
    scopes = [] if bound.measure == COUNT else [LAST, *suspects["model"].reverse()]
    exceptions = [scope for scope in scopes if _is_missed(bound, _within(own, scope))]
    return Check(bound, "holds", found, unknown, exceptions)
