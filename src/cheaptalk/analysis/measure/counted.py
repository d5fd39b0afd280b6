"""The very rows that a metric averages, for a reader who wants to see them."""

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import Observed
from cheaptalk.analysis.measure.observations import OF_TABLES, Observations

COUNTED = {
    "condition": pl.String,
    **dict.fromkeys(("trial", "round", "seat"), pl.Int64),
    **dict.fromkeys(("model", "other_model"), pl.String),
    "other_seat": pl.Int64,
    "value": pl.Float64,
}
"""A row that is about a whole table has no seat, and one about a whole trial has no round."""


def counted_rows(observed: Observations, metric: Observed) -> pl.DataFrame:
    rows: pl.DataFrame = getattr(observed, metric.source).with_columns(value=metric.value)
    if metric.source in OF_TABLES:
        rows = rows.filter(about="table")
    return rows.drop_nulls("value").select(
        (col(name) if name in rows.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in COUNTED.items()
    )
