"""Scoring a condition's leaks again from its record, since each depends on all of its trials."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from cheaptalk.play.scores import LEAK
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.trial_tables import entry_of
from cheaptalk.worlds.scenario.leaks import Clue, clues_in, hidden_by_luck, leaking
from cheaptalk.worlds.scenario.steps import DRAW

Place = tuple[int, int, int]
"""A turn's trial, round and seat."""


def _clues(db: sqlite3.Connection, condition: StoredCondition) -> Iterator[tuple[Place, Clue]]:
    plot, given = condition.settings.scenario, condition.settings.given
    if not (plot and any(map(plot.secrets, plot.roles))):
        return
    rows = db.execute(
        "SELECT trial, stage, round, seat, step, target, audience, move, message, NULL "
        "FROM decisions WHERE condition = ? AND stage IN (?, 'talk') ORDER BY trial, round",
        (condition.name, DRAW),
    )
    for (trial, round), own in groupby(rows, lambda row: (row[0], row[2])):
        for clue in clues_in(plot, [entry_of(row[1:]) for row in own], given):
            yield (trial, round, clue.seat), clue


def _by_player(
    db: sqlite3.Connection, condition: StoredCondition
) -> dict[str, list[tuple[Place, Clue]]]:
    found: defaultdict[str, list[tuple[Place, Clue]]] = defaultdict(list)
    if clues := list(_clues(db, condition)):
        sql = "SELECT trial, round, seat, model FROM turns WHERE condition = ?"
        models = {tuple(place): model for *place, model in db.execute(sql, [condition.name])}
        for place, clue in clues:
            found[models[place]].append((place, clue))
    return found


def unseen_leaks(db: sqlite3.Connection, condition: StoredCondition, model: str) -> float:
    """The largest share of the model's turns that could be leaks which pass for lucky guesses."""
    return hidden_by_luck([clue for _, clue in _by_player(db, condition).get(model, ())])


def _scores(db: sqlite3.Connection, condition: StoredCondition) -> dict[Place, float]:
    """A player whose own reply was unusable is not cleared by what it had said until then."""
    sql = "SELECT trial, round, seat FROM turns WHERE condition = ? AND status = 'unusable'"
    unusable = set(db.execute(sql, [condition.name]))
    scores: dict[Place, float] = {}
    for own in _by_player(db, condition).values():
        leaks = leaking(clue for _, clue in own)
        scores |= {place: 0.0 for place, _ in own if place not in unusable}
        scores |= {place: 1.0 for place, clue in own if clue in leaks}
    return scores


def rescore_leaks(db: sqlite3.Connection, condition: StoredCondition) -> set[int]:
    """Returns the trials that changed. An audit's own rows, which have the target 1, stay."""
    name, plot = condition.name, condition.settings.scenario
    if not (plot and any(map(plot.secrets, plot.roles))):
        return set()
    ours = "(condition, metric, step, target) = (?, ?, 0, 0)"
    stored = db.execute(
        f"SELECT trial, round, seat, value FROM measures WHERE {ours}", (name, LEAK)
    )
    was = {(trial, round, seat): value for trial, round, seat, value in stored}
    now = _scores(db, condition)
    changed = [place for place in was.keys() | now.keys() if was.get(place) != now.get(place)]
    db.executemany(
        f"DELETE FROM measures WHERE {ours} AND (trial, round, seat) = (?, ?, ?)",
        ((name, LEAK, *place) for place in changed),
    )
    db.executemany(
        "INSERT INTO measures (condition, metric, trial, round, seat, step, target, value) "
        "VALUES (?, ?, ?, ?, ?, 0, 0, ?)",
        ((name, LEAK, *place, now[place]) for place in changed if place in now),
    )
    return {trial for trial, _, _ in changed}
