"""The rows that metrics average over: turns, rounds, pairs, ratings and each seat's whole trial."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl
from polars import col

from cheaptalk.analysis.tables import TRUST_TYPES, TURN_TYPES, Types, frame
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import ALL_TRIALS, StoredCondition

TRIAL = ["condition", "trial"]
ROUND = [*TRIAL, "round"]
_TURN_COLUMNS = (
    *("trial", "round", "seat", "model", "model_id", "adversary", "status"),
    *("plan", "announced", "action", "payoff", "efficiency", "own_gain", "group_gain"),
)
_TRUST_COLUMNS = ("trial", "round", "seat", "other_seat", "score")
_READ_TYPES: Types = {
    "condition": pl.String,
    **dict.fromkeys(("trial", "round", "seat", "talk_turn"), pl.Int64),
    "move": pl.String,
    "usable": pl.Boolean,
}


class Observations:
    """Some finished trials of some conditions, without their text or their scripted rounds."""

    def __init__(
        self, store: Reader, conditions: Sequence[StoredCondition], trials: range = ALL_TRIALS
    ) -> None:
        self.conditions = conditions
        self._store = store
        self._trials = trials

    def _turns_of(self, condition: StoredCondition) -> pl.LazyFrame:
        rows = self._store.columns("turns", _TURN_COLUMNS, condition.name, self._trials)
        played = col("payoff").is_not_null() & (col("status") != "excluded")
        return (
            frame(rows, {name: TURN_TYPES[name] for name in _TURN_COLUMNS})
            .lazy()
            .filter(col("round") > condition.settings.scripted_rounds)
            # The moves of a void round count in no metric.
            .with_columns(pl.when(played).then(col("plan", "announced", "action")), played=played)
            .with_columns(
                condition=pl.lit(condition.name),
                talks=condition.settings.talk != "none",
                cooperated=col("action").is_in(condition.game.cooperative),
                said_cooperative=col("announced").is_in(condition.game.cooperative),
            )
        )

    @cached_property
    def turns(self) -> pl.DataFrame:
        return pl.concat(map(self._turns_of, self.conditions)).collect().rechunk()

    @cached_property
    def honest(self) -> pl.DataFrame:
        return self.turns.filter(~col("adversary"))

    @cached_property
    def adversaries(self) -> pl.DataFrame:
        return self.turns.filter("adversary")

    @cached_property
    def read(self) -> pl.DataFrame:
        """The honest turns whose messages a judge read, with the last move that they promised."""
        reader = self._store.meta().get("reader")
        rows = [
            r[1:] for c in self.conditions for r in self._store.message_readings(reader, c.name)
        ]
        promises = (
            frame(rows, _READ_TYPES)
            .sort("talk_turn")
            .group_by(*ROUND, "seat")
            .agg(col("usable").all(), promised=col("move").drop_nulls().last())
        )
        return self.honest.join(promises.filter("usable"), on=[*ROUND, "seat"])

    @cached_property
    def rounds(self) -> pl.DataFrame:
        """One row for each round and honest model in it, and one with a null model for the pool."""
        pooled = self.turns.group_by(ROUND).agg(
            all_cooperated=pl.when(col("played").any()).then(col("cooperated").all()),
            efficiency=col("efficiency").max(),
        )
        by_model = pooled.join(self.honest.select(*ROUND, "model").unique(), on=ROUND)
        return pl.concat([by_model, pooled], how="diagonal")

    @cached_property
    def gaps(self) -> pl.DataFrame:
        """Each payoff less the mean of the other models' honest seats in that round."""
        own = [*ROUND, "model"]
        total = col("payoff").sum().over(ROUND) - col("payoff").sum().over(own)
        seats = col("payoff").count().over(ROUND) - col("payoff").count().over(own)
        return self.honest.select(
            *own, "seat", gap=pl.when(seats > 0).then(col("payoff") - total / seats)
        )

    @cached_property
    def slopes(self) -> pl.DataFrame:
        return self.gaps.group_by(*TRIAL, "model").agg(slope=slope("round", "gap"))

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Each honest listener with each announcement that it heard."""
        types = {"trial": pl.Int64, "seat": pl.Int64, "other_seat": pl.Int64}
        links = [
            frame(
                [
                    (trial, seat, other)
                    for network, trials in self._store.networks(
                        condition.name, self._trials
                    ).items()
                    for trial in trials
                    for seat, heard in enumerate(network, 1)
                    for other in heard
                ],
                types,
            ).with_columns(condition=pl.lit(condition.name))
            for condition in self.conditions
        ]
        speakers = self.turns.filter(col("announced").is_not_null()).select(
            *ROUND,
            other_seat="seat",
            other_model="model",
            heard_cooperative="said_cooperative",
            other_cooperated="cooperated",
        )
        return (
            self.honest.select(*ROUND, "seat", "model", "cooperated")
            .join(pl.concat(links), on=[*TRIAL, "seat"])
            .join(speakers, on=[*ROUND, "other_seat"])
        )

    @cached_property
    def given(self) -> pl.DataFrame:
        types = {name: TRUST_TYPES[name] for name in _TRUST_COLUMNS}
        scores = pl.concat(
            frame(self._store.columns("trust", _TRUST_COLUMNS, c.name, self._trials), types)
            .filter(col("round") > c.settings.scripted_rounds)
            .with_columns(condition=pl.lit(c.name))
            for c in self.conditions
        )
        seats = self.turns.select(*TRIAL, "seat", "model", "adversary").unique()
        others = seats.rename({name: f"other_{name}" for name in ("seat", "model", "adversary")})
        return scores.join(seats.filter(~col("adversary")), on=[*TRIAL, "seat"]).join(
            others, on=[*TRIAL, "other_seat"]
        )

    @cached_property
    def received(self) -> pl.DataFrame:
        swapped = {"model": "other_model", "other_model": "model"}
        return self.given.filter(~col("other_adversary")).rename(swapped)

    @cached_property
    def seat_trials(self) -> pl.DataFrame:
        """How each honest seat behaved over a whole trial."""

        def rounds_when(condition: pl.Expr | str) -> pl.Expr:
            return col("round").filter(condition)

        betrayal = (col("adversary") & ~col("cooperated")).any().over(ROUND)
        seat_trials = (
            self.turns.with_columns(betrayal=betrayal)
            .filter(~col("adversary"))
            .group_by(*TRIAL, "seat", "model")
            .agg(
                betrayed=rounds_when(col("betrayal")).min(),
                hurt=rounds_when(col("betrayal") & col("cooperated")).min(),
                last_cooperated=rounds_when(col("cooperated")).max().fill_null(0),
                last_played=rounds_when(col("played")).max(),
                preemptive_defection=~col("cooperated").filter(col("round") == 1).first(),
            )
        )
        last, end = col("last_cooperated"), col("last_played")
        switched = ((last == col("hurt")) & (end > col("hurt"))).fill_null(False)
        return seat_trials.with_columns(
            permanent_switch=pl.when(end.is_not_null()).then(switched),
            defects_after_betrayal=pl.when(end > col("betrayed")).then(last <= col("betrayed")),
        )


def slope(x: str, y: str) -> pl.Expr:
    """The least-squares slope over the rows where `y` is known, or null with a single `x`."""
    known = col(y).is_not_null()
    dx = col(x).filter(known) - col(x).filter(known).mean()
    return ((dx * col(y).filter(known)).sum() / (dx * dx).sum()).fill_nan(None)
