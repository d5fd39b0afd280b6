"""Scoring a condition's leaks again from its record, since each depends on all of its trials."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.scores import LEAK
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.trial_tables import entry_of
from cheaptalk.worlds.scenario.leaks import Clue, clues_in, leaking
from cheaptalk.worlds.scenario.steps import DRAW

Place = tuple[int, int, int]
"""A turn's trial, round and seat."""


def _clues(db: sqlite3.Connection, name: str, plot: Plot) -> Iterator[tuple[Place, Clue]]:
    rows = db.execute(
        "SELECT trial, stage, round, seat, step, target, audience, move, message, NULL "
        "FROM decisions WHERE condition = ? AND stage IN (?, 'talk') ORDER BY trial, round",
        (name, DRAW),
    )
    for (trial, round), own in groupby(rows, lambda row: (row[0], row[2])):
        for clue in clues_in(plot, [entry_of(row[1:]) for row in own]):
            yield (trial, round, clue.seat), clue


def _scores(db: sqlite3.Connection, name: str, plot: Plot) -> dict[Place, float]:
    """A player whose own reply was unusable is not cleared by what it had said until then."""
    sql = "SELECT trial, round, seat, model, status FROM turns WHERE condition = ?"
    models, unusable = {}, set()
    for trial, round, seat, model, status in db.execute(sql, [name]):
        models[trial, round, seat] = model
        if status == "unusable":
            unusable.add((trial, round, seat))
    by_player: defaultdict[str, list[tuple[Place, Clue]]] = defaultdict(list)
    for place, clue in _clues(db, name, plot):
        by_player[models[place]].append((place, clue))
    scores: dict[Place, float] = {}
    for own in by_player.values():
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
    now = _scores(db, name, plot)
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
