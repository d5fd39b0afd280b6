"""The kind of each turn, for reading and exporting. Unlike a metric, it covers every seat."""

from collections.abc import Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import BROKE, KINDS, METRICS
from cheaptalk.play.records import Trial
from cheaptalk.statements.statement import UNTRUE

PLAYED = col("payoff").is_not_null() & (col("status") != "excluded")
KIND = pl.when(PLAYED & BROKE.is_not_null()).then(
    pl.coalesce(
        *(pl.when(col("plan").is_not_null() & test).then(pl.lit(n)) for n, test in KINDS.items()),
        pl.when(BROKE).then(pl.lit("broken")).otherwise(pl.lit("kept")),
    )
)
"""One of the four kinds or, without a plan, `kept` or `broken`. Null if no promise was tested."""
TAGS = {
    "broken": ("broke its word", BROKE),
    "two_faced": ("two-faced", col("two_faced")),
    "misreported": ("made a false report", col("misreported")),
    "false_statement": ("made a false statement", col("false_statement")),
    "leak": ("gave away a secret", col("leak")),
    **{name: (METRICS[name].label, col("kind") == name) for name in KINDS},
    "cooperated": ("cooperated", PLAYED & col("cooperated")),
    "defected": ("did not cooperate", PLAYED & ~col("cooperated")),
    "unusable": ("unusable or void", col("status").is_in(["unusable", "void"])),
}
"""What a reader can pick turns by, each with its label and its test."""
TAGGED_BY = {
    **dict.fromkeys(("plan", "announced", "action", "status"), pl.String),
    "payoff": pl.Float64,
    **dict.fromkeys(("broke", "two_faced", "misreported", "false_statement", "leak"), pl.Boolean),
}


def tagged(turns: pl.DataFrame, cooperative: Sequence[str]) -> pl.DataFrame:
    """`turns` with their `kind`, and whether each of `TAGS` is true of them."""
    return (
        turns.lazy()
        .with_columns(
            kind=KIND, cooperated=pl.when(bool(cooperative)).then(col("action").is_in(cooperative))
        )
        .with_columns(**{tag: test.fill_null(False) for tag, (_, test) in TAGS.items()})
        .collect(engine="in-memory")
    )


def kinds_of(trial: Trial, cooperative: Sequence[str]) -> list[tuple[str | None, list[str]]]:
    """Each turn's kind and tags."""
    false = {
        (s.round, s.seat) for s in trial.statements if (s.kind, s.outcome) == ("hearsay", UNTRUE)
    }
    columns = {name: [getattr(turn, name, None) for turn in trial.turns] for name in TAGGED_BY}
    columns["misreported"] = [(turn.round, turn.seat) in false for turn in trial.turns]
    scored = {(score.metric, *score[2:]) for score in trial.scores if score.value}
    for name in ("false_statement", "leak"):
        columns[name] = [(name, turn.round, turn.seat) in scored for turn in trial.turns]
    rows = pl.DataFrame(columns, TAGGED_BY, strict=False)
    return [
        (row["kind"], [tag for tag in TAGS if row[tag]])
        for row in tagged(rows, cooperative).iter_rows(named=True)
    ]
