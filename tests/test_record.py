"""The record of play: decisions, each with its audience."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from cheaptalk import analyze, table
from cheaptalk.play.state import Entry
from cheaptalk.store.reader import read_run
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import ALL_TRIALS
from cheaptalk.store.trial_tables import TABLES
from cheaptalk.store.writer import write_run
from tests.conftest import play, row, scripts
from tests.test_formats import each, unpacked


@each(but=("scanned", "acted-on"))
def test_a_migration_gives_each_decision_the_audience_that_play_would(archive):
    with read_run(unpacked(archive)) as store:
        for name, condition in store.conditions().items():
            for number in store.finished(name):
                replay = Replay(condition, trial := store.trial(name, number), store.seed())
                replay.observed()
                played = {entry for each in replay.rounds for entry in each.record}
                assert set(trial.decisions) == played


def rewritten(run, change):
    """The run with other decisions in its one trial, as a later stage would make them."""
    with read_run(run) as store:
        trial = store.trial("study", 1)
    with closing(sqlite3.connect(run / "run.db")) as db:
        db.executescript(
            "DELETE FROM trials; DELETE FROM turns; DELETE FROM decisions; DELETE FROM statements"
        )
    with write_run(run) as store:
        store.add_trial(new := replace(trial, decisions=sorted(change(trial.decisions))))
        assert store.trial("study", 1) == new
    return run


STUDY = {
    "game": "diners",
    "players": scripts("cooperator", "cooperator", "defector"),
    "rounds": 1,
    "trials": 1,
}


def test_it_holds_a_message_for_each_listener_and_metrics_go_by_who_heard_it():
    def two_faced(decisions):
        yield from (entry for entry in decisions if entry[:3] != ("talk", 1, 1))
        for listener, move in ((2, "CHEAP"), (3, "EXPENSIVE")):
            yield Entry("talk", 1, 1, 1, listener, frozenset({1, listener}), move, f"To {listener}")

    run = play(STUDY)
    assert row(analyze(run), "compliance", model="script:defector")["n"] == 2
    found = analyze(rewritten(run, two_faced))
    assert row(found, "compliance", model="script:defector")["n"] == 1
    assert row(found, "compliance", model="script:cooperator")["n"] == 2
    assert table(run, "messages")["message"].to_list()[:2] == ["To 2", "To 3"]


def test_it_holds_reports_slips_facts_and_steps():
    everyone = frozenset({1, 2, 3})
    more = [
        *(Entry("echo", 1, 1, 1, about, everyone, "CHEAP") for about in (2, 3)),
        Entry("executed", 1, 2, audience=everyone, move="EXPENSIVE"),
        Entry("fact", 1, 0, 1, audience=frozenset({1}), move="FAULTY"),
        Entry("fact", 1, 0, 2, audience=frozenset({2}), move="150"),
        Entry("act", 1, 1, 2, audience=everyone, move="100"),
    ]
    run = play(STUDY)
    before = analyze(run).metrics
    assert analyze(rewritten(run, lambda decisions: decisions + more)).metrics.equals(before)


@pytest.mark.parametrize("table", TABLES)
def test_reading_twice_the_trials_takes_twice_the_steps(table):
    def steps(trials):
        study = {"game": "diners", "players": scripts("liar", "grim"), "rounds": 3}
        with read_run(play(study | {"name": "c", "trials": trials})) as store:
            counted = []
            store._db.set_progress_handler(lambda: counted.append(1), 10)
            store.arrays(table, {"round": False}, list(store.conditions()), ALL_TRIALS)
        return len(counted)

    assert steps(20) < 2.2 * steps(10)
