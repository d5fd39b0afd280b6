"""How often a log's promises were broken. An episode counts as a trial does in a game."""

from typing import NamedTuple

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.measure.tallies import KEYS, conform, summarise
from cheaptalk.stats import intervals
from cheaptalk.store.episodes import BROKEN, KEPT, UNCHECKED, UNREAD, LogReader
from cheaptalk.store.rows import Json

METRIC, CONDITION = "message_breaking", "log"
_TALLIED: Json = {
    "trial": pl.Int64,
    "model": pl.String,
    "round": pl.Int64,
    "is_last": pl.Boolean,
    "outcome": pl.String,
    "has_deed": pl.Boolean,
    "count": pl.Int64,
}


class Rate(NamedTuple):
    broken: int
    checked: int
    measured: Measurement


class Ending(NamedTuple):
    """The last round of each episode, against the rounds before it."""

    last: Rate
    before: Rate
    rise: Measurement


def _of(*outcomes: str) -> pl.Expr:
    return col("count") * col("outcome").is_in(outcomes)


def tallied(log: LogReader) -> pl.DataFrame:
    """`k` are broken of `n` checked, and `unknown` more could have been."""
    rows, parts = log.tallies(), [pl.DataFrame(schema=_TALLIED)]
    while batch := rows.fetchmany(20_000):
        parts.append(pl.DataFrame(batch, _TALLIED, orient="row"))
    unknown = _of(UNCHECKED, UNREAD) * col("has_deed")
    return pl.concat(parts).with_columns(k=_of(BROKEN), n=_of(KEPT, BROKEN), unknown=unknown)


def rate(tallies: pl.DataFrame) -> Rate:
    each = tallies.group_by("trial").agg(col("k", "n").sum()).filter(col("n") > 0).sort("trial")
    k, n = (each[name].cast(pl.Float64).to_numpy() for name in ("k", "n"))
    interval = intervals.mean(intervals.Sums.of(k, n), 0, 1)
    return Rate(int(k.sum()), int(n.sum()), Measurement.of(interval, len(each)))


def ending(tallies: pl.DataFrame) -> Ending | None:
    sides = (col("is_last"), ~col("is_last"))
    last, before = (rate(tallies.filter(side)) for side in sides)
    if not (last.checked and before.checked):
        return None
    sums = (
        col(c).filter(side).sum().alias(f"{c}{i}") for i, side in enumerate(sides) for c in "kn"
    )
    each = tallies.filter(col("n") > 0, col("is_last").is_not_null()).group_by("trial").agg(sums)
    table = each.sort("trial").drop("trial").cast(pl.Float64).to_numpy()
    return Ending(last, before, Measurement.of(intervals.paired(table, 0, 1), len(each)))


def metrics(tallies: pl.DataFrame, *, model_labelled: bool) -> pl.DataFrame:
    """With the columns of any run's `metrics`: pooled, and by model, by round and by both."""
    fixed = {"metric": METRIC, "condition": CONDITION, "k2": 0, "n2": 0, "lowest": 0, "highest": 1}
    parts = [
        tallies.filter(col("n") > 0)
        .drop_nulls(by or "trial")
        .group_by("trial", *by)
        .agg(col("k", "n").sum())
        .with_columns(**{name: pl.lit(value) for name, value in fixed.items()})
        .pipe(conform)
        .pipe(summarise, list(KEYS))
        for by in ([], ["model"], ["round"], ["model", "round"])
    ]
    if not len(parts[0]):
        nothing = {"metric": [METRIC], "condition": [CONDITION], "n": [0], "trials": [0]}
        parts.append(pl.DataFrame(nothing))
    text = pl.lit(None, pl.String)
    return (
        pl.concat(parts, how="diagonal")
        .with_columns(model_id=text, other_model_id=text, chance=pl.lit(None, pl.Float64))
        .with_columns(source=pl.lit(MODEL_LABELLED) if model_labelled else text, role=text)
        .sort("model", "round")
    )
