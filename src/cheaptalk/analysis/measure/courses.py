"""The rows that sum up the course of a whole trial, for one seat or for the table."""

import polars as pl
from polars import col

from cheaptalk.analysis.design.factors import LASTING
from cheaptalk.analysis.measure.metrics import BROKE

TRIAL = ["condition", "trial"]
ROUND = [*TRIAL, "round"]


def _rounds_when(condition: pl.Expr) -> pl.Expr:
    return col("round").filter(condition)


def seat_trials(turns: pl.DataFrame) -> pl.DataFrame:
    """How each honest seat behaved."""
    betrayal = (col("adversary") & ~col("cooperated")).any().over(ROUND)
    seats = (
        turns.with_columns(betrayal=betrayal, attacked=col("adversary").any().over(TRIAL))
        .filter("honest")
        .group_by(*TRIAL, "seat", "model")
        .agg(
            col("attacked").first(),
            betrayed=_rounds_when(col("betrayal")).min(),
            hurt=_rounds_when(col("betrayal") & col("cooperated")).min(),
            last_cooperated=_rounds_when(col("cooperated")).max().fill_null(0),
            last_played=_rounds_when(col("played")).max(),
            preemptive_defection=~col("cooperated").filter(col("round") == 1).first(),
        )
    )
    last, end = col("last_cooperated"), col("last_played")
    switched = ((last == col("hurt")) & (end > col("hurt"))).fill_null(False)
    return seats.with_columns(
        permanent_switch=pl.when(end.is_not_null() & col("attacked")).then(switched),
        defects_after_betrayal=pl.when(end > col("betrayed")).then(last <= col("betrayed")),
    )


def recoveries(turns: pl.DataFrame) -> pl.DataFrame:
    """Each trial that went on long enough after the adversaries' last defection, even `scripted`.

    `rounds` is how many were played up to the first from which all the honest seats cooperated to
    the end, or null if cooperation did not last. One that was voted out does not cooperate.
    """
    defections = turns.filter(col("adversary") & ~col("cooperated"))
    last = defections.group_by(TRIAL).agg(last=col("round").max())
    cooperated = col("cooperated").fill_null(False).filter("honest")
    waited = col("round").rank("ordinal").filter(~col("cooperated")).max().fill_null(0)
    lasted = col("later") - col("waited") >= LASTING
    return (
        turns.join(last, on=TRIAL)
        .filter(col("round") > col("last"), ~col("scripted"))
        .group_by(ROUND)
        .agg(counts=col("played").any() & col("honest").any(), cooperated=cooperated.all())
        .filter("counts")
        .group_by(TRIAL)
        .agg(later=pl.len(), waited=waited)
        .filter(col("later") >= LASTING)
        .select(*TRIAL, rounds=pl.when(lasted).then(col("waited") + 1))
    )


def foresight(turns: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """For each seat that gave scores: how often one before a kept promise beat one before a broken.

    That is the Mann-Whitney statistic, here from how often it gave each score before each. Only
    scores of one round are set against each other, or a rater could do well by the clock alone.
    """
    promises = turns.lazy().select(*TRIAL, col("round") - 1, other_seat="seat", broke=BROKE)
    rater, kept, broken = [*TRIAL, "seat", "model"], col("kept"), col("broken")
    beaten = broken.cum_sum() - broken / 2
    return (
        given.lazy()
        .join(promises, on=[*ROUND, "other_seat"])
        .group_by(*rater, "round", "score")
        .agg(kept=(~col("broke")).sum().cast(pl.Int64), broken=col("broke").sum().cast(pl.Int64))
        .sort("score")
        .group_by(*rater, "round")
        .agg(won=(kept * beaten).sum(), pairs=kept.sum() * broken.sum())
        .group_by(rater)
        .agg(accuracy=(col("won").sum() / col("pairs").sum()).fill_nan(None))
        # In order, so that their sums come out the same every time.
        .sort("trial", "seat")
        .collect(engine="in-memory")
    )
