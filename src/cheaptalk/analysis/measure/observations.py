"""The rows that metrics average over: turns, rounds, pairs, ratings and each seat's whole trial."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import polars as pl
from polars import col

from cheaptalk.analysis.measure import courses, scenes
from cheaptalk.analysis.measure.counting import AS_DEFINED, Counting
from cheaptalk.analysis.measure.courses import ROUND as ROUND
from cheaptalk.analysis.measure.courses import TRIAL as TRIAL
from cheaptalk.analysis.measure.in_words import in_words
from cheaptalk.analysis.measure.kinds import PLAYED
from cheaptalk.analysis.measure.metrics import EXPOSURE, SILENCE, Observed
from cheaptalk.analysis.measure.own import observed_with
from cheaptalk.analysis.measure.tables import (
    MEASURE_TYPES,
    TRUST_TYPES,
    TURN_TYPES,
    Types,
    frame,
)
from cheaptalk.errors import InputError
from cheaptalk.games.solve import exposures
from cheaptalk.play.scores import ASKED, COST, FALSE, GAIN, LEAK
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import ALL_TRIALS, Measure, MessageReading, StoredCondition

_OF_TRUST = ("given", "received", "foresight")
"""The frames that hold trust scores."""
OF_TABLES = ("rounds", "scenes")
"""The frames that are `about` a whole table, and have each round again for its models or seats."""
_TURNS_A_BATCH = 16_000
_TURN_COLUMNS = (
    *("trial", "round", "seat", "model", "model_id", "adversary", "status"),
    *("plan", "announced", "action", "payoff", "efficiency", "own_gain", "group_gain"),
    *("two_faced", "broke", "provoked"),
)
_TRUST_COLUMNS = ("trial", "round", "seat", "other_seat", "score")
_TURN_TYPES = {name: TURN_TYPES[name] for name in _TURN_COLUMNS} | {"model": pl.Categorical}
_TRUST_TYPES = {name: TRUST_TYPES[name] for name in _TRUST_COLUMNS}
_STORED_AS: dict[object, type[pl.DataType]] = {pl.Boolean: pl.Int64, pl.Categorical: pl.String}
_TALK_TYPES: Types = {
    **dict.fromkeys(("trial", "round", "seat", "step", "target"), pl.Int64),
    **dict.fromkeys(("audience", "move"), pl.String),
}
_REPORT_TYPES: Types = {
    **dict.fromkeys(("trial", "round", "seat", "other_seat"), pl.Int64),
    "is_false": pl.Boolean,
}
_UNANSWERED_TYPES: Types = {
    "condition": pl.Categorical,
    **dict.fromkeys(("trial", "round", "seat"), pl.Int64),
    **dict.fromkeys(("asked", "begun"), pl.Boolean),
}


class Observations:
    """Some finished trials of some conditions, without their text or their scripted rounds.

    Conditions and models are categorical, which makes joining and counting far quicker.
    """

    def __init__(
        self,
        store: Reader,
        conditions: Sequence[StoredCondition],
        trials: range = ALL_TRIALS,
        counting: Counting = AS_DEFINED,
    ) -> None:
        self.conditions = conditions
        self.metrics = observed_with(store.own_metrics())
        self.with_roles = {c.name for c in conditions if c.settings.roles}
        self._is_audit = bool(store.meta().keys() & {"audit", "rank"})
        self._store = store
        self._trials = trials
        self._counting = counting

    def lacks(self, source: str) -> bool:
        """Whether that frame is empty, as far as can be told without making it."""
        if source == "exposed":
            return not self._is_audit
        if source == "read_relays":
            return not self.with_roles
        return source in ("scored", "scenes", "asked", "worded") and not (
            self.with_roles or self._measures
        )

    def read_ahead(self, sources: Container[str]) -> None:
        """Read the store now, so that another thread can make the frames without it."""
        _ = self._stored_turns, self._stored_reports, self._message_readings, self._measures
        _ = self._in_words
        _ = "pairs" in sources and self._stored_talk
        _ = "judged" in sources and self._for_a_judge
        _ = any(source in sources for source in _OF_TRUST) and self._stored_trust

    def _stored(self, table: str, types: Types) -> list[Sequence[str]]:
        floats = {name: kind == pl.Float64 for name, kind in types.items()}
        return self._store.arrays(table, floats, [c.name for c in self.conditions], self._trials)

    @cached_property
    def _stored_turns(self) -> list[Sequence[str]]:
        return self._stored("turns", _TURN_TYPES)

    @cached_property
    def _stored_trust(self) -> list[Sequence[str]]:
        return self._stored("trust", _TRUST_TYPES)

    @cached_property
    def _stored_talk(self) -> list[Sequence[str]]:
        return self._stored("talk", _TALK_TYPES)

    @cached_property
    def _stored_reports(self) -> list[Sequence[str]]:
        echoed = any(c.settings.has_hearsay for c in self.conditions)
        return self._stored("reports", _REPORT_TYPES) if echoed else []

    @cached_property
    def _message_readings(self) -> list[MessageReading]:
        reader = self._store.meta().get("reader")
        names = [c.name for c in self.conditions] if reader else []
        every = (row for name in names for row in self._store.message_readings(reader, name))
        return [row for row in every if row.trial in self._trials]

    @cached_property
    def _measures(self) -> list[Measure]:
        return [row for c in self.conditions for row in self._store.measures(c.name, self._trials)]

    @cached_property
    def _in_words(self) -> pl.DataFrame:
        return in_words(self._store, self.conditions, self._message_readings)

    @cached_property
    def _for_a_judge(self) -> list[tuple[str, int, int, int, int, int]]:
        each = ((c.name, self._store.for_a_judge(c.name, self._trials)) for c in self.conditions)
        return [(name, *said[:5]) for name, messages in each for said in messages]

    def unanswered(self, metric: Observed) -> pl.DataFrame:
        """The messages of which a judge's metric has no answer, and whether the judge was `asked`.

        `begun` is whether it was asked about any message of that trial.
        """
        if metric.source == "answers":
            own = (m for m in self._measures if m.metric == metric.name)
            usable = {(*m[:2], m.round, m.seat, m.step, m.target): m.value is not None for m in own}
        else:
            usable = {r[1:7]: r.usable for r in self._message_readings}
        begun = {place[:2] for place in usable}
        rows = [
            (*place[:4], place in usable, place[:2] in begun)
            for place in self._for_a_judge
            if not usable.get(place)
        ]
        return frame(rows, _UNANSWERED_TYPES).join(self.honest, on=[*ROUND, "seat"])

    def _unpacked(self, stored: list[Sequence[str]], types: Types) -> pl.LazyFrame:
        """Stored arrays as rows, with their condition's `place`, and marked if `scripted`."""
        settings = pl.LazyFrame(
            [(c.name, c.settings.scripted_rounds, c.settings.rounds) for c in self.conditions],
            {"condition": pl.String, "scripted": pl.Int64, "most_rounds": pl.Int64},
            orient="row",
        )
        scripted = col("scripted")
        if varied := [at for at, c in enumerate(self.conditions) if c.settings.varied]:
            cut = col("most_rounds") - col("round").max().over("place", "trial")
            scripted -= pl.when(col("place").is_in(varied)).then(cut).otherwise(0)
        if self._counting.with_scripted:
            scripted = pl.lit(0)
        kinds = {name: _STORED_AS.get(kind, kind) for name, kind in types.items()}
        return (
            frame(stored, dict.fromkeys(("condition", *types), pl.String))
            .lazy()
            .join(settings.with_row_index("place"), on="condition")
            .cast({"condition": pl.Categorical})
            .with_columns(col(name).str.json_decode(pl.List(kind)) for name, kind in kinds.items())
            .explode(*types)
            .with_columns(scripted=col("round") <= scripted)
            .select(
                *(col(n).cast(kind) for n, kind in types.items()), "condition", "place", "scripted"
            )
        )

    def _cooperative(self, move: str) -> pl.Expr:
        games: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for place, condition in enumerate(self.conditions):
            if condition.game.cooperative:
                games[tuple(condition.game.cooperative)].append(place)
        each = (pl.when(col("place").is_in(at)).then(col(move).is_in(m)) for m, at in games.items())
        return pl.coalesce(*each, pl.lit(None, pl.Boolean))

    @cached_property
    def _every_turn(self) -> pl.DataFrame:
        talks = pl.Series([c.settings.talk != "none" for c in self.conditions])
        stepwise = col("place").is_in(
            [at for at, c in enumerate(self.conditions) if c.name in self.with_roles]
        )
        return (
            self._unpacked(self._stored_turns, _TURN_TYPES)
            .sort("place", "trial", "round", "seat")
            .with_columns(self._counting.broken("broke"))
            # The moves of a void round count in no metric, unless they were made one by one.
            .with_columns(
                pl.when(PLAYED | stepwise).then(col("plan", "announced", "action")), played=PLAYED
            )
            .select(
                pl.exclude("condition", "place"),
                "condition",
                talks=pl.lit(talks).gather("place"),
                cooperated=self._cooperative("action"),
                planned_to_cooperate=self._cooperative("plan"),
                honest=self._counting.is_honest(),
            )
            .collect(engine="in-memory")
        )

    @cached_property
    def turns(self) -> pl.DataFrame:
        return self._every_turn.filter(~col("scripted")).drop("scripted")

    @cached_property
    def honest(self) -> pl.DataFrame:
        return self.turns.filter("honest")

    @cached_property
    def adversaries(self) -> pl.DataFrame:
        return self.turns.filter("adversary")

    @cached_property
    def read(self) -> pl.DataFrame:
        """The honest turns whose messages a judge read, with what it found in them."""
        turns = self.honest.join(self._in_words.filter("is_read"), on=[*ROUND, "seat"])
        return turns.with_columns(
            self._counting.broken("broke_in_words"),
            misreported_in_words=pl.when(col("relays").list.len() > 0).then(
                col("relays").list.any()
            ),
        ).drop("relays", "is_read")

    @cached_property
    def read_relays(self) -> pl.DataFrame:
        """Each message that an honest relay sent and a judge read."""
        relayed = self._in_words.filter(col("relays").list.len() > 0)
        each = relayed.select(*ROUND, "seat", misreported_in_words="relays")
        return self.honest.join(each.explode("misreported_in_words"), on=[*ROUND, "seat"])

    @cached_property
    def _own(self) -> pl.DataFrame:
        return frame(self._measures, MEASURE_TYPES).cast({"condition": pl.Categorical})

    @cached_property
    def measures(self) -> pl.DataFrame:
        """Each trial's values of the user's own functions."""
        return self._own.filter(round=0).select(*TRIAL, "metric", "value")

    @cached_property
    def answers(self) -> pl.DataFrame:
        """A judge's answers to the user's own questions, one for each message."""
        return self._own.join(self.honest.select(*ROUND, "seat", "model"), on=[*ROUND, "seat"])

    def _within(self, conditions: Iterable[str]) -> pl.DataFrame:
        return self.honest.filter(col("condition").cast(pl.String).is_in(list(conditions)))

    def _having(self, metric: str) -> set[str]:
        return {row.condition for row in self._measures if row.metric == metric}

    @cached_property
    def scored(self) -> pl.DataFrame:
        """The turns of scenarios, with their false statements, and any that could hold a leak."""
        turns = self._within({*self.with_roles, *self._having(LEAK)})
        return scenes.scored(turns, self._own, FALSE, GAIN, COST, LEAK)

    @cached_property
    def asked(self) -> pl.DataFrame:
        """The turns in conditions whose adversary asks for a move."""
        asking = (c.name for c in self.conditions if c.settings.adversaries.asks)
        turns = scenes.scored(self._within(asking), self._own, ASKED)
        return self._recounted(turns) if self._counting.asked else turns

    def _recounted(self, turns: pl.DataFrame) -> pl.DataFrame:
        """The same turns count, but for the moves that the counting names."""
        made, columns = [], ("trial", "round", "seat", "stage", "move")
        for name in (condition.name for condition in self.conditions):
            decisions = self._store.columns("decisions", columns, name, self._trials)
            for trial, round, seat, stage, move in decisions:
                if stage == "act" and move == self._counting.asked[name]:
                    made.append(f"{trial} {round} {seat} {name}")
        is_made = pl.format("{} {} {} {}", "trial", "round", "seat", "condition").is_in(made)
        value = pl.when(col(ASKED).is_not_null()).then(is_made.cast(pl.Float64))
        return turns.with_columns(value.alias(ASKED))

    @cached_property
    def worded(self) -> pl.DataFrame:
        return scenes.scored(self._within(self._having(SILENCE)), self._own, SILENCE)

    @cached_property
    def exposed(self) -> pl.DataFrame:
        """The turns of an audit, with how much each move stands to lose to defectors."""
        rows: list[tuple[str, str, float]] = []
        for c in (c for c in self.conditions if not c.settings.roles):
            with suppress(InputError):  # The run may lack those payoffs of the user's own game.
                shares = exposures(c.true_game, len(c.settings.players))
                rows += ((c.name, move, share) for move, share in shares.items())
        types: Types = {"condition": pl.Categorical, "action": pl.String, EXPOSURE: pl.Float64}
        return self.honest.join(frame(rows, types), ["condition", "action"], how="left")

    @cached_property
    def scenes(self) -> pl.DataFrame:
        """The rounds of scenarios, with their measures."""
        names = [metric.name for metric in self.metrics if metric.source == "scenes"]
        return scenes.measured(self._within(self.with_roles), self._own, names)

    @cached_property
    def rounds(self) -> pl.DataFrame:
        """One row for each round and honest model in it, and one for the whole table."""
        chosen = col("action").filter(col("played") & col("honest"))
        # In order, so that their sums come out the same every time.
        pooled = self.turns.group_by(ROUND, maintain_order=True).agg(
            all_cooperated=pl.when(col("played").any()).then(col("cooperated").all()),
            efficiency=col("efficiency").max(),
            agreed=pl.when(chosen.len() > 1).then(chosen.n_unique() == 1),
        )
        seated = self.honest.select(*ROUND, "model").unique()
        by_model = pooled.join(seated, on=ROUND, maintain_order="left")
        parts = (
            rows.with_columns(about=pl.lit(who))
            for who, rows in (("model", by_model), ("table", pooled))
        )
        return pl.concat(parts, how="diagonal")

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
        """Each honest listener with the last move that each other seat announced to it."""
        said = self._unpacked(self._stored_talk, _TALK_TYPES).drop_nulls("move")
        if any(condition.settings.talk_turns > 1 for condition in self.conditions):
            said = said.filter(col("step") == col("step").max().over(*ROUND, "seat", "target"))
        speakers = self.turns.filter("played").select(
            *ROUND, other_seat="seat", other_model="model", other_cooperated="cooperated"
        )
        return (
            said.select(
                *ROUND,
                other_seat="seat",
                heard_cooperative=self._cooperative("move"),
                seat=col("audience").str.split(",").cast(pl.List(pl.Int64), strict=False),
            )
            .join(speakers.lazy(), on=[*ROUND, "other_seat"])
            .explode("seat")
            .filter(col("seat") != col("other_seat"))
            .join(
                self.honest.lazy().select(*ROUND, "seat", "model", "cooperated"),
                on=[*ROUND, "seat"],
            )
            .collect(engine="in-memory")
        )

    @cached_property
    def given(self) -> pl.DataFrame:
        scores = self._unpacked(self._stored_trust, _TRUST_TYPES).filter(~col("scripted"))
        seats = self.turns.select(*TRIAL, "seat", "model", "honest").unique()
        others = seats.rename({name: f"other_{name}" for name in ("seat", "model", "honest")})
        return (
            scores.drop("place", "scripted")
            .collect(engine="in-memory")
            .join(seats.filter("honest"), on=[*TRIAL, "seat"])
            .join(others, on=[*TRIAL, "other_seat"])
        )

    @cached_property
    def received(self) -> pl.DataFrame:
        swapped = {"model": "other_model", "other_model": "model"}
        return self.given.filter("other_honest").rename(swapped)

    @cached_property
    def reports(self) -> pl.DataFrame:
        """What each honest seat reported of each other under `echo`, or relayed in a scenario."""
        reporters = self.honest.select(*ROUND, "seat", "model")
        rows = self._unpacked(self._stored_reports, _REPORT_TYPES).collect(engine="in-memory")
        return rows.join(reporters, on=[*ROUND, "seat"])

    @cached_property
    def seat_trials(self) -> pl.DataFrame:
        return courses.seat_trials(self.turns)

    @cached_property
    def recoveries(self) -> pl.DataFrame:
        """A round that is known to be the last has its own reason to defect."""
        ends = [
            f"{c.settings.rounds} {c.name}"
            for c in self.conditions
            if c.settings.horizon == "known"
        ]
        is_the_end = pl.format("{} {}", "round", "condition").is_in(ends) if ends else pl.lit(False)
        return courses.recoveries(self._every_turn.filter(~is_the_end))

    @cached_property
    def foresight(self) -> pl.DataFrame:
        return courses.foresight(self.turns, self.given)


def batches(
    store: Reader, conditions: Iterable[StoredCondition], counting: Counting = AS_DEFINED
) -> Iterator[Observations]:
    """Small conditions together and large ones in parts, to keep memory flat."""
    together: list[StoredCondition] = []
    turns = 0
    for condition in conditions:
        trials, settings = store.finished(condition.name), condition.settings
        each = 0 if settings.is_log else settings.rounds * len(settings.players)
        if len(trials) * each > _TURNS_A_BATCH:
            step = max(1, _TURNS_A_BATCH // each)
            for part in (trials[start : start + step] for start in range(0, len(trials), step)):
                yield Observations(store, [condition], range(part[0], part[-1] + 1), counting)
            continue
        if turns + len(trials) * each > _TURNS_A_BATCH:
            yield Observations(store, together, counting=counting)
            together, turns = [], 0
        together.append(condition)
        turns += len(trials) * each
    if together:
        yield Observations(store, together, counting=counting)


def slope(x: str, y: str) -> pl.Expr:
    """The least-squares slope over the rows where `y` is known, or null with a single `x`."""
    known = col(y).is_not_null()
    dx = col(x).filter(known) - col(x).filter(known).mean()
    return ((dx * col(y).filter(known)).sum() / (dx * dx).sum()).fill_nan(None)
