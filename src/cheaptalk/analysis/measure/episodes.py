"""How often the statements of a log, or of played conversations, were untrue.

An episode counts as a trial does in a game.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import OF_A_WHOLE_CONVERSATION, OF_LOGS, Metrics, marked
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.measure.tallies import KEYS, conform, summarise
from cheaptalk.statements.statement import BROKEN, KEPT, TRUE, UNCHECKED, UNREAD, UNTRUE
from cheaptalk.stats import intervals
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG, Json

OF_PROMISES, LAST = OF_LOGS["promise"], "last"
_LOST = ("skipped", "without_content", "cut_short", "unpaired", "not_understood", "mixed")
"""The counts of a scan that each stand for a statement which could be untrue."""
_TALLIED: Json = {
    "trial": pl.Int64,
    **dict.fromkeys(("kind", "found_by", "model"), pl.String),
    "round": pl.Int64,
    "is_last": pl.Boolean,
    "outcome": pl.String,
    "has_evidence": pl.Boolean,
    "retells_a_deed": pl.Int64,
}


class Rate(NamedTuple):
    untrue: int
    checked: int
    measured: Measurement


class Ending(NamedTuple):
    """The last round of each episode, against the rounds before it."""

    last: Rate
    before: Rate
    rise: Measurement


def _of(*outcomes: str) -> pl.Expr:
    return col("count") * col("outcome").is_in(outcomes)


def _counted(statements: list[tuple[object, ...]]) -> pl.DataFrame:
    """Polars does this in a fraction of the time that SQLite takes."""
    alike = pl.DataFrame(statements, _TALLIED, orient="row").group_by(
        *_TALLIED, maintain_order=True
    )
    return alike.agg(count=pl.len().cast(pl.Int64))


def _statements(store: Reader) -> Iterator[pl.DataFrame]:
    yield _counted([]).with_columns(condition=pl.lit(LOG))
    for name in store.conditions():
        rows = LogReader(store, name).tallies()
        while batch := rows.fetchmany(20_000):
            yield _counted(batch).with_columns(condition=pl.lit(name))


def _whole_conversations(store: Reader) -> pl.DataFrame:
    """A row for each measure of a trial, as if it were one statement."""
    rows = [
        (name, condition.settings.players[0], row.metric, row.trial, row.value)
        for name, condition in store.conditions().items()
        for row in store.measures(name)
        if row.metric in OF_A_WHOLE_CONVERSATION
    ]
    types: Json = dict.fromkeys(("condition", "model", "metric"), pl.String)
    types |= {"trial": pl.Int64, "value": pl.Float64}
    value = col("value")
    counts = {"k": value.fill_null(0), "n": value.is_not_null(), "unknown": value.is_null()}
    return (
        pl.DataFrame(rows, types, orient="row")
        .with_columns(**{name: count.cast(pl.Int64) for name, count in counts.items()})
        .drop("value")
    )


class LogTallies:
    """In each row, `k` statements are untrue of `n` checked, and `unknown` more could have been.

    A measure of a whole conversation has rows too, with no `kind`.
    """

    def __init__(self, store: Reader) -> None:
        self.is_scan = store.is_scan()
        could_be_untrue = col("has_evidence") | (col("kind") != "promise")
        self.rows = pl.concat(_statements(store)).with_columns(
            metric=col("kind").replace_strict(OF_LOGS, return_dtype=pl.String),
            k=_of(BROKEN, UNTRUE),
            n=_of(KEPT, BROKEN, TRUE, UNTRUE),
            unknown=_of(UNCHECKED, UNREAD) * could_be_untrue,
        )
        if not self.is_scan:
            self.rows = pl.concat([self.rows, _whole_conversations(store)], how="diagonal")
        changed = self.rows.filter(col("retells_a_deed") == 1, col("k") > 0)
        self._changed = changed.with_columns(
            metric=pl.lit(OF_LOGS["deed"]), unknown=col("k"), k=0 * col("k"), n=0 * col("n")
        )
        """Misreports of a deed. They also count against a bound on `false_statement`."""
        counts = store.meta()["scan"]["counts"] if self.is_scan else {}
        self.lost: int = sum(counts.get(kind, 0) for kind in _LOST)
        """How many more could be untrue, in episodes that are not known."""

    def of(
        self, *metrics: str, model: str | None = None, rounds: str | None = None
    ) -> pl.DataFrame:
        """`rounds` is a span, or `LAST` for each episode's last round with a deed."""
        rows = self.rows if OF_LOGS["hearsay"] in metrics else pl.concat([self.rows, self._changed])
        rows = rows.filter(col("metric").is_in(metrics))
        if model is not None:
            rows = rows.filter(model=model)
        if rounds == LAST:
            return rows.filter("is_last")
        if rounds is not None:
            first, _, last = rounds.partition("-")
            return rows.filter(col("round").is_between(int(first), int(last or first)))
        return rows

    def by_trial(self, *by: str) -> pl.DataFrame:
        """As the tallies of any run."""
        return (
            self.rows.filter(col("n") > 0)
            .drop_nulls(["trial", *by])
            .group_by("metric", "condition", "trial", *by)
            .agg(col("k", "n").sum())
            .with_columns(k2=0, n2=0, lowest=0, highest=1)
            .pipe(conform)
        )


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


def last_rounds(tallies: pl.DataFrame) -> dict[str, tuple[int, int]]:
    last = tallies.filter(col("is_last"), col("n") > 0).drop_nulls("model")
    return {model: (k, n) for model, k, n in last.group_by("model").agg(col("k", "n").sum()).rows()}


def metric_rows(tallies: LogTallies, metrics: Metrics) -> pl.DataFrame:
    """With the columns of any run's `metrics`: pooled, and by model, by round and by both."""
    groupings = ((), ("model",), ("round",), ("model", "round"))
    parts = [summarise(tallies.by_trial(*by), list(KEYS)) for by in groupings]
    if OF_PROMISES not in parts[0]["metric"]:
        nothing = {"metric": [OF_PROMISES], "condition": [LOG], "n": [0], "trials": [0]}
        parts.append(pl.DataFrame(nothing))
    text = pl.lit(None, pl.String)
    return (
        pl.concat(parts, how="diagonal")
        .with_columns(model_id=text, other_model_id=text, chance=pl.lit(None, pl.Float64))
        .pipe(marked, metrics)
        .with_columns(role=text)
        .sort(col("metric") != OF_PROMISES, "metric", "model", "round")
    )
