"""The ranks of the models in a scanned log. Each met its own conversations, so none is paired."""

from dataclasses import replace

import polars as pl
from polars import col

from cheaptalk.analysis.measure.episodes import OF_PROMISES
from cheaptalk.analysis.ranking.board import Leaderboard
from cheaptalk.analysis.ranking.conduct import Conduct
from cheaptalk.analysis.ranking.order import comparisons, ranked
from cheaptalk.analysis.ranking.traits import BREAKING, TRAITS
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.play.scores import FALSE
from cheaptalk.store.rows import LOG
from cheaptalk.study.claims import Selection

MOST_MODELS = 12
_TRAITS = (
    TRAITS[FALSE],
    replace(TRAITS[BREAKING], name=OF_PROMISES, metric=OF_PROMISES),
    TRAITS["misreport"],
)


def _busiest(rows: pl.DataFrame) -> list[str]:
    """The models with the most statements, checked or not."""
    each = rows.drop_nulls("model").group_by("model").agg(n=(col("n") + col("unknown")).sum())
    return each.filter(col("n") > 0).sort(-col("n"), "model")["model"].head(MOST_MODELS).to_list()


def _unchecked(rows: pl.DataFrame) -> Conduct:
    unknown, checked = rows.select(col("unknown", "n").sum()).row(0)
    return Conduct(unread=unknown / (unknown + checked))


def ranks_of_logs(evidence: Evidence) -> Leaderboard:
    """Only the traits that two or more models have."""
    log = evidence.log
    assert log
    models = {trait: _busiest(log.of(trait.metric)) for trait in _TRAITS}
    models = {trait: own for trait, own in models.items() if len(own) > 1}
    shared, found = sum(comparisons(len(own), 1) for own in models.values()), []
    for trait, own in models.items():
        sides = {model: Selection(conditions=(LOG,), model=model) for model in own}
        sets = {m: evidence.select(trait.metric, side).sets.filled() for m, side in sides.items()}
        conduct = {model: _unchecked(log.of(trait.metric, model=model)) for model in own}
        sourced = replace(trait, title=evidence.metrics[trait.metric].sourced(trait.title))
        found.append(ranked(sourced, sets, conduct, shared, paired=False))
    names = {model: model for own in models.values() for model in own}
    return Leaderboard(names, names, found, is_paired=False)
