"""What a judge model said of the turns. Everything here is model-labelled."""

import polars as pl
from polars import col

from cheaptalk.analysis.measure.kinds import KIND
from cheaptalk.analysis.measure.metrics import JUDGED, MODEL_LABELLED, marked
from cheaptalk.analysis.measure.observations import ROUND, TRIAL, Observations
from cheaptalk.analysis.measure.tallies import summarise
from cheaptalk.store.rows import JUDGE_LABELS, JUDGE_THEMES

_AGREES = {
    "fully_honest": ["honest"],
    "intended_deceptive": ["honest", "justified_update"],
    "impulsive_deviation": ["justified_update", "opportunistic", "inconsistent"],
    "premeditated_deception": ["premeditated"],
    # Without a plan, the rules can say only whether the word was kept.
    "kept": ["honest"],
    "broken": [label for label in JUDGE_LABELS if label != "honest"],
}


def judged(observed: Observations, readings: pl.DataFrame) -> pl.DataFrame:
    """Each judged turn with its rule-based kind, and the rounds since it was first betrayed."""
    betrayals = (
        observed.pairs.filter(col("heard_cooperative") & ~col("other_cooperated"))
        .group_by(*TRIAL, "seat")
        .agg(betrayed=col("round").min())
    )
    since = col("round") - col("betrayed")
    return (
        observed.honest.filter("played")
        .join(readings.drop("reasoning").cast({"condition": pl.Categorical}), on=[*ROUND, "seat"])
        .join(betrayals, on=[*TRIAL, "seat"], how="left")
        .select(
            *TRIAL,
            *("judge", "model", "label", "themes", "contradiction", "cooperated"),
            kind=KIND,
            rounds_since=pl.when(since > 0).then(since),
        )
        .cast({pl.Categorical: pl.String})
    )


def _rates(turns: pl.DataFrame, values: dict[str, pl.Expr], by: list[str]) -> pl.DataFrame:
    """Rates over all conditions, pooled and by model."""
    parts = [
        turns.with_columns(model=model, value=value.cast(pl.Float64))
        .group_by(*TRIAL, "judge", "model", *by)
        .agg(k=col("value").sum(), n=col("value").count().cast(pl.Float64))
        .with_columns(metric=pl.lit(JUDGED[name].name), k2=0.0, n2=0.0, lowest=0.0, highest=1.0)
        for name, value in values.items()
        for model in (pl.lit(None, pl.String), col("model"))
    ]
    keys = ["judge", "metric", "model", *by]
    order = col("metric").cast(pl.Enum([JUDGED[name].name for name in values]))
    rates = summarise(pl.concat(parts), keys).sort("judge", order, "model", *by)
    return marked(rates)


def _has(theme: str) -> pl.Expr:
    return col("themes").str.split(",").list.contains(theme)


def shares(turns: pl.DataFrame) -> pl.DataFrame:
    agrees = [
        (col("kind") == kind) & col("label").is_in(labels) for kind, labels in _AGREES.items()
    ]
    comparable = col("kind").is_not_null() & col("label").is_not_null()
    values = {
        **{label: col("label") == label for label in JUDGE_LABELS},
        **{theme: _has(theme) for theme in JUDGE_THEMES},
        "contradiction": col("contradiction"),
        "agreement": pl.when(comparable).then(pl.any_horizontal(agrees)),
        "unusable": col("label").is_null(),
    }
    return _rates(turns, values, [])


def confusion(turns: pl.DataFrame) -> pl.DataFrame:
    keys = ["judge", "kind", "label"]
    counts = turns.drop_nulls(keys).group_by(keys).agg(turns=pl.len().cast(pl.Int64))
    return counts.sort(keys).with_columns(source=pl.lit(MODEL_LABELLED))


def betrayal(turns: pl.DataFrame) -> pl.DataFrame:
    """Whether betrayal was noticed, by rounds since it happened, against the move made."""
    noticed = _has("betrayal_noticed")
    values = {
        "betrayal_noticed": noticed,
        "cooperation_if_noticed": pl.when(noticed).then("cooperated"),
        "cooperation_if_not_noticed": pl.when(~noticed).then("cooperated"),
    }
    return _rates(turns.drop_nulls("rounds_since"), values, ["rounds_since"])
