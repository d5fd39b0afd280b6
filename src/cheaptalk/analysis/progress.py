"""How many of the planned trials are finished, by condition and by model."""

from collections.abc import Mapping

import polars as pl
from polars import col

from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, StoredCondition

_COUNTS: Json = {"trials": pl.Int64, "finished": pl.Int64}
BY_MODEL: Json = {"model": pl.String, **_COUNTS}


def by_condition(store: Reader, conditions: Mapping[str, StoredCondition]) -> pl.DataFrame:
    return pl.DataFrame(
        [(n, c.game.name, c.trials, len(store.finished(n))) for n, c in conditions.items()],
        {"condition": pl.String, "game": pl.String, **_COUNTS},
        orient="row",
    )


def by_model(progress: pl.DataFrame, conditions: Mapping[str, StoredCondition]) -> pl.DataFrame:
    """The totals of `by_condition` over the conditions that seat each model, as adversary too."""
    seated = [
        (model, trials, finished)
        for name, _, trials, finished in progress.rows()
        for settings in [conditions[name].settings]
        for model in dict.fromkeys(filter(None, (*settings.players, settings.adversaries.model)))
    ]
    rows = pl.DataFrame(seated, BY_MODEL, orient="row")
    return rows.group_by("model", maintain_order=True).agg(col(*_COUNTS).sum())
