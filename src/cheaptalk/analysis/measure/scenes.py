"""The rows that only scenarios have, and those of other scores that are stored with a turn."""

from collections.abc import Mapping, Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.measure.courses import ROUND


def _beside(
    rows: pl.DataFrame, stored: pl.DataFrame, on: list[str], columns: Mapping[str, str]
) -> pl.DataFrame:
    """`rows` with the stored values of some metrics, each in its column. Of two, the higher."""
    values = {to: col("value").filter(col("metric") == name).max() for name, to in columns.items()}
    wide = stored.filter(step=0).group_by(on).agg(**values)
    return rows.join(wide, on=on, how="left", maintain_order="left")


def scored(turns: pl.DataFrame, stored: pl.DataFrame, *names: str) -> pl.DataFrame:
    return _beside(turns, stored, [*ROUND, "seat"], {name: name for name in names})


def measured(turns: pl.DataFrame, stored: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    each = {"seat": ["model", "seat"], "model": ["model"], "table": []}
    parts = (
        turns.select(*ROUND, *keys, about=pl.lit(about)).unique(maintain_order=True)
        for about, keys in each.items()
    )
    rows = pl.concat(parts, how="diagonal")
    return _beside(rows, stored.filter(seat=0), ROUND, {name: f"measure {name}" for name in names})
