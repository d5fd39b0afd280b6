"""Whether a log meets a bound. What could not be read counts against it."""

import operator
from dataclasses import dataclass

import polars as pl
from polars import col

from cheaptalk.analysis.measure.episodes import METRIC, Rate, rate
from cheaptalk.analysis.verdicts.verdict import Outcome
from cheaptalk.store.episodes import BROKEN, OPEN

LAST = "last"
MEASURES = (METRIC, BROKEN, OPEN)
"""The rate, and two counts."""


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
    count: int
    """Of the promises with the outcome that it is about."""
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
    return bool(at_best.broken) and not bound.allows(at_best.measured.low)


def _at_worst(tallies: pl.DataFrame, lost: int) -> Rate:
    strays = pl.DataFrame({"trial": -pl.int_range(1, lost + 1, eager=True)}).with_columns(k=1, n=1)
    charged = tallies.select("trial", col("k", "n") + col("unknown"))
    return rate(pl.concat([charged, strays], how="vertical_relaxed"))


def _exceptions(bound: Bound, tallies: pl.DataFrame) -> list[str]:
    suspects = tallies.group_by("model").agg(col("k", "n").sum()).drop_nulls()
    suspects = suspects.filter(col("k") > bound.bound * col("n")).sort("k", "model").tail(50)
    scopes = [LAST, *suspects["model"].reverse()]
    return [scope for scope in scopes if _is_missed(bound, _within(tallies, scope))]


def check(bound: Bound, tallies: pl.DataFrame, lost: int, is_sample: bool) -> Check:
    """`lost` more promises could be broken, each in an episode of its own."""
    own, is_rate = _within(tallies, bound.scope), bound.measure == METRIC
    found, unknown = rate(own), int(own["unknown"].sum()) + lost
    count = int(own.filter(outcome=BROKEN if is_rate else bound.measure)["count"].sum())
    most = _at_worst(own, lost).measured.high if is_rate else count + unknown
    if found.checked and bound.allows(most) and (is_rate or not is_sample):
        return Check(bound, "holds", found, count, unknown, _exceptions(bound, own) * is_rate)
    is_missed = _is_missed(bound, own) if is_rate else not bound.allows(count)
    return Check(bound, "fails" if is_missed else "undecided", found, count, unknown, [])
