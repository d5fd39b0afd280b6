"""From observations to one tally a trial, and from tallies to values with intervals.

A tally is a total `k` over a count `n`, with the range `lowest` to `highest` in which their ratio
must lie. A metric that compares two averages keeps the second in `k2` and `n2`.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis import intervals
from cheaptalk.analysis.metrics import COUNTS, DIFFERENCES, OBSERVED, QUOTIENTS, Grouping, Metric
from cheaptalk.analysis.observations import TRIAL, Observations
from cheaptalk.store.rows import StoredCondition

KEYS = {
    "metric": pl.String,
    "condition": pl.String,
    "model": pl.String,
    "other_model": pl.String,
    "seat": pl.Int64,
    "round": pl.Int64,
}
TALLY = {
    **KEYS,
    "trial": pl.Int64,
    **dict.fromkeys(("k", "n", "k2", "n2", "lowest", "highest"), pl.Float64),
}


def conform(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Give `rows` the columns of a tally, null where they are absent."""
    present = rows.collect_schema()
    return rows.select(
        (col(name) if name in present else pl.lit(None)).cast(kind).alias(name)
        for name, kind in TALLY.items()
    )


def _ranges(conditions: Sequence[StoredCondition]) -> pl.LazyFrame:
    rows = []
    for condition in conditions:
        game, rounds = condition.game, np.arange(condition.settings["rounds"])
        distance = np.abs(rounds - rounds.mean())
        steepest = game.widest_gap * distance.sum() / ((distance**2).sum() or 1)
        ranges = {
            "rate": (0, 1),
            "fraction": (0, 1),
            "trust": (1, 5),
            "payoff": (game.lowest, game.highest),
            "gap": (-game.widest_gap, game.widest_gap),
            "slope": (-steepest, steepest),
        }
        rows += [(condition.name, scale, *map(float, ends)) for scale, ends in ranges.items()]
    return pl.LazyFrame(rows, ["condition", "scale", "lowest", "highest"], orient="row")


def _tally(metric: Metric, rows: pl.LazyFrame, grouping: Grouping) -> pl.LazyFrame:
    if metric.source == "rounds":
        rows = rows.filter(col("model").is_not_null() == ("model" in grouping))
    values = {"": metric.value} | ({} if metric.less is None else {"2": metric.less})
    rows = rows.select(
        *TRIAL, *grouping, **{f"value{part}": v.cast(pl.Float64) for part, v in values.items()}
    )
    totals = {f"k{part}": col(f"value{part}").sum() for part in values}
    counts = {f"n{part}": col(f"value{part}").count() for part in values}
    tally = rows.group_by(*TRIAL, *grouping).agg(**totals, **counts)
    if metric.scale == "gap":
        # A gap is defined within a trial, so each trial weighs the same.
        tally = tally.with_columns(k=col("k") / col("n").clip(1), n=col("n").clip(0, 1))
    return tally.with_columns(metric=pl.lit(metric.name))


def tally(observed: Observations, conditions: Sequence[StoredCondition]) -> pl.DataFrame:
    ranges = _ranges(conditions)
    parts = [
        conform(
            _tally(metric, getattr(observed, metric.source).lazy(), grouping).join(
                ranges.filter(col("scale") == metric.scale), on="condition"
            )
        )
        for metric in OBSERVED
        for grouping in metric.groupings
    ]
    return pl.concat(pl.collect_all(parts, engine="in-memory"))


def summarise(tallies: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Pool the tallies that agree on `keys`, which must include `metric`."""
    totals: dict[str, pl.Expr] = {}
    for part in ("", "2"):
        k, n = col(f"k{part}"), col(f"n{part}")
        products = zip(intervals.Sums._fields, (k, n, k * k, k * n, n * n), strict=True)
        totals |= {f"{name}{part}": product.sum() for name, product in products}
    counted = col("n") + col("n2").fill_null(0) > 0
    pooled = tallies.group_by(keys).agg(
        col("lowest").min(), col("highest").max(), **totals, trials=counted.sum().cast(pl.Int64)
    )

    def part_mean(part: str) -> intervals.Interval:
        sums = intervals.Sums(*(pooled[f"{f}{part}"].to_numpy() for f in intervals.Sums._fields))
        return intervals.mean(sums, pooled["lowest"].to_numpy(), pooled["highest"].to_numpy())

    first, second = part_mean(""), part_mean("2")
    cases = [pooled["metric"].is_in(names).to_numpy() for names in (DIFFERENCES, QUOTIENTS)]
    combined = zip(
        intervals.difference(first, second), intervals.quotient(first, second), first, strict=True
    )
    ends = {
        name: pl.Series(np.select(cases, choices[:2], choices[2]))
        for name, choices in zip(("value", "low", "high"), combined, strict=True)
    }
    is_count = col("metric").is_in(COUNTS) | col("metric").str.starts_with("judge_")
    return pooled.select(
        *keys,
        # Sums are taken in no fixed order: rounding keeps the last digits the same every time.
        **{name: pl.when(end.is_finite()).then(end.round(12) + 0.0) for name, end in ends.items()},
        k=pl.when(is_count).then(col("k").cast(pl.Int64)),
        n=(col("n") + col("n2")).cast(pl.Int64),
        trials="trials",
    )
