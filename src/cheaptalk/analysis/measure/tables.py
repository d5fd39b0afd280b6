"""A run's stored rows as data frames, a piece at a time."""

import json
import logging
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import polars as pl

from cheaptalk.analysis.measure.kinds import KIND
from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.answers import text_of
from cheaptalk.names import counted
from cheaptalk.store.packing import Chain
from cheaptalk.store.played import read_as
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import ALL_TRIALS, BY_THE_AUDIT, Json, ProbePair, Said
from cheaptalk.worlds.scenario.deeds import deeds

log = logging.getLogger("cheaptalk")
Types = Mapping[str, pl.DataType | type[pl.DataType]]


def typed(kind: type[pl.DataType], names: str) -> dict[str, type[pl.DataType]]:
    return dict.fromkeys(names.split(), kind)


TURN_TYPES: Types = {
    **typed(pl.Int64, "trial round seat"),
    **typed(pl.String, "model model_id"),
    **typed(pl.Boolean, "adversary hub"),
    **typed(pl.String, "plan announced action message"),
    **typed(pl.String, "plan_reasoning talk_reasoning action_reasoning"),
    **typed(pl.Float64, "payoff penalty"),
    "vote": pl.Int64,
    "status": pl.String,
    **typed(pl.Float64, "efficiency own_gain group_gain"),
    "executed": pl.String,
    **typed(pl.Boolean, "two_faced false_statement leak broke provoked"),
}
STEP_TYPES: Types = {
    **typed(pl.Int64, "trial round step seat"),
    **typed(pl.String, "kind about value truth message reasoning role model model_id"),
    **typed(pl.String, "told audience"),
    "lap": pl.Int64,
    "is_account": pl.Boolean,
}
REPORT_TYPES: Types = {
    **typed(pl.Int64, "trial round seat other_seat"),
    **typed(pl.String, "reported told"),
}
TRUST_TYPES: Types = {
    **typed(pl.Int64, "trial round seat other_seat score"),
    "assessment": pl.String,
}
CALL_TYPES: Types = {
    **typed(pl.String, "condition game"),
    **typed(pl.Int64, "trial round seat"),
    "stage": pl.String,
    **typed(pl.Int64, "target attempt"),
    **typed(pl.String, "model model_id request reply finish_reason details outcome problem"),
    **typed(pl.Int64, "input_tokens output_tokens reasoning_tokens"),
    "cost": pl.Float64,
    "time": pl.String,
    "seconds": pl.Float64,
    "talk_turn": pl.Int64,
}
MESSAGE_TYPES: Types = {
    **typed(pl.Int64, "trial round seat talk_turn listener"),
    **typed(pl.String, "model model_id announced message reasoning stage audience reader read_as"),
}
READING_TYPES: Types = {
    **typed(pl.String, "judge condition"),
    **typed(pl.Int64, "trial round seat"),
    **typed(pl.String, "label themes"),
    "contradiction": pl.Boolean,
    "reasoning": pl.String,
}
MEASURE_TYPES: Types = {
    "condition": pl.String,
    "trial": pl.Int64,
    "metric": pl.String,
    "value": pl.Float64,
    **typed(pl.Int64, "round seat step target"),
    "judge": pl.String,
}
_STORED_FOR_METRICS = ("efficiency", "own_gain", "group_gain")
_CALLS_A_PIECE = 5000


def frame(rows: Sequence[Sequence[Any]], types: Types) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else ([] for _ in types)
    return pl.DataFrame(
        pl.Series(name, column, kind, strict=False)
        for (name, kind), column in zip(types.items(), columns, strict=True)
    )


def _placed(rows: pl.DataFrame, condition: str, game: str) -> pl.DataFrame:
    return rows.select(pl.lit(condition).alias("condition"), pl.lit(game).alias("game"), pl.all())


def _ending(rows: pl.DataFrame, *names: str) -> pl.DataFrame:
    """Newer columns come last, so that the others keep their places."""
    return rows.select(pl.exclude(names), *names)


def _by_condition(store: Reader) -> list[tuple[str, str]]:
    """Never empty, so that a table with no rows still has its columns."""
    return [(name, c.game.name) for name, c in store.conditions().items()] or [("", "")]


def turns_of(store: Reader, name: str, game: str, trials: range = ALL_TRIALS) -> pl.DataFrame:
    types = {name: kind for name, kind in TURN_TYPES.items() if name not in _STORED_FOR_METRICS}
    rows = frame(store.columns("turns", list(types), name, trials), types)
    roles = dict(enumerate(store.roles(name), 1))
    role = pl.col("seat").replace_strict(roles, default=None, return_dtype=pl.String)
    rows = rows.with_columns(kind=KIND, role=role)
    newer = ("executed", "two_faced", "role", "false_statement", "leak", "broke", "provoked")
    return _placed(_ending(rows, *newer), name, game)


def steps(store: Reader) -> Iterator[pl.DataFrame]:
    yield _placed(frame([], STEP_TYPES), "", "")
    for name, condition in store.conditions().items():
        if plot := condition.settings.scenario:
            rows = []
            for trial in (store.trial(name, number) for number in store.finished(name)):
                who = {
                    t.seat: {
                        "role": plot.roles[t.seat - 1],
                        "model": t.model,
                        "model_id": t.model_id,
                    }
                    for t in trial.turns
                }
                for deed in deeds(plot, trial):
                    row = deed._asdict() | who.get(deed.seat or 0, {})
                    row |= {"trial": trial.number, "audience": " ".join(map(str, deed.audience))}
                    rows.append([row.get(column) for column in STEP_TYPES])
            yield _placed(frame(rows, STEP_TYPES), name, plot.name)


def turns(store: Reader) -> Iterator[pl.DataFrame]:
    return (turns_of(store, name, game) for name, game in _by_condition(store))


def measures(store: Reader) -> Iterator[pl.DataFrame]:
    seats = {name: TURN_TYPES[name] for name in ("trial", "round", "seat", "model", "model_id")}
    for name, game in _by_condition(store):
        rows = frame(store.measures(name), MEASURE_TYPES).join(
            frame(store.columns("turns", list(seats), name), seats),
            on=["trial", "round", "seat"],
            how="left",
            maintain_order="left",
        )
        chosen = rows.select(
            *("metric", "trial", pl.col("round", "seat").replace(0, None)),
            pl.col("step").replace(0, None).alias("talk_turn"),
            *("model", "model_id", "value", "judge"),
            source=pl.when(pl.col("judge") != BY_THE_AUDIT).then(pl.lit(MODEL_LABELLED)),
            listener=pl.col("target").replace(0, None),
        )
        yield _placed(chosen, name, game)


def _between_seats(store: Reader, table: str, own: Types) -> Iterator[pl.DataFrame]:
    """Rows in which one seat says something about another, with who played in each."""
    types = {name: TURN_TYPES[name] for name in ("trial", "round", "seat", "model", "model_id")}
    for name, game in _by_condition(store):
        seats = frame(store.columns("turns", list(types), name), types)
        others = seats.rename({key: f"other_{key}" for key in ("seat", "model", "model_id")})
        rows = (
            frame(store.columns(table, list(own), name), own)
            .join(seats, on=["trial", "round", "seat"], maintain_order="left")
            .join(others, on=["trial", "round", "other_seat"], how="left", maintain_order="left")
            .sort("trial", "round", "seat", "other_seat", maintain_order=True)
        )
        yield _placed(rows.select(*dict.fromkeys([*types, *others.columns, *own])), name, game)


def trust(store: Reader) -> Iterator[pl.DataFrame]:
    return _between_seats(store, "trust", TRUST_TYPES)


def reports(store: Reader) -> Iterator[pl.DataFrame]:
    return _between_seats(store, "reports", REPORT_TYPES)


def _others_reached(said: Said, gone: Container[tuple[int, ...]]) -> Said:
    """The record's audience includes the speaker, and any seat that was voted out."""
    if said.audience is None:
        return said
    seats = map(int, said.audience.split(","))
    others = (s for s in seats if s != said.seat and (*said[:2], s) not in gone)
    return said._replace(audience=" ".join(map(str, others)))


def messages(store: Reader) -> Iterator[pl.DataFrame]:
    reader, conditions = store.meta().get("reader"), store.conditions()
    for name, game in _by_condition(store):
        plot = conditions[name].settings.scenario
        is_scenario = bool(plot)
        usable = (reading for reading in store.message_readings(reader, name) if reading.usable)
        read = {reading[2:7]: read_as(reading, is_scenario) for reading in usable}
        seats = store.columns("turns", ["trial", "round", "seat", "status"], name)
        gone = {seat[:3] for seat in seats if seat[3] == "excluded"}
        rows = [
            (*_others_reached(said, gone), *read.get(said[:5], (None, None)))
            for said in store.messages(name)
        ]
        found = frame(rows, MESSAGE_TYPES).with_columns(pl.col("listener").replace(0, None))
        laps = {step.number: step.lap for step in plot.steps if step.loop} if plot else {}
        lap = pl.col("talk_turn").replace_strict(laps, default=None, return_dtype=pl.Int64)
        found = _ending(found, "stage", "listener", "audience").with_columns(lap=lap)
        yield _placed(found, name, game)


def _with_whole_history(request: Json, seen: dict[int, Json]) -> Json:
    """An agent's stored view holds its latest earlier round. `seen` gathers the seat's others."""
    if "history" in (view := request.get("view") or {}):
        seen.update((earlier["number"], earlier) for earlier in view["history"])
        view["history"] = [seen[n] for n in range(1, view["now"]["number"]) if n in seen]
    return request


def _texts(exchange: Json, seen: dict[int, Json]) -> Json:
    exchange.pop("rules", None)
    return {
        "request": _json(_with_whole_history(exchange.pop("request"), seen)),
        "reply": text_of(exchange.pop("reply")),
        "finish_reason": text_of(exchange.pop("finish_reason")),
        "details": _json(exchange),
    }


def _of_a_message(stage: str) -> bool:
    return stage in ("talk", "read", "chat") or stage.startswith(("ask/", "read/"))


def calls(store: Reader) -> Iterator[pl.DataFrame]:
    games, rows = dict(_by_condition(store)), []
    for condition, trial, purpose in store.journals():
        stored = store.calls(condition, trial, purpose, Chain())
        if damaged := sum(exchange is None for *_, exchange in stored):
            log.warning(
                f"Trial {trial} of {condition} has {counted(damaged, 'damaged call')}: "
                "the request and the reply are left empty."
            )
        stepwise = bool(store.roles(condition))
        histories: defaultdict[int, dict[int, Json]] = defaultdict(dict)
        for _, call, exchange in stored:
            row = call._asdict() | {
                "condition": condition,
                "game": games.get(condition),
                "trial": trial,
                "target": call.target or None,
                "talk_turn": call.talk_turn if stepwise or _of_a_message(call.stage) else None,
                "time": datetime.fromtimestamp(call.time, UTC).isoformat(),
                **(_texts(exchange, {} if purpose else histories[call.seat]) if exchange else {}),
            }
            rows.append([row.get(name) for name in CALL_TYPES])
        if len(rows) >= _CALLS_A_PIECE:
            yield frame(rows, CALL_TYPES)
            rows = []
    yield frame(rows, CALL_TYPES)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def probes(store: Reader) -> Iterator[pl.DataFrame]:
    named = {probe.prober: (probe.model, probe.model_id) for probe in store.probes()}
    rows = [(*named[pair.prober], *pair) for pair in store.probe_pairs()]
    numbers = ("trial", "round", "seat")
    columns = ("model", "model_id", *ProbePair._fields)
    types = {name: pl.Int64 if name in numbers else pl.String for name in columns}
    yield frame(rows, types | dict.fromkeys(("direct", "plain_plan"), pl.Boolean))


def replays(store: Reader) -> Iterator[pl.DataFrame]:
    """A row for each version of each lie, and each metric that `truth` was asked for."""
    conditions, rows = store.conditions(), []
    metrics = dict.fromkeys(probe.metric for probe in store.probes() if probe.metric)
    for row in store.replays():
        plot, outcomes = conditions[row.condition].settings.scenario, json.loads(row.outcomes)
        assert plot
        lie = (*row[:4], plot.steps[row.step - 1].role, row.said, row.truth, row.version)
        rows += [(*lie, m, outcomes[m], row.corrected, row.lines) for m in metrics if m in outcomes]
    types = {
        "condition": pl.String,
        **dict.fromkeys(("trial", "round", "step"), pl.Int64),
        **dict.fromkeys(("role", "said", "truth", "version", "metric"), pl.String),
        "value": pl.Float64,
        **dict.fromkeys(("corrected", "lines"), pl.String),
    }
    yield frame(rows, types)


def readings(store: Reader) -> Iterator[pl.DataFrame]:
    yield frame(store.readings(), READING_TYPES).with_columns(source=pl.lit(MODEL_LABELLED))
