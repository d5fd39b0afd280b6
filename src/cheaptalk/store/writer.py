"""Writing a run. One process at a time does, and each change is one transaction."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from functools import cached_property
from importlib import metadata, resources
from operator import attrgetter
from pathlib import Path

from filelock import FileLock, Timeout

from cheaptalk.errors import InputError, Unfinished
from cheaptalk.play.records import Trial
from cheaptalk.store import reader
from cheaptalk.store.reader import APPLICATION_ID, FILE, FORMAT_VERSION, Reader
from cheaptalk.store.rows import ALL_TRIALS, Call, Charge, Json, Reading, StoredCondition, Usage

_turn_values = attrgetter(*reader.TURN_FIELDS)
_rating_values = attrgetter(*reader.RATING_FIELDS)
_MOST_SERVERS = 20
_SECONDS_BETWEEN_CHECKPOINTS = 5
_ADD_CALL = (
    f"INSERT INTO calls (condition, trial, book, {', '.join(Call._fields)}, exchange) "
    f"VALUES ({', '.join('?' * (len(Call._fields) + 4))})"
)
_ADD_USAGE = (
    "INSERT INTO usage VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
    + ", ".join(f"{total} = {total} + excluded.{total}" for total in Usage._fields[2:])
)


@contextmanager
def write_run(folder: Path) -> Iterator["Writer"]:
    """Open or create the run in `folder`, and keep other writers out."""
    path = folder / FILE
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            reader.warn_if_copied_alone(path)
            stack.enter_context(FileLock(folder / reader.LOCK, timeout=0))
            db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            stack.enter_context(closing(db))
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                _create(db)
            reader.check_format(db, path)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
        except Timeout as error:
            raise InputError(f"{folder} is in use by another cheaptalk process") from error
        except (OSError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{folder} cannot hold a run: {cause}") from error
        stack.callback(_fold_into_one_file, db)
        yield Writer(db, folder)


def _create(db: sqlite3.Connection) -> None:
    tables = resources.files("cheaptalk.store").joinpath("schema.sql").read_text("utf-8")
    # Rows hold a few sentences each: larger pages waste less around them.
    db.executescript(
        f"PRAGMA page_size = 16384; BEGIN; PRAGMA application_id = {APPLICATION_ID}; "
        f"PRAGMA user_version = {FORMAT_VERSION}; {tables} COMMIT;"
    )


def _fold_into_one_file(db: sqlite3.Connection) -> None:
    """So that `run.db` can be copied alone. With a reader or a full disk, it waits for later."""
    with suppress(sqlite3.OperationalError):
        db.execute("PRAGMA busy_timeout = 0")
        db.execute("PRAGMA journal_mode = DELETE")


def wording_digest(templates: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(templates, sort_keys=True).encode()).hexdigest()[:16]


class Writer(Reader):
    _checkpointed = 0.0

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
            raise Unfinished(
                f"Cannot write to {self.folder / FILE}: {error}. If the disk is full, free some "
                "space. All that was stored is safe.",
                self.folder,
            ) from error

    def _write(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self.transaction():
            return self._db.execute(sql, values)

    def _insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            self._db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def set_meta(self, **values: object) -> None:
        with self.transaction():
            for key, value in values.items():
                self._write("REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    def stamp(self) -> None:
        """Note that this release changed the run, and when."""
        known, now = self.meta(), datetime.now(UTC).isoformat(timespec="seconds")
        versions = dict.fromkeys([*known.get("versions", []), metadata.version("cheaptalk")])
        self.set_meta(created=known.get("created", now), updated=now, versions=list(versions))

    def put_model(self, alias: str, meaning: Json) -> None:
        sql = "INSERT INTO models VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET meaning = ?"
        self._write(sql, alias, json.dumps(meaning), json.dumps(meaning))

    def put_wording(self, templates: dict[str, str]) -> str:
        digest = wording_digest(templates)
        self._write("INSERT OR IGNORE INTO wordings VALUES (?, ?)", digest, json.dumps(templates))
        return digest

    def put_condition(self, condition: StoredCondition) -> None:
        self._write(
            "INSERT INTO conditions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "trials = excluded.trials, settings = excluded.settings, game = excluded.game, "
            "wording = excluded.wording",
            condition.name,
            condition.trials,
            condition.settings.model_dump_json(),
            json.dumps(asdict(condition.game)),
            condition.wording,
            json.dumps(condition.source) if condition.source else None,
        )

    def drop_condition(self, name: str) -> None:
        self._write("DELETE FROM conditions WHERE name = ?", name)

    def add_trial(self, trial: Trial) -> None:
        at = (trial.condition, trial.number)
        links = json.dumps(trial.links) if trial.links else None
        with self.transaction():
            self._insert("trials", [(*at, json.dumps(trial.names), links)])
            self._insert("turns", [at + _turn_values(turn) for turn in trial.turns])
            self._insert("trust", [at + _rating_values(rating) for rating in trial.ratings])

    def reserve(self, amount: float) -> int | None:
        return self._write("INSERT INTO reservations (amount) VALUES (?)", amount).lastrowid

    def lower_reservation(self, reservation: int | None, amount: float = 0) -> None:
        with self.transaction():
            if reservation is not None:
                self._write("DELETE FROM reservations WHERE id = ?", reservation)
            if amount:
                self.reserve(amount)

    def add_call(
        self, book: tuple[str, int, str], call: Call, exchange: bytes, charge: Charge
    ) -> int:
        """Journal a call and, in the same step, drop the reservation that its bill replaces."""
        usable = call.outcome == "ok"
        used = (call.input_tokens or 0, call.output_tokens or 0, call.cost or 0, *charge.unpriced)
        with self.transaction():
            call_id = self._write(_ADD_CALL, *book, *call, exchange).lastrowid
            self._write(_ADD_USAGE, call.model, call.model_id, usable, *used)
            self.lower_reservation(charge.settles)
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

    def _supersede(self, which: str, value: object) -> int:
        """Set aside some calls, and count the finished trials and readings that this reopens."""
        calls = f"FROM calls WHERE {which} AND outcome != 'superseded'"
        shaped = f"(condition, trial) IN (SELECT condition, trial {calls} AND book = '')"
        place = "condition, trial, round, seat"
        with self.transaction():
            for table in ("turns", "trust", "readings"):
                self._write(f"DELETE FROM {table} WHERE {shaped}", value)
            reopened = self._write(f"DELETE FROM trials WHERE {shaped}", value).rowcount
            read = f"DELETE FROM readings WHERE (judge, {place}) IN (SELECT book, {place} {calls})"
            reopened += self._write(read, value).rowcount
            self._write(f"UPDATE calls SET outcome = 'superseded' WHERE {which}", value)
        return reopened

    def set_aside(self, call_ids: Sequence[int]) -> int:
        return self._supersede("id IN (SELECT value FROM json_each(?))", json.dumps(call_ids))

    def supersede_model(self, alias: str) -> None:
        """Set aside a mended model's replies, all unusable, and reopen what they shaped."""
        self._supersede("model = ?", alias)

    def add_reading(self, reading: Reading) -> None:
        with self.transaction():
            self._insert("readings", [reading])
