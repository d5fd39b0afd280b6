"""How the record of play is stored, and the tables that are read out of it."""

from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from cheaptalk.play.records import Turn
from cheaptalk.play.scores import FALSE, LEAK
from cheaptalk.play.state import Audience, Entry

TURN_COLUMNS = [field.name for field in fields(Turn)]
OF_A_TRIAL = (
    *("trials", "decisions", "turns"),
    *("measures", "readings", "message_readings", "probe_pairs"),
)
"""The tables whose rows belong to one finished trial."""


_TOLD = (
    "(SELECT move FROM decisions s WHERE (s.condition, s.trial, s.stage, s.round, s.seat) "
    "= (d.condition, d.trial, 'talk', d.round, d.target) AND s.target IN (0, d.seat) "
    "AND s.move IS NOT NULL ORDER BY s.step DESC LIMIT 1)"
)
"""The last move that the target of a decision `d` had announced to its seat."""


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
    "reports": (
        _at("echo", f"target AS other_seat, move AS reported, {_TOLD} AS told"),
        "round, seat, other_seat",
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
    "misreported": "EXISTS (SELECT 1 FROM decisions d WHERE (d.condition, d.trial, d.stage, "
    f"d.round, d.seat) = (t.condition, t.trial, 'echo', t.round, t.seat) AND d.move != {_TOLD})",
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
