"""Writing a run. One process at a time does, and each change is one transaction."""

import hashlib
import json
import os
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from importlib import metadata
from operator import attrgetter
from pathlib import Path

from filelock import FileLock, Timeout

from cheaptalk.errors import InputError, Unfinished
from cheaptalk.play.draws import Draws
from cheaptalk.play.records import Trial
from cheaptalk.play.state import Entry
from cheaptalk.statements.rows import StatementRow
from cheaptalk.store import formats, leaks, migrated_copy, reader, trial_tables
from cheaptalk.store.layout import FILE, LOCK
from cheaptalk.store.reader import Reader, moment
from cheaptalk.store.rows import (
    ALL_TRIALS,
    Call,
    Charge,
    Json,
    Measure,
    MessageReading,
    Probe,
    ProbePair,
    Reading,
    Replayed,
    StoredCondition,
    Usage,
)

STATEMENT_COLUMNS = ("condition", "trial", "number", *StatementRow._fields)
_MOST_SERVERS = 20
_SECONDS_BETWEEN_CHECKPOINTS = 5


def _inserting(table: str, names: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"


_ADD_CALL = _inserting("calls", ["condition", "trial", "purpose", *Call._fields, "exchange"])
_ADD_USAGE = f"{_inserting('usage', Usage._fields)} ON CONFLICT DO UPDATE SET " + ", ".join(
    f"{total} = {total} + excluded.{total}" for total in Usage._fields[2:]
)


@contextmanager
def write_run(folder: Path) -> Iterator["Writer"]:
    """Open or create the run in `folder`, and keep other writers out."""
    path = folder / FILE
    with ExitStack() as stack:
        stack.enter_context(_no_empty_run(folder))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            reader.warn_if_copied_alone(path)
            stack.enter_context(FileLock(folder / LOCK, timeout=0))
            db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            stack.enter_context(closing(db))
            formats.bring_up_to_date(db, path)
            migrated_copy.remove_copies(folder)
            db.execute("PRAGMA synchronous = NORMAL")
        except Timeout as error:
            raise InputError(f"{folder} is in use by another cheaptalk process") from error
        except (OSError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"{folder} cannot hold a run: {cause}.{reader.hint_for(error)} Nothing was changed."
            ) from error
        stack.callback(_fold_into_one_file, db)
        try:
            yield Writer(db, folder)
        except sqlite3.OperationalError as error:  # Even to read, it needs room for its log.
            raise _unwritable(folder, error) from error


def _unwritable(folder: Path, error: sqlite3.Error) -> Unfinished:
    return Unfinished(
        f"Cannot write to {folder / FILE}: {error}. If the disk is full, free some space. All that "
        "was stored is safe.",
        folder,
    )


@contextmanager
def _no_empty_run(folder: Path) -> Iterator[None]:
    """A command that is refused before it stores anything leaves nothing behind."""
    new = [
        place for place in (folder / FILE, folder, *folder.parents) if not os.path.lexists(place)
    ]
    try:
        yield
    except InputError:
        with suppress(OSError, InputError, Timeout):
            if new:
                with FileLock(folder / LOCK, timeout=0), reader.read_run(folder) as store:
                    empty = store.is_empty()
                for name in (FILE, LOCK) if empty else ():
                    (folder / name).unlink(missing_ok=True)
                for made in new[1:]:
                    made.rmdir()
        raise


def _fold_into_one_file(db: sqlite3.Connection) -> None:
    """So that `run.db` can be copied alone. With a reader or a full disk, it waits for later."""
    with suppress(sqlite3.OperationalError):
        db.execute("PRAGMA busy_timeout = 0")
        db.execute("PRAGMA journal_mode = MEMORY")  # As `formats` enters WAL mode.


def wording_digest(templates: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(templates, sort_keys=True).encode()).hexdigest()[:16]


class Writer(Reader):
    _checkpointed = 0.0
    _changed = 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
            if time.monotonic() - self._checkpointed > _SECONDS_BETWEEN_CHECKPOINTS:
                # So that run.db alone, and after a power cut, lacks only the last few seconds.
                self._checkpointed = time.monotonic()
                with suppress(sqlite3.OperationalError):
                    self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")
        except sqlite3.OperationalError as error:
            raise _unwritable(self.folder, error) from error

    def _write(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self._db.execute(sql, values)

    def _insert(self, table: str, names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(_inserting(table, names), rows)
            self._note_change()

    def _note_change(self) -> None:
        """In the change's own transaction, so that it outlives a kill; once a second at most."""
        if (second := int(time.time())) != self._changed:
            self._changed = second
            self.set_meta(updated=moment(second))

    def set_meta(self, **values: object) -> None:
        with self.transaction():
            for key, value in values.items():
                self._write("REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    def drop_meta(self, *keys: str) -> None:
        with self.transaction():
            for key in keys:
                self._write("DELETE FROM meta WHERE key = ?", key)

    def clear(self) -> None:
        with self.transaction():
            self._db.execute("PRAGMA secure_delete = ON")  # The earlier text must not linger.
            for (table,) in self._all("SELECT name FROM sqlite_master WHERE type = 'table'"):
                self._write(f"DELETE FROM {table}")

    def stamp(self) -> None:
        """Note that this release changes the run and, if it is new, when it began.

        What it said of its last stop then goes, and so does a result that follows from its trials.
        """
        known = self.meta()
        self.drop_meta("stopped", "gated")
        if not known.keys() & {"audit", "search"}:
            self.drop_meta("result")
        versions = dict.fromkeys([*known.get("versions", []), metadata.version("cheaptalk")])
        self.set_meta(created=known.get("created", moment(time.time())), versions=list(versions))

    @cached_property
    def salt(self) -> str:
        """Random, and this run's alone: unlike the seed, it shapes no result."""
        if "salt" not in self.meta():
            self.set_meta(salt=secrets.token_hex(16))
        return str(self.meta()["salt"])

    def put_model(self, alias: str, meaning: Json, own_server: bool) -> None:
        sql = "INSERT INTO models (alias, meaning, fixed, own_server) VALUES (?, ?, 0, ?) "
        sql += "ON CONFLICT DO UPDATE SET meaning = excluded.meaning, "
        sql += "own_server = excluded.own_server"
        self._write(sql, alias, json.dumps(meaning), own_server)

    def put_wording(self, templates: dict[str, str]) -> str:
        digest = wording_digest(templates)
        self._write("INSERT OR IGNORE INTO wordings VALUES (?, ?)", digest, json.dumps(templates))
        return digest

    def put_condition(self, condition: StoredCondition) -> None:
        self._write(
            "INSERT INTO conditions (name, trials, settings, game, wording, source) "
            "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "trials = excluded.trials, settings = excluded.settings, game = excluded.game, "
            "wording = excluded.wording",
            *condition.as_row(),
        )

    def plan_trials(self, condition: str, trials: int) -> None:
        self._write("UPDATE conditions SET trials = ? WHERE name = ?", trials, condition)

    def drop_condition(self, name: str) -> None:
        self._write("DELETE FROM conditions WHERE name = ?", name)

    def add_trial(self, trial: Trial) -> None:
        at = (trial.condition, trial.number)
        links = json.dumps(trial.links) if trial.links else None
        with self.transaction():
            own = [(*at, json.dumps(trial.names), links)]
            self._insert("trials", ["condition", "trial", "names", "links"], own)
            for table, names, rows in (
                ("decisions", Entry._fields, map(trial_tables.row_of, sorted(trial.decisions))),
                (
                    "turns",
                    trial_tables.TURN_COLUMNS,
                    map(attrgetter(*trial_tables.TURN_COLUMNS), trial.turns),
                ),
            ):
                self._insert(table, ["condition", "trial", *names], (at + row for row in rows))
            self.add_statements(*at, trial.statements)
            if trial.scores:
                self.add_measures(
                    [Measure._make((*at, *score, 0, 0, None)) for score in trial.scores]
                )

    def add_statements(self, condition: str, trial: int, rows: Iterable[StatementRow]) -> None:
        numbered = ((condition, trial, number, *row) for number, row in enumerate(rows))
        self._insert("statements", STATEMENT_COLUMNS, numbered)

    def replace_statements(self, condition: str, trial: int, rows: Iterable[StatementRow]) -> None:
        with self.transaction():
            self._write(
                "DELETE FROM statements WHERE condition = ? AND trial = ?", condition, trial
            )
            self.add_statements(condition, trial, rows)

    def copy_trial(
        self, source: Reader, condition: str, trial: int, number: int, draws: Draws
    ) -> None:
        """A trial of another run under a new number, with its calls and all that was read of it."""
        for table in (*trial_tables.OF_A_TRIAL, "calls"):
            sql = f"SELECT * FROM {table} WHERE condition = ? AND trial = ?"
            found = source._db.execute(
                sql + " ORDER BY id" * (table == "calls"), (condition, trial)
            )
            names = [name for name, *_ in found.description]
            new: Json = {"trial": number, "id": None, "draws": None}
            if draws != Draws(self.seed(), condition, number):
                new["draws"] = json.dumps([draws.seed, draws.condition, draws.trial])
            rows = (
                [new.get(name, was) for name, was in zip(names, row, strict=True)] for row in found
            )
            self._insert(table, names, rows)

    def take_over(self, sources: Sequence[Reader]) -> None:
        """Once their trials are copied: count the calls, and what has no known bill."""
        self._write(
            "INSERT INTO usage SELECT model, model_id, count(*), sum(outcome = 'ok'), "
            "total(input_tokens), total(output_tokens), total(cost), 0, 0 FROM calls GROUP BY 1, 2"
        )
        self._write("UPDATE models SET fixed = alias IN (SELECT model FROM usage WHERE usable)")
        for source in sources:
            self.lower_reservation(None, source.reserved())
            for used in filter(attrgetter("unpriced"), source.usage()):
                self._write(_ADD_USAGE, *used[:2], 0, 0, 0, 0, 0, *used[-2:])

    def reserve(self, amount: float) -> int | None:
        return self._write("INSERT INTO reservations (amount) VALUES (?)", amount).lastrowid

    def lower_reservation(self, reservation: int | None, amount: float = 0) -> None:
        with self.transaction():
            if reservation is not None:
                self._write("DELETE FROM reservations WHERE id = ?", reservation)
            if amount:
                self.reserve(amount)

    def add_call(
        self, place: tuple[str, int, str], call: Call, exchange: bytes, charge: Charge
    ) -> int:
        """Journal a call and, in the same step, drop the reservation that its bill replaces."""
        usable = call.outcome == "ok"
        used = (call.input_tokens or 0, call.output_tokens or 0, call.cost or 0, *charge.unpriced)
        with self.transaction():
            call_id = self._write(_ADD_CALL, *place, *call, exchange).lastrowid
            self._write(_ADD_USAGE, call.model, call.model_id, 1, usable, *used)
            self.lower_reservation(charge.settles)
            self._note_change()
            if usable:
                self._write("UPDATE models SET fixed = 1 WHERE alias = ? AND NOT fixed", call.model)
        return call_id or 0

    @cached_property
    def _served(self) -> dict[str, dict[str, list[str]]]:
        return self.served()

    def note_served(self, alias: str, details: Json) -> None:
        """Keep each host and each version of a model that has answered for `alias`."""
        for key in ("host", "served_model"):
            if isinstance(name := details.get(key), str):
                names = self._served.setdefault(alias, {}).setdefault(key, [])
                if name not in names and len(names) < _MOST_SERVERS:
                    names.append(name)
                    self.set_meta(served=self._served)

    def supersede_call(self, call_id: int) -> None:
        self._write("UPDATE calls SET outcome = 'superseded' WHERE id = ?", call_id)

    def supersede_trials(self, condition: str, trials: range = ALL_TRIALS) -> None:
        """Set aside every reply of these unfinished trials, so that they start again."""
        self._write(
            "UPDATE calls SET outcome = 'superseded' WHERE condition = ? AND trial >= ? "
            "AND trial < ?",
            *(condition, trials.start, trials.stop),
        )

    def _supersede(self, which: str, value: object) -> None:
        """Set aside some unusable replies, and reopen the trials and readings that they shaped."""
        calls = f"FROM calls WHERE {which}"
        shaped = f"(condition, trial) IN (SELECT condition, trial {calls} AND purpose = '')"
        place = "condition, trial, round, seat"
        with self.transaction():
            for table in trial_tables.OF_A_TRIAL:
                self._write(f"DELETE FROM {table} WHERE {shaped}", value)
            for sql in (
                f"DELETE FROM readings WHERE label IS NULL AND (judge, {place}) IN "
                f"(SELECT purpose, {place} {calls})",
                f"DELETE FROM message_readings WHERE NOT usable "
                f"AND judge IN (SELECT purpose {calls})",
                f"DELETE FROM log_answers WHERE answer IS NULL "
                f"AND judge IN (SELECT purpose {calls})",
                f"DELETE FROM measures WHERE value IS NULL AND judge IN (SELECT purpose {calls})",
                "DELETE FROM probe_pairs WHERE (first_move IS NULL OR second_move IS NULL) "
                f"AND prober IN (SELECT purpose {calls})",
                # A pair with both moves may rest on an unusable answer at an earlier stage.
                f"DELETE FROM probe_pairs AS pair WHERE NOT direct AND (prober, {place}) IN "
                "(SELECT purpose, condition, trial, round + (stage GLOB 'reflect/*'), seat "
                f"{calls} AND instr(stage, '/' || pair.change || '/through/'))",
                "DELETE FROM replays WHERE (condition, trial, round) IN "
                f"(SELECT condition, trial, round {calls} AND purpose = 'truth')",
                f"UPDATE calls SET outcome = 'superseded' WHERE {which}",
            ):
                self._write(sql, value)

    def set_aside(self, call_ids: Sequence[int]) -> None:
        """Given the same calls again, it reopens the trials that have finished on them since."""
        self._supersede("id IN (SELECT value FROM json_each(?))", json.dumps(call_ids))

    def supersede_model(self, alias: str) -> None:
        """Set aside a mended model's replies, all unusable, and reopen what they shaped."""
        self._supersede("model = ? AND outcome != 'superseded'", alias)

    def add_reading(self, reading: Reading) -> None:
        self._insert("readings", Reading._fields, [reading])

    def add_message_readings(self, readings: Sequence[MessageReading]) -> None:
        self._insert("message_readings", MessageReading._fields, readings)

    def define_metric(self, name: str, definition: Json) -> None:
        self.set_meta(metrics=self.added_metrics() | {name: definition})

    def add_measures(self, measures: Sequence[Measure]) -> None:
        self._insert("measures", Measure._fields, measures)

    def update_measures(self, measures: Iterable[Measure]) -> None:
        """New values for some that are about a whole trial."""
        sql = "UPDATE measures SET value = ?4 WHERE (condition, trial, metric) = (?1, ?2, ?3)"
        for measure in measures:
            self._write(sql, *measure[:4])

    def rescore_leaks(self, condition: StoredCondition) -> set[int]:
        """Returns the trials that changed."""
        with self.transaction():
            return leaks.rescore_leaks(self._db, condition)

    def drop_measures(self, metric: str) -> None:
        self._write("DELETE FROM measures WHERE metric = ?", metric)

    def drop_measures_by(self, judge: str) -> None:
        self._write("DELETE FROM measures WHERE judge = ?", judge)

    def add_probe_pair(self, pair: ProbePair) -> None:
        self._insert("probe_pairs", ProbePair._fields, [pair])

    def put_replays(self, versions: Sequence[Replayed]) -> None:
        self._insert("replays", Replayed._fields, versions)

    def put_probes(self, probes: Sequence[Probe]) -> None:
        """Of two samples for one question, the larger includes the smaller, and is kept."""
        known = {probe.question: probe for probe in self.probes()}
        for probe in probes:
            if len(probe.places) >= len(known.get(probe.question, probe).places):
                known[probe.question] = probe
        self.set_meta(probes=list(map(asdict, known.values())))
