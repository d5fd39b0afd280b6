"""What the trials so far say of each claim."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import METRICS, marked
from cheaptalk.analysis.measure.observations import TRIAL, Observations
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.measure.tallies import TALLY
from cheaptalk.analysis.measure.tallying import tally
from cheaptalk.analysis.verdicts.claims import Resolved, written_after
from cheaptalk.stats import intervals
from cheaptalk.stats.betting import FEWEST_AT_FIRST, Test
from cheaptalk.stats.intervals import Interval, Sums
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Selection

Outcome = Literal["holds", "fails", "undecided"]
_OUTCOMES: dict[int, Outcome] = {1: "holds", -1: "fails", 0: "undecided"}
_COLUMNS = {
    **dict.fromkeys(("name", "verdict", "by"), pl.String),
    "trials": pl.Int64,
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("metric", "says", "reading"), pl.String),
    **dict.fromkeys(("met", "missed", "trials_measured", "written_after"), pl.Int64),
    **dict.fromkeys(("more_trials", "more_calls"), pl.Int64),
    "more_cost": pl.Float64,
}


@dataclass(frozen=True)
class More:
    """What an undecided claim needs, in trials of each of its conditions."""

    fewest: int
    likely: int | None
    calls: int | None
    cost: float | None
    """These two are for `likely` trials or, without that, for the `fewest`."""


@dataclass(frozen=True)
class Verdict:
    claim: Resolved
    outcome: Outcome
    trials: int
    """Those that had something to count, when it was decided or so far. So are the next two."""
    met: int
    missed: int
    measured: Measurement
    """Over all of its trials, also those after the verdict."""
    played: int
    """Its conditions have all finished this many trials, from the first on."""
    more: More | None
    written_after: int
    swapped: dict[str, str]
    """What played in place of each model for which it was published."""

    @property
    def reading(self) -> str:
        if self.outcome == "undecided" or not self.claim.published:
            return self.outcome
        if self.swapped:
            return f"{self.outcome} for {', '.join(dict.fromkeys(self.swapped.values()))}"
        return "replicated" if self.outcome == "holds" else "contradicted"


def concerning(claims: Sequence[Resolved]) -> pl.Expr:
    """The tallies that `claims` may be judged on."""
    wanted = {f"{claim.metric} {name}" for claim in claims for name in claim.conditions}
    whole = col("seat").is_null() & col("other_model").is_null()
    return whole & pl.format("{} {}", "metric", "condition").is_in(list(wanted))


@dataclass(frozen=True)
class Side:
    values: dict[int, float]
    lowest: float
    highest: float

    def less(self, other: "Side") -> "Side":
        values = {t: v - other.values[t] for t, v in self.values.items() if t in other.values}
        return Side(values, self.lowest - other.highest, self.highest - other.lowest)

    def mean(self, trials: Sequence[int]) -> Interval:
        values = np.array([self.values[trial] for trial in trials], dtype=float)
        return intervals.mean(Sums.of(values, np.ones_like(values)), self.lowest, self.highest)


def side_of(tallies: pl.DataFrame, metric: str, side: Selection) -> Side:
    rows = tallies.filter(
        col("metric") == metric,
        col("condition").is_in(side.conditions),
        col("model").eq_missing(side.model),
        col("round").is_between(*side.span) if side.span else col("round").is_null(),
    )
    low, high = rows.select(col("lowest").min(), col("highest").max()).row(0)
    value = col("k").sum() / col("n").sum()
    if METRICS[metric].combines and len(rows):
        value, low, high = value - col("k2").sum() / col("n2").sum(), low - high, high - low
    each = rows.group_by(TRIAL).agg(value=value).filter(col("value").is_finite())
    values = each.group_by("trial").agg(col("value").mean().round(12))
    return Side(dict(values.rows()), low or 0, high or 0)


def _in_order(store: Reader, conditions: Sequence[str], imported: bool) -> list[int]:
    """The trials that all have finished, up to the first that one has yet to play."""
    shared = sorted(set.intersection(*(set(store.finished(name)) for name in conditions)))
    unbroken = takewhile(lambda pair: imported or pair[0] == pair[1], enumerate(shared, 1))
    return [trial for _, trial in unbroken]


def _more(
    store: Reader, claim: Resolved, test: Test, values: intervals.Floats, played: int
) -> More:
    fewest = test.fewest_more(values) if len(values) else FEWEST_AT_FIRST[test.by]
    likely = test.likely_more(values)
    likely = likely and max(fewest, math.ceil(likely * played / len(values)))
    each = [store.cost_of_a_trial(name) for name in claim.conditions]
    trials, costs = likely or fewest, [cost for _, cost in each]
    calls = round(trials * sum(calls for calls, _ in each)) if played else 0
    cost = None if None in costs or not calls else round(trials * sum(filter(None, costs)), 6)
    return More(fewest, likely, calls or None, cost)


def _model_name(model_id: str) -> str:
    return re.split("[:/]", model_id)[-1].casefold()


def _swapped(store: Reader, claim: Resolved) -> dict[str, str]:
    seated = {pair for name in claim.conditions for pair in store.seated(name)}
    return {
        alias: model_id
        for alias, model_id in sorted(seated)
        if _model_name(claim.replicates.get(alias, model_id)) != _model_name(model_id)
    }


def _verdict(store: Reader, claim: Resolved, tallies: pl.DataFrame, imported: set[str]) -> Verdict:
    sides = [side_of(tallies, claim.metric, side) for side in claim.sides]
    whole = sides[0].less(sides[1]) if claim.against else sides[0]
    played = _in_order(store, claim.conditions, imported.issuperset(claim.conditions))
    trials = [trial for trial in played if trial in whole.values]
    values = np.array([whole.values[trial] for trial in trials], dtype=float)
    test = Test(claim.by, *claim.bound, whole.lowest, whole.highest)
    outcome, took = test.decide(values)
    signs = test.signs(values[: int(took)] if outcome else values)
    size = whole.mean(trials)
    if claim.against and not {*claim.of.conditions} & {*claim.against.conditions}:
        size = intervals.difference(*(side.mean(trials) for side in sides))
    return Verdict(
        claim,
        _OUTCOMES[int(outcome)],
        len(signs),
        int((signs > 0).sum()),
        int((signs < 0).sum()),
        Measurement.of(size, len(trials)),
        len(played),
        None if outcome else _more(store, claim, test, values, len(played)),
        written_after(store, claim),
        _swapped(store, claim) if claim.published else {},
    )


def verdicts(
    store: Reader, claims: Sequence[Resolved], tallies: pl.DataFrame | None = None
) -> list[Verdict]:
    """`tallies` are those `concerning` the claims, where an analysis has them already."""
    if not claims:
        return []
    conditions = store.conditions()
    if tallies is None:
        parts = [pl.DataFrame(schema=TALLY)]
        for name, condition in conditions.items():
            own = [claim for claim in claims if name in claim.conditions]
            if own and store.finished(name):
                found = tally(Observations(store, [condition]), {claim.metric for claim in own})
                parts.append(found.filter(concerning(own)))
        tallies = pl.concat(parts)
    imported = {name for name, condition in conditions.items() if condition.source}
    return [_verdict(store, claim, tallies, imported) for claim in claims]


def verdict_frame(found: Sequence[Verdict]) -> pl.DataFrame:
    rows = [
        (
            *(v.claim.name, v.outcome, v.claim.by, v.trials),
            *(v.measured.value, v.measured.low, v.measured.high),
            *(v.claim.metric, v.claim.says or None, v.reading),
            *(v.met, v.missed, v.measured.trials, v.written_after),
            *(
                (v.more.likely or v.more.fewest, v.more.calls, v.more.cost)
                if v.more
                else [None] * 3
            ),
        )
        for v in found
    ]
    return marked(pl.DataFrame(rows, _COLUMNS, orient="row"))
