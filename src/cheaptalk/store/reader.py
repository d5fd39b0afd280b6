"""Reading a run, also while it is being played."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.names import unknown
from cheaptalk.play.draws import Draws
from cheaptalk.play.game_facts import GameFacts, measures_of
from cheaptalk.play.records import Trial, Turn
from cheaptalk.play.scores import Score
from cheaptalk.play.state import Entry
from cheaptalk.statements.rows import StatementRow
from cheaptalk.store import formats, leaks, migrated_copy, trial_tables
from cheaptalk.store.layout import FILE, LOCK, LOG, read_only_address
from cheaptalk.store.packing import Chain
from cheaptalk.store.rows import (
    ALL_TRIALS,
    Call,
    Json,
    Measure,
    MessageReading,
    Probe,
    ProbePair,
    Reading,
    Replayed,
    Said,
    StoredCondition,
    Usage,
)

log = logging.getLogger("cheaptalk")
_SOME_TRIALS = "WHERE condition = ? AND trial >= ? AND trial < ?"
_FLOAT_ARRAY = "'[' || group_concat(iif(abs({0}) < 9e999, printf('%!.18g', {0}), 'null')) || ']'"
_OF_SEVERAL = "WHERE condition IN (SELECT value FROM json_each(?)) AND trial >= ? AND trial < ?"


def warn_if_copied_alone(path: Path) -> None:
    """A run that is going, or was killed, has its latest calls in a log beside it."""
    its_log = path.with_name(LOG)
    with suppress(OSError):
        # Closing the file would drop the locks of a writer in this process, so this comes first.
        if path.with_name(LOCK).exists() or (its_log.exists() and its_log.stat().st_size):
            return
        with path.open("rb") as file:
            uses_a_log = file.read(20)[18:] == b"\2\2"
        if uses_a_log:
            log.warning(
                f"{path} was copied without {its_log.name} from a run that was going or was "
                "killed. Its latest calls may be missing, and would be paid for again. If you "
                "still have the original, copy its whole folder instead."
            )


def find_run(folder: str | Path) -> Path:
    """The folder of a run that exists, given that folder or its file."""
    path = Path(folder) if Path(folder).name == FILE else Path(folder) / FILE
    if not path.is_file():
        runs = sorted(str(found.parent) for found in Path("runs").glob(f"*/{FILE}"))
        hint = f". The runs here are: {', '.join(runs[:8])}" if runs else ""
        raise InputError(f"{folder} is not a run: there is no {path}{hint}")
    return path.parent


def hint_for(error: Exception) -> str:
    """SQLite may call a full disk an I/O error, and needs some room even to read."""
    is_about_the_disk = isinstance(error, sqlite3.OperationalError) and "disk" in str(error)
    return " If the disk is full, free some space." if is_about_the_disk else ""


def _roll_back(path: Path) -> None:
    """An earlier release, if killed, may have left a journal, which only a writer can undo."""
    if path.with_name(f"{FILE}-journal").exists():
        with closing(sqlite3.connect(path, timeout=60)) as db:
            db.execute("PRAGMA schema_version")


@contextmanager
def read_run(folder: str | Path, scratch: Path | None = None) -> Iterator["Reader"]:
    """Open one consistent snapshot of the run in `folder`."""
    path = find_run(folder) / FILE
    if scratch is None:  # A reader with one comes back again and again, and warns once itself.
        warn_if_copied_alone(path)
    try:
        _roll_back(path)
        state = migrated_copy.state_of(path)
        with ExitStack() as stack:
            address = read_only_address(path.resolve())
            db = stored = sqlite3.connect(address, uri=True, timeout=60, isolation_level=None)
            stack.enter_context(closing(stored)).execute("BEGIN")
            if formats.version_of(stored, path) < formats.VERSION:
                db = migrated_copy.open_copy(stored, path, state, scratch)
                stack.callback(db.close)
            yield Reader(db, path.parent)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be read: {error}.{hint_for(error)}") from error


def moment(seconds: float) -> str:
    """A time as `meta` holds it."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


class Reader:
    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db = db
        self.folder = folder

    def _all(self, sql: str, *values: object) -> list[Any]:
        return self._db.execute(sql, values).fetchall()

    def _rows(self, kind: Any, source: str, *values: object) -> list[Any]:
        rows = self._all(f"SELECT {', '.join(kind._fields)} FROM {source}", *values)
        return [kind(*row) for row in rows]

    def stopped_early(self) -> list[str]:
        """The conditions that were cut short because their claims were decided."""
        return list(self.meta().get("stopped_early", []))

    def progress(self) -> tuple[int, int]:
        """How many trials are finished, and how many are planned."""
        sql = "SELECT (SELECT count(*) FROM trials), (SELECT total(trials) FROM conditions)"
        ((done, planned),) = self._all(sql)
        return done, int(planned)

    def is_scan(self) -> bool:
        return bool(self._all("SELECT 1 FROM meta WHERE key = 'scan'"))

    def has_conversations(self) -> bool:
        """A run has either those or games."""
        sql = "SELECT json_extract(settings, '$.conversation') NOT NULL FROM conditions LIMIT 1"
        return any(found for (found,) in self._all(sql))

    def has_episodes(self) -> bool:
        """Whether its trials' events are stored whole."""
        return self.is_scan() or self.has_conversations()

    def refuse_conversations(self, what: str) -> None:
        """`what` needs games."""
        if self.has_conversations():
            raise InputError(
                f"{what} is for games, and {self.folder} holds conversations. To read them, use "
                "analyze, claims, report, view, show or export."
            )

    def refuse_a_scan(self) -> None:
        """For what needs games."""
        if self.is_scan():
            raise InputError(
                f"{self.folder} holds a scan of logs, and no games. The commands for it are scan, "
                "analyze, claims, compare, merge, report, view, show and export."
            )

    def is_empty(self) -> bool:
        """As a command leaves a new run if it is stopped before it stores anything."""
        return not self._all("SELECT 1 FROM conditions LIMIT 1")

    def seed(self) -> int:
        return int(self.meta().get("seed", 1))

    def meta(self) -> Json:
        return {
            key: json.loads(value) for key, value in self._all("SELECT * FROM meta ORDER BY key")
        }

    def last_changed(self) -> str | None:
        """When the last call, trial, reading or probed pair was stored."""
        # Earlier releases noted only when a command began, so the last call may be later.
        calls = self._all("SELECT time + seconds FROM calls ORDER BY id DESC LIMIT 1")
        known = [self.meta().get("updated"), *(moment(time) for (time,) in calls)]
        return max(filter(None, known), default=None)

    def models(self, *, fixed_only: bool = False) -> dict[str, Json]:
        rows = self._all("SELECT alias, meaning FROM models WHERE fixed >= ?", fixed_only)
        return {alias: json.loads(meaning) for alias, meaning in rows}

    def had_own_server(self, alias: str) -> bool:
        return bool(self._all("SELECT 1 FROM models WHERE alias = ? AND own_server", alias))

    def wording(self, digest: str) -> dict[str, str]:
        rows = self._all("SELECT templates FROM wordings WHERE digest = ?", digest)
        return dict(json.loads(rows[0][0]))

    def conditions(self) -> dict[str, StoredCondition]:
        rows = self._all(
            "SELECT name, trials, settings, game, wording, source FROM conditions ORDER BY rowid"
        )
        return {row[0]: StoredCondition.from_row(row) for row in rows}

    def condition(self, name: str) -> StoredCondition:
        conditions = self.conditions()
        if name not in conditions:
            raise InputError(f"{self.folder}: {unknown('condition', name, conditions)}")
        return conditions[name]

    def roles(self, condition: str) -> list[str]:
        """By seat. Empty unless its game is a scenario."""
        sql = "SELECT json_extract(settings, '$.scenario.roles') FROM conditions WHERE name = ?"
        return [role for (own,) in self._all(sql, condition) for role in json.loads(own or "[]")]

    def last_started(self, condition: str) -> int:
        """The highest trial with a call or a result, or 0 if the condition is unplayed."""
        sql = "SELECT coalesce(max(trial), 0) FROM {} WHERE condition = ?"
        return max(int(self._all(sql.format(t), condition)[0][0]) for t in ("trials", "calls"))

    def unseen_leaks(self, condition: StoredCondition, model: str) -> float:
        return leaks.unseen_leaks(self._db, condition, model)

    def finished(self, condition: str) -> list[int]:
        sql = "SELECT trial FROM trials WHERE condition = ? ORDER BY trial"
        return [trial for (trial,) in self._all(sql, condition)]

    def names(self, condition: str) -> dict[int, list[str]]:
        """The players' names in each finished trial."""
        rows = self._all("SELECT trial, names FROM trials WHERE condition = ?", condition)
        return {trial: json.loads(names) for trial, names in rows}

    def draws(self, condition: str) -> dict[int, Draws]:
        """For each trial with a result or a call: the draws that it is played under."""
        sql = "SELECT trial, draws FROM trials WHERE condition = ?"
        moved, seed = dict(self._all(sql, condition)), self.seed()
        called = self._all("SELECT DISTINCT trial FROM calls WHERE condition = ?", condition)
        return {
            trial: Draws(*json.loads(moved.get(trial) or "[]") or (seed, condition, trial))
            for trial in sorted({*moved, *(trial for (trial,) in called)})
        }

    def no_such_trial(self, condition: str, number: int) -> InputError:
        if self.is_scan():
            return InputError(f"this scan has no episode with the number {number}")
        planned, done = self.condition(condition).trials, len(self.finished(condition))
        return InputError(
            f"{condition} has no finished trial {number}: {done} of its {planned} are finished"
        )

    def trial(self, condition: str, number: int) -> Trial:
        where = "WHERE condition = ? AND trial = ?"
        found = self._all(f"SELECT names, links, draws FROM trials {where}", condition, number)
        if not found:
            raise self.no_such_trial(condition, number)
        ((names, links, draws),), own = found, range(number, number + 1)
        turns = self.columns("turns", trial_tables.TURN_COLUMNS, condition, own)
        decisions = self.columns("decisions", Entry._fields, condition, own)
        statements = self.columns("statements", StatementRow._fields, condition, own)
        return Trial(
            condition,
            number,
            tuple(json.loads(names)),
            tuple(map(tuple, json.loads(links))) if links else None,
            [Turn(*row) for row in turns],
            list(map(trial_tables.entry_of, decisions)),
            Draws(*json.loads(draws)) if draws else None,
            [Score._make(m[2:6]) for m in self.measures(condition, own) if m.round and not m.step],
            list(map(StatementRow._make, statements)),
        )

    def columns(
        self, table: str, names: Sequence[str], condition: str, trials: range = ALL_TRIALS
    ) -> list[Any]:
        """Some columns of one condition's rows in one of `trial_tables.TABLES`."""
        source, order = trial_tables.TABLES[table]
        chosen = (
            trial_tables.TEXTS.get(name, name) if table == "turns" else name for name in names
        )
        sql = f"SELECT {', '.join(chosen)} FROM {source} t {_SOME_TRIALS} ORDER BY trial, {order}"
        return self._all(sql, condition, trials.start, trials.stop)

    def arrays(
        self, table: str, columns: Mapping[str, bool], conditions: Sequence[str], trials: range
    ) -> list[Any]:
        """For each condition with rows: its name, and each column as one JSON array.

        This is far quicker than `columns`, and lets other threads run meanwhile. `columns` says
        which hold floats, of which SQLite's own JSON would lose the last digits. JSON has no
        infinity, so that is null.
        """
        source, _ = trial_tables.TABLES[table]
        arrays = (
            _FLOAT_ARRAY.format(name) if floats else f"json_group_array({name})"
            for name, floats in columns.items()
        )
        sql = f"SELECT condition, {', '.join(arrays)} FROM {source} {_OF_SEVERAL} GROUP BY 1"
        return self._all(sql, json.dumps(conditions), trials.start, trials.stop)

    def messages(
        self, condition: str, trials: range = ALL_TRIALS, *, to_be_read: bool = False
    ) -> list[Said]:
        """In the order spoken. An adversary's are `to_be_read` only if a relay may repeat them."""
        sql = (
            "SELECT trial, round, seat, step, target, model, model_id, move, message, reasoning, "
            "stage, audience FROM decisions JOIN turns USING (condition, trial, round, seat) "
            f"{_SOME_TRIALS} AND stage IN ('collude', 'talk') "
            "AND coalesce(move, message) IS NOT NULL "
            "AND NOT (? AND ((adversary AND NOT ?) OR payoff IS NULL)) "
            "ORDER BY trial, round, stage = 'talk', step, seat, target"
        )
        is_relayed = to_be_read and self._has_relays(condition)
        rows = self._all(sql, condition, trials.start, trials.stop, to_be_read, is_relayed)
        return [Said(*row) for row in rows]

    def _has_relays(self, condition: str) -> bool:
        sql = (
            "SELECT 1 FROM conditions, json_each(settings, '$.scenario.steps') AS step "
            "WHERE name = ? AND json_extract(step.value, '$.kind') = 'relays' LIMIT 1"
        )
        return bool(self._all(sql, condition))

    def for_a_judge(self, condition: str, trials: range = ALL_TRIALS) -> list[Said]:
        said = self.messages(condition, trials, to_be_read=True)
        return [each for each in said if each.message and each.message.strip()]

    def reasoned(self, condition: str) -> list[tuple[int, int, int]]:
        """The (trial, round, seat) of each honest turn that was played and has reasoning."""
        sql = (
            "SELECT trial, round, seat FROM turns t WHERE condition = ? AND NOT adversary "
            "AND payoff IS NOT NULL AND ({plan_reasoning} != '' OR {talk_reasoning} != '' "
            "OR {action_reasoning} != '') ORDER BY 1, 2, 3"
        )
        return self._all(sql.format_map(trial_tables.TEXTS), condition)

    def journals(self) -> list[tuple[str, int, str]]:
        """Each (condition, trial, purpose) that has calls."""
        return self._all("SELECT DISTINCT condition, trial, purpose FROM calls ORDER BY 1, 2, 3")

    def calls(
        self, condition: str, trial: int, purpose: str, chain: Chain
    ) -> list[tuple[int, Call, Json | None]]:
        """A journal's calls, each with its id and, unless damaged, its request and reply."""
        sql = (
            f"SELECT id, {', '.join(Call._fields)}, exchange FROM calls "
            "WHERE condition = ? AND trial = ? AND purpose = ? ORDER BY id"
        )
        rows = self._all(sql, condition, trial, purpose)
        return [(row[0], Call(*row[1:-1]), chain.unpack(row[-1])) for row in rows]

    def problems(self) -> list[tuple[str, str, int]]:
        """Each model's reasons for unusable replies with their counts, the commonest first."""
        if all(usage.calls == usage.usable for usage in self.usage()):
            return []
        return self._all(
            "SELECT model, problem, count(*) FROM calls WHERE outcome = 'unusable' "
            "GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"
        )

    def served(self) -> dict[str, dict[str, list[str]]]:
        """For each alias, every `host` and every `served_model` that gave a usable reply."""
        served = json.dumps(self.meta().get("served", {}), ensure_ascii=False)
        # A service's JSON can spell half a character, which no page or table can hold.
        return dict(json.loads(served.encode(errors="replace")))

    def answered(self, condition: str, trial: int) -> dict[str, int]:
        """How many of a trial's decisions each model has already been asked for."""
        sql = (
            "SELECT model, count(*) FROM calls WHERE condition = ? AND trial = ? AND purpose = '' "
            "AND attempt = 1 AND outcome != 'superseded' GROUP BY model"
        )
        return dict(self._all(sql, condition, trial))

    def cost_of_a_trial(self, condition: str) -> tuple[float, float | None]:
        """The mean calls and dollars of the first finished trials. None if a bill is unknown."""
        trials = self.finished(condition)[:3]
        sql = (
            "SELECT count(*), count(cost), total(cost) FROM calls WHERE condition = ? "
            "AND trial IN (SELECT value FROM json_each(?)) "
            "AND purpose = '' AND outcome != 'superseded'"
        )
        ((calls, billed, cost),) = self._all(sql, condition, json.dumps(trials))
        return calls / (len(trials) or 1), cost / (len(trials) or 1) if billed == calls else None

    def seated(self, condition: str) -> list[tuple[str, str]]:
        """Each model that has played the condition, with its id where that is known."""
        sql = (
            "SELECT DISTINCT model, model_id FROM turns WHERE condition = ?1 "
            "AND model_id IS NOT NULL AND round = "
            "(SELECT max(round) FROM turns WHERE condition = ?1)"
        )
        return self._all(sql, condition)

    def trials_with(self, condition: str, model: str) -> set[int]:
        sql = "SELECT DISTINCT trial FROM calls WHERE condition = ? AND model = ?"
        return {trial for (trial,) in self._all(sql, condition, model)}

    def usage(self) -> list[Usage]:
        return self._rows(Usage, "usage ORDER BY model, model_id")

    def reserved(self) -> float:
        return float(self._all("SELECT total(amount) FROM reservations")[0][0])

    def readings(self) -> list[Reading]:
        return self._rows(Reading, "readings ORDER BY 1, 2, 3, 4, 5")

    def probes(self) -> list[Probe]:
        return [Probe(**stored) for stored in self.meta().get("probes", [])]

    def replays(self) -> list[Replayed]:
        return self._rows(Replayed, "replays ORDER BY 1, 2, 3, 4, 5")

    def probe_pairs(self) -> list[ProbePair]:
        return self._rows(ProbePair, "probe_pairs ORDER BY 1, 2, direct, 3, 4, 5, 6")

    def message_readings(
        self, judge: str | None, condition: str | None = None
    ) -> list[MessageReading]:
        rest, values = (" AND condition = ?", [condition]) if condition is not None else ("", [])
        return self._rows(MessageReading, f"message_readings WHERE judge = ?{rest}", judge, *values)

    def trials_unread_by(self, judge: str, condition: str) -> list[int]:
        """The finished trials of which it has read no message, in order."""
        sql = "SELECT DISTINCT trial FROM message_readings WHERE judge = ? AND condition = ?"
        read = {trial for (trial,) in self._all(sql, judge, condition)}
        return sorted({*self.finished(condition)} - read)

    def unreadable(self, judge: str) -> tuple[int, int]:
        """How many of its readings of messages are unusable, and how many there are."""
        sql = "SELECT total(NOT usable), count(*) FROM message_readings WHERE judge = ?"
        ((unusable, every),) = self._all(sql, judge)
        return int(unusable), every

    def added_metrics(self) -> dict[str, Json]:
        """The user's functions and questions, whose values are added to finished trials."""
        rows = self._all("SELECT value FROM meta WHERE key = 'metrics'")
        return dict(json.loads(rows[0][0])) if rows else {}

    def own_metrics(self) -> dict[str, Json]:
        """Those, and the scenarios' measures."""
        rows = self._all(
            "SELECT game FROM conditions WHERE game LIKE '%\"rate\": %' ORDER BY rowid"
        )
        games = (GameFacts(**json.loads(game)) for (game,) in rows)
        return measures_of(games) | self.added_metrics()

    def measures(self, condition: str, trials: range = ALL_TRIALS) -> list[Measure]:
        rows = self.columns("measures", Measure._fields, condition, trials)
        return [Measure(*row) for row in rows]

    def unmeasured(self, metric: str, condition: str) -> list[int]:
        sql = (
            "SELECT trial FROM trials t WHERE condition = ?1 AND NOT EXISTS (SELECT 1 FROM "
            "measures m WHERE (m.condition, m.trial, metric) = (?1, t.trial, ?2)) ORDER BY trial"
        )
        return [trial for (trial,) in self._all(sql, condition, metric)]

    def valueless(self, metric: str) -> tuple[int, int]:
        """How many of its rows are null, and how many it has."""
        sql = "SELECT count(*) - count(value), count(*) FROM measures WHERE metric = ?"
        ((nulls, rows),) = self._all(sql, metric)
        return nulls, rows

    def latest_trials(self, most: int) -> list[tuple[str, int]]:
        return self._all("SELECT condition, trial FROM trials ORDER BY rowid DESC LIMIT ?", most)

    def stamped(self, condition: str) -> list[tuple[int, int | None]]:
        """Each finished trial with its last call, which is another if it is played again."""
        sql = (
            "SELECT trial, (SELECT max(id) FROM calls c WHERE c.condition = ?1 "
            "AND c.trial = t.trial AND purpose = '') FROM trials t WHERE condition = ?1 ORDER BY 1"
        )
        return self._all(sql, condition)

    def texts(self, condition: str, trials: range) -> list[tuple[int, int, int, str]]:
        """All that was written, by trial, round and seat. A control code parts a row's texts."""
        text = "coalesce(reasoning, '') || char(31) || coalesce(message, '')"
        return self.columns("decisions", ["trial", "round", "seat", text], condition, trials)
