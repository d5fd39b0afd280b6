"""How the record of play is stored, and the tables that are read out of it."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

import msgspec

from cheaptalk.events import Event
from cheaptalk.play.records import Trial, Turn
from cheaptalk.play.scores import FALSE, LEAK
from cheaptalk.play.state import Audience, Entry

TURN_COLUMNS = [field.name for field in fields(Turn)]
OF_A_TRIAL = (
    *("trials", "decisions", "episodes", "turns", "statements"),
    *("measures", "readings", "message_readings", "probe_pairs", "replays"),
)
"""The tables whose rows belong to one finished trial."""


def _at(stage: str, columns: str) -> str:
    """Going through `trials` lets the key lead straight to each trial's rows of the stage.

    Without the `+`, SQLite may go through the whole range of trials again for each trial.
    """
    return (
        f"(SELECT t.condition, t.trial, round, seat, {columns} FROM trials t "
        "CROSS JOIN decisions d "
        f"ON (d.condition, d.trial) = (+t.condition, +t.trial) WHERE stage = '{stage}')"
    )


TABLES = {
    "decisions": ("decisions", "stage, round, seat, step, target"),
    "turns": ("turns", "round, seat"),
    "measures": ("measures", "metric, round, seat, step, target"),
    "talk": (_at("talk", "step, target, audience, move"), "round, seat, step, target"),
    "statements": ("statements", "number"),
    "reports": (
        "(SELECT condition, trial, number, round, seat, source_seat AS other_seat, "
        "said AS reported, truth AS told, nullif(outcome, 'unchecked') = 'false' AS is_false "
        "FROM statements WHERE kind = 'hearsay')",
        "round, seat, other_seat, number",
    ),
    "trust": (
        _at("reflect", "target AS other_seat, move + 0 AS score, reasoning AS assessment"),
        "round, seat, other_seat",
    ),
}
"""Each with the SQL that gives its rows, and their order within a trial."""


def _text(column: str, stage: str) -> str:
    """Of the seat's last move at the stage or, with none, of its last decision there.

    Of messages to several listeners, it is the first that goes with `announced`.
    """
    of_several = "d.move IS t.announced" if column == "message" else f"d.{column} IS NOT NULL"
    return (
        f"(SELECT {column} FROM decisions d WHERE (d.condition, d.trial, d.stage, d.round, d.seat) "
        f"= (t.condition, t.trial, '{stage}', t.round, t.seat) "
        f"AND (d.target = 0 OR {of_several}) "
        "ORDER BY d.move IS NULL, d.step DESC, d.target LIMIT 1)"
    )


def _scored(metric: str) -> str:
    return (
        "(SELECT max(value) > 0 FROM measures m WHERE (m.condition, m.trial, metric, m.round, "
        f"m.seat, step) = (t.condition, t.trial, '{metric}', t.round, t.seat, 0))"
    )


TEXTS = {
    **{metric: _scored(metric) for metric in (FALSE, LEAK)},
    "message": _text("message", "talk"),
    "plan_reasoning": _text("reasoning", "plan"),
    "talk_reasoning": _text("reasoning", "talk"),
    "action_reasoning": _text("reasoning", "act"),
    "misreported": "EXISTS (SELECT 1 FROM statements s WHERE kind = 'hearsay' "
    "AND outcome = 'false' AND (s.condition, s.trial, s.round, s.seat) "
    "= (t.condition, t.trial, t.round, t.seat))",
    "executed": "iif(payoff IS NULL, NULL, coalesce(slip, action))",
}
"""The further columns of a row `t` of `turns`."""


@lru_cache(maxsize=1024)
def _listed(audience: Audience | None) -> str | None:
    return None if audience is None else ",".join(map(str, sorted(audience)))


@lru_cache(maxsize=1024)
def _audience(listed: str | None) -> Audience | None:
    return None if listed is None else frozenset(map(int, filter(None, listed.split(","))))


def row_of(entry: Entry) -> tuple[object, ...]:
    return *entry[:5], _listed(entry.audience), *entry[6:]


def entry_of(row: Sequence[Any]) -> Entry:
    return Entry._make((*row[:5], _audience(row[5]), *row[6:]))


def packed_events(events: Iterable[Event]) -> str:
    return msgspec.json.encode(list(events)).decode()


def unpacked_events(packed: str) -> list[Event]:
    events = map(Event._make, msgspec.json.decode(packed))
    return [e if e.audience is None else e._replace(audience=tuple(e.audience)) for e in events]


def outline_of(db: sqlite3.Connection, condition: str, number: int) -> Trial:
    """Only what a trial's events are made of, which is far quicker to read than all of it."""
    at, where = (condition, number), "WHERE condition = ? AND trial = ?"
    ((names, links),) = db.execute(f"SELECT names, links FROM trials {where}", at)
    turns = db.execute(f"SELECT round, seat, model, payoff FROM turns {where}", at)
    decisions = db.execute(
        "SELECT stage, round, seat, step, target, audience, move, message, NULL FROM decisions "
        f"{where} AND stage NOT IN ('plan', 'reflect')",
        at,
    )
    return Trial(
        condition,
        number,
        tuple(json.loads(names)),
        tuple(map(tuple, json.loads(links))) if links else None,
        [
            Turn(round, seat, model, None, False, False, "", payoff=payoff)
            for round, seat, model, payoff in turns
        ],
        list(map(entry_of, decisions)),
    )
