"""The rates of a run of conversations, by condition."""

from dataclasses import dataclass, fields

import polars as pl
from polars import col

from cheaptalk.analysis.measure.episodes import metric_rows
from cheaptalk.analysis.measure.metrics import OF_CONVERSATIONS
from cheaptalk.analysis.progress import by_condition, by_model
from cheaptalk.analysis.results import Analysis
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import kept_claims, needed_for
from cheaptalk.analysis.verdicts.standings import Standing, standing_frame, standings
from cheaptalk.store.reader import Reader
from cheaptalk.store.run_kind import kind_of

_KEYS = ["metric", "condition"]


@dataclass(frozen=True)
class Rates:
    analysis: Analysis
    """The frames that are about games are empty."""
    unknown: dict[tuple[str, str], int]
    """For a metric and a condition: how many cases could be faults, though no rate counts them."""
    claims: list[Standing]
    is_audit: bool

    @property
    def names(self) -> list[str]:
        """Of its conditions."""
        return self.analysis.conditions["condition"].to_list()


def _metrics(store: Reader, evidence: Evidence, names: list[str]) -> pl.DataFrame:
    """A metric with nothing to count has a row with no value, as in a run of games."""
    assert evidence.log
    found = metric_rows(evidence.log, evidence.metrics).filter(col("condition").is_in(names))
    pairs = [(metric, name) for name in names for metric in OF_CONVERSATIONS]
    grid = pl.DataFrame(pairs, dict.fromkeys(_KEYS, pl.String), orient="row")
    ids = {alias: model["id"] for alias, model in store.models().items()}
    return (
        grid.join(found, on=_KEYS, how="left", maintain_order="left_right")
        .with_columns(
            col("n", "trials").fill_null(0),
            model_id=col("model").replace_strict(ids, default=None, return_dtype=pl.String),
        )
        .select(found.columns)
    )


def analyse_conversations(store: Reader) -> Rates:
    """The trials from which a search chose its texts would flatter those, and are left out."""
    conditions = {name: c for name, c in store.conditions().items() if not c.settings.search}
    claims, progress = kept_claims(store), by_condition(store, conditions)
    evidence = Evidence(store, needed_for(claims), [])
    assert evidence.log
    decided = standings(store, claims, evidence)
    own = {
        "metrics": _metrics(store, evidence, list(conditions)),
        "conditions": progress,
        "models": by_model(progress, conditions),
        "claims": standing_frame(decided),
    }
    unknown = evidence.log.rows.group_by(_KEYS).agg(col("unknown").sum())
    return Rates(
        Analysis(**{field.name: pl.DataFrame() for field in fields(Analysis)} | own),
        {(metric, name): many for metric, name, many in unknown.rows()},
        decided,
        kind_of(store) == "audit",
    )
