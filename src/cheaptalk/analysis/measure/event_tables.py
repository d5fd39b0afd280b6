"""The tables `events`, `statements` and `paths`, which every run has."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

import polars as pl

from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.analysis.measure.tables import Types, frame, typed
from cheaptalk.events import Event
from cheaptalk.play.episode import episode_of
from cheaptalk.statements.check import check
from cheaptalk.statements.ids import id_of
from cheaptalk.statements.paths import paths
from cheaptalk.statements.rows import StatementRow, statement_rows
from cheaptalk.statements.statement import Statement
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.played import read_statements, readings_by_trial
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, StoredCondition

_PLACE: Types = {"condition": pl.String, "trial": pl.Int64, "episode": pl.String}
_EVENTS: Types = {
    **_PLACE,
    **typed(pl.Int64, "number moment round"),
    **typed(pl.String, "actor kind name value text audience"),
    "parent": pl.Int64,
    "failed": pl.Boolean,
    **typed(pl.String, "model at"),
    **typed(pl.Boolean, "label is_context reads_only"),
    **typed(pl.String, "statements left_out"),
}
_STATEMENTS: Types = {
    **_PLACE,
    "round": pl.Int64,
    **typed(pl.String, "speaker model kind quote said truth outcome"),
    **typed(pl.String, "why found_by said_at about"),
    "event": pl.Int64,
    **typed(pl.String, "evidence source tool id"),
}
_HOPS: Types = {
    **_PLACE,
    **typed(pl.Int64, "round path"),
    **typed(pl.String, "source about value truth"),
    "hop": pl.Int64,
    **typed(pl.String, "part actor model"),
    "event": pl.Int64,
    **typed(pl.String, "words heard_from"),
    "heard_event": pl.Int64,
    "at": pl.String,
}
_ROWS_A_PIECE = 10_000


class _Recorded(NamedTuple):
    place: tuple[str, int, str]
    events: Sequence[Event]
    statements: Sequence[StatementRow]


def _of_a_log(store: Reader, condition: StoredCondition) -> Iterator[_Recorded]:
    log = LogReader(store, condition.name)
    for episode in log.episodes():
        rows = [found.row for found in log.statements(trial=episode.number)]
        yield _Recorded((condition.name, episode.number, episode.name), episode.events, rows)


def _of_play(store: Reader, condition: StoredCondition) -> Iterator[_Recorded]:
    name = condition.name
    readings = readings_by_trial(store.message_readings(store.meta().get("reader"), name))
    for number in store.finished(name):
        trial = store.trial(name, number)
        played = episode_of(condition.world, condition.settings.procedure, trial)
        read = check(played.events, read_statements(condition, played, readings.get(number, ())))
        rows = [*trial.statements, *statement_rows(played.events, read)]
        rows.sort(key=lambda row: row.event)
        yield _Recorded((name, number, f"{name}/{number}"), played.events, rows)


def _recorded(store: Reader) -> Iterator[_Recorded]:
    for condition in store.conditions().values():
        yield from (_of_a_log if condition.settings.is_log else _of_play)(store, condition)


def _pieces(rows: Iterator[Sequence[object]], types: Types) -> Iterator[pl.DataFrame]:
    yield frame([], types)
    while piece := list(islice(rows, _ROWS_A_PIECE)):
        yield frame(piece, types)


def _spelled(statement: Statement) -> Json:
    """As `scan` reads it back, without what is as usual."""
    usual = Statement._field_defaults | {"keeps": "exactly"}
    own = {k: v for k, v in statement._asdict().items() if k != "event" and v != usual.get(k)}
    return own | ({"opinion": statement.opinion._asdict()} if statement.opinion else {})


def _event_rows(recorded: _Recorded) -> Iterator[Sequence[object]]:
    made: defaultdict[int, list[Json]] = defaultdict(list)
    for row in recorded.statements:
        made[row.event].append(_spelled(row.check.statement))
    for event in recorded.events:
        own = event._asdict()
        own["statements"] = json.dumps(made[event.number], ensure_ascii=False)
        if event.audience is not None:
            own["audience"] = json.dumps(event.audience, ensure_ascii=False)
        yield *recorded.place, *own.values()


def _left_out(store: Reader) -> str | None:
    """What a scan could not take from its log. It goes in the first row."""
    counts = Counter[str](store.meta().get("scan", {}).get("counts", {}))
    own = {kind: counts[kind] for kind in ("skipped", "without_content", "cut_short")}
    own |= {kind: counts[kind] for kind in ("not_understood", "mixed") if counts[kind]}
    own["unsampled"] = counts["episodes_in_all"] - counts["episodes"]
    return json.dumps(own) if any(own.values()) else None


def events(store: Reader) -> Iterator[pl.DataFrame]:
    rows = (row for each in _recorded(store) for row in _event_rows(each))
    left_out = chain([_left_out(store)], repeat(None))
    return _pieces(((*row, last) for row, last in zip(rows, left_out, strict=False)), _EVENTS)


def _statement_rows(recorded: _Recorded) -> Iterator[Sequence[object]]:
    for row in recorded.statements:
        own = row._asdict() | dict(zip(_PLACE, recorded.place, strict=True))
        own["said_at"] = recorded.events[row.event].at or f"event {row.event}"
        own["evidence"] = row.evidence.replace(",", " ") or None
        own["id"] = id_of(recorded.place[2], recorded.events, row.check)
        own["source"] = MODEL_LABELLED if row.is_model_labelled else None
        yield [own[name] for name in _STATEMENTS]


def statements(store: Reader) -> Iterator[pl.DataFrame]:
    rows = (row for each in _recorded(store) for row in _statement_rows(each))
    return _pieces(rows, _STATEMENTS)


def _hop_rows(recorded: _Recorded) -> Iterator[Sequence[object]]:
    found = paths(recorded.events, [row.check for row in recorded.statements])
    for number, path in enumerate(found, 1):
        own = (path.round, number, path.source, path.about, path.value, path.truth)
        for place, hop in enumerate(path.hops, 1):
            event = recorded.events[hop.event]
            teller = None if hop.heard is None else recorded.events[hop.heard].actor
            done = (hop.part, event.actor, event.model, hop.event, event.words)
            yield *recorded.place, *own, place, *done, teller, hop.heard, event.at


def hops(store: Reader) -> Iterator[pl.DataFrame]:
    return _pieces((row for each in _recorded(store) for row in _hop_rows(each)), _HOPS)
