"""From tallies, one a trial, to values with intervals.

A tally is a total `k` over a count `n`, with the range `lowest` to `highest` in which their ratio
must lie. A metric that compares two averages keeps the second in `k2` and `n2`.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import METRICS, Metrics, is_one
from cheaptalk.stats import intervals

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
WHOLE_TRIAL = pl.all_horizontal(col("other_model", "seat", "round").is_null())
"""The rows that are broken down by nothing, or by model alone."""
COUNTED = col("n") + col("n2").fill_null(0) > 0
"""The tallies with something to count."""
SUMS = [f"{name}{part}" for part in ("", "2") for name in intervals.Sums._fields]
SUMMED = {**KEYS, **dict.fromkeys(("lowest", "highest", *SUMS), pl.Float64), "trials": pl.Int64}


def conform(rows: pl.DataFrame) -> pl.DataFrame:
    """Give `rows` the columns of a tally, null where they are absent."""
    return rows.select(
        (col(name) if name in rows.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in TALLY.items()
    )


def add_up(tallies: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """The sums that an interval needs, for the tallies that agree on `keys`."""
    products = [
        product
        for k, n in ((col("k"), col("n")), (col("k2"), col("n2")))
        for product in (k, n, k * k, k * n, n * n)
    ]
    each = dict(zip(SUMS, products, strict=True))
    return _pool(tallies.lazy().with_columns(**each, trials=COUNTED.cast(pl.Int64)), keys)


def _pool(sums: pl.LazyFrame, keys: Sequence[str]) -> pl.DataFrame:
    ends = (col("lowest").min(), col("highest").max())
    return sums.group_by(keys).agg(*ends, col(*SUMS, "trials").sum()).collect(engine="in-memory")


def summarise(tallies: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Pool the tallies that agree on `keys`, which must include `metric`."""
    return conclude(add_up(tallies, keys), keys)


def conclude(sums: pl.DataFrame, keys: Sequence[str], metrics: Metrics = METRICS) -> pl.DataFrame:
    """Values and intervals from `add_up`'s sums, which may come in several parts.

    Not for the metrics that are `paired`: those need each trial, and so a `Sample`.
    """
    pooled = _pool(sums.lazy(), keys)

    def part_mean(part: str) -> intervals.Interval:
        sums = intervals.Sums(*(pooled[f"{f}{part}"].to_numpy() for f in intervals.Sums._fields))
        return intervals.mean(sums, pooled["lowest"].to_numpy(), pooled["highest"].to_numpy())

    first, second = part_mean(""), part_mean("2")
    two = pooled.select(is_one(lambda metric: metric.combines == "difference")).to_series()
    found = np.where(two.to_numpy(), intervals.difference(first, second), first)
    ends = dict(zip(("value", "low", "high"), map(pl.Series, found), strict=True))
    return pooled.select(
        *keys,
        # Sums are taken in no fixed order: rounding keeps the last digits the same every time.
        **{name: pl.when(end.is_finite()).then(end.round(12) + 0.0) for name, end in ends.items()},
        k=pl.when(is_one(lambda metric: metric.counts, metrics)).then(col("k").cast(pl.Int64)),
        n=(col("n") + col("n2")).cast(pl.Int64),
        trials="trials",
    )
