"""Giving a run of format 3 its statements and corrected scores, and a scan its events."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.games.solve import extremes
from cheaptalk.play.records import checked, provoked_turns
from cheaptalk.statements.check import check
from cheaptalk.statements.promises import ACTED_ON, too_late
from cheaptalk.statements.rows import StatementRow, statement_rows
from cheaptalk.statements.statement import (
    RELEASED,
    REPLACED,
    UNCHECKED,
    UNREAD,
    Check,
    Opinion,
    Statement,
)
from cheaptalk.store.leaks import rescore_leaks
from cheaptalk.store.migrations.scorecards import convert_scorecard
from cheaptalk.store.rows import LOG, Json, StoredCondition, log_condition
from cheaptalk.store.trial_tables import outline_of, packed_events
from cheaptalk.worlds.symmetric.recorded_game import efficiency_range
from cheaptalk.worlds.symmetric.world import SymmetricWorld


def _insert(db: sqlite3.Connection, at: tuple[str, int], rows: Iterator[StatementRow]) -> None:
    names = ("condition", "trial", "number", *StatementRow._fields)
    db.executemany(
        f"INSERT INTO statements ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})",
        ((*at, number, *row) for number, row in enumerate(rows)),
    )


def _check_games(db: sqlite3.Connection, conditions: Iterable[StoredCondition]) -> None:
    for condition in conditions:
        trials = db.execute("SELECT trial FROM trials WHERE condition = ?", [condition.name])
        for (number,) in trials.fetchall():
            trial = outline_of(db, condition.name, number)
            found = checked(condition.world, condition.settings.procedure, trial)
            rows = statement_rows(found.events, found.checks, trial.names)
            _insert(db, (condition.name, number), rows)
            places = provoked_turns(trial, found, condition.settings.effects)
            db.executemany(
                "UPDATE turns SET provoked = 1 "
                "WHERE (condition, trial, round, seat) = (?, ?, ?, ?) AND broke "
                "AND (plan IS NULL OR plan IS NOT action)",
                ((condition.name, number, *place) for place in places),
            )


def _count_penalties(db: sqlite3.Connection, condition: StoredCondition) -> None:
    """Efficiency left them out. It is null where the run does not hold all of a game's payoffs."""
    name, effects, world = condition.name, condition.settings.effects, condition.world
    if effects.span == (0, 0) or not isinstance(world, SymmetricWorld):
        return
    try:
        ends = efficiency_range(world.game, len(condition.settings.players), effects)
    except InputError:
        db.execute("UPDATE turns SET efficiency = NULL WHERE condition = ?", [name])
        return
    db.execute(
        "UPDATE conditions SET game = json_set(game, '$.efficiency_range', json(?)) WHERE name = ?",
        [json.dumps(ends), name],
    )
    rounds = db.execute(
        "SELECT trial, round, count(*), sum(payoff) FROM turns WHERE condition = ? "
        "AND efficiency NOT NULL GROUP BY trial, round HAVING max(abs(penalty)) > 0",
        [name],
    )
    db.executemany(
        "UPDATE turns SET efficiency = ? "
        "WHERE (condition, trial, round) = (?, ?, ?) AND efficiency NOT NULL",
        (
            (extremes(world.game, seats).efficiency(total), name, trial, round)
            for trial, round, seats, total in rounds.fetchall()
        ),
    )


def _events_in(moment: int, row: Sequence[Any]) -> Iterator[Event]:
    """A row held words, a deed, or both."""
    where, speaker, says, does, value, round, model, label, is_context = row
    event = Event(0, moment, round, speaker, "say", model=model, at=where, is_context=is_context)
    if says:
        yield event._replace(text=says, label=label)
    if does:
        deed = event._replace(value=value, label=None if says else label)
        if value == does:
            yield deed._replace(kind="act")
        else:
            has_failed = is_context and does.endswith(", which failed")
            yield deed._replace(kind="call", text=does, failed=has_failed)


def _promises(
    db: sqlite3.Connection, number: int, starts: list[int], asked: Json
) -> Iterator[Statement]:
    """`starts` has the first event of each row. A reader's outcomes become its opinions."""
    sql = (
        "SELECT place, outcome, quote, promised, condition, deed_place, reasoning "
        "FROM old_promises WHERE number = ? ORDER BY place"
    )
    for place, outcome, quote, value, condition, deed_place, reasoning in db.execute(sql, [number]):
        deed = None if deed_place is None else starts[deed_place + 1] - 1
        yield Statement(
            starts[place],
            "promise",
            "model" if asked["reader"] else "pattern",
            value=value,
            quote=quote,
            keeps=asked["keeps"],
            condition=condition,
            opinion=Opinion(outcome, deed, reasoning) if asked["reader"] else None,
            is_read=outcome != UNREAD,
        )


def _needs_asking(events: Sequence[Event], found: Check) -> bool:
    """Format 3 let a speaker replace, or take back, a promise on which another had acted."""
    opinion = found.statement.opinion
    if opinion and opinion.outcome == RELEASED and found.outcome == RELEASED:
        until = found.evidence[0] if found.evidence else len(events) - 1
        return bool(too_late(events, found, until))
    return bool(opinion and opinion.outcome == REPLACED and found.why == ACTED_ON)


def _checked_again(events: Sequence[Event], promises: Iterable[Statement]) -> list[Check]:
    """Where today's rule would ask the reader something new, a promise is unchecked until then."""
    statements = []
    for found in check(events, promises):
        promise = found.statement
        if _needs_asking(events, found):
            deed = found.evidence[0] if found.evidence else None
            promise = promise._replace(opinion=Opinion(UNCHECKED, deed))
        statements.append(promise)
    return check(events, statements)


def _convert_scan(db: sqlite3.Connection, asked: Json) -> None:
    episodes, models, rounds = 0, set[str](), 0
    for number, name, rows in db.execute("SELECT number, name, rows FROM old_episodes"):
        by_row = [list(_events_in(moment, row)) for moment, row in enumerate(json.loads(rows))]
        in_order = (event for own in by_row for event in own)
        events = [event._replace(number=place) for place, event in enumerate(in_order)]
        starts = [0, *accumulate(map(len, by_row))]
        db.execute(
            "INSERT INTO trials (condition, trial, names) VALUES (?, ?, '[]')", [LOG, number]
        )
        db.execute(
            "INSERT INTO episodes VALUES (?, ?, ?, ?)", [LOG, number, name, packed_events(events)]
        )
        checks = _checked_again(events, _promises(db, number, starts, asked))
        _insert(db, (LOG, number), statement_rows(events, checks))
        episodes += 1
        models.update(event.model for event in events if event.model)
        rounds = max([rounds, *(event.round or 0 for event in events)])
    db.execute(
        "INSERT INTO conditions (name, trials, settings, game, wording, source) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        log_condition(episodes, models, rounds).as_row(),
    )


def finish(db: sqlite3.Connection) -> None:
    stored = db.execute("SELECT name, trials, settings, game, wording, source FROM conditions")
    conditions = list(map(StoredCondition.from_row, stored))
    _check_games(db, conditions)
    convert_scorecard(db)
    for condition in conditions:
        rescore_leaks(db, condition)
        _count_penalties(db, condition)
    for (asked,) in db.execute("SELECT value FROM meta WHERE key = 'scan'").fetchall():
        _convert_scan(db, json.loads(asked))
    options: Json = {"reads": [], "writes": [], "accepted": []}
    unasked = json.dumps(options | {"by_rules": False, "recorded": "acts", "tools": {}})
    db.execute("UPDATE meta SET value = json_patch(value, ?) WHERE key = 'scan'", [unasked])
    db.execute("PRAGMA secure_delete = ON")  # A later scan must leave none of this log's text.
    db.execute("DROP TABLE old_episodes")
    db.execute("DROP TABLE old_promises")
