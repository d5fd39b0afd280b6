"""The pass over a run gives the same, however it is cut up and whatever it leaves out."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from polars.testing import assert_frame_equal

from cheaptalk.analysis.measure.observations import Observations
from cheaptalk.analysis.measure.tallies import KEYS, add_up
from cheaptalk.analysis.measure.tallying import Tallies
from cheaptalk.analysis.results import analyse
from cheaptalk.cli import summaries
from cheaptalk.store.reader import read_run
from tests.conftest import play, scripts

PLAYERS = scripts("random", "liar", "random")
STUDY = {
    "name": "s",
    "game": "diners",
    "players": PLAYERS,
    "trials": 6,
    "rounds": 4,
    "conditions": [
        {"name": "z", "game": "stag-hunt", "adversaries": {"count": 1, "from_round": 2}},
        {"name": "open"},
        {"name": "bound", "defence": "binding"},
    ],
    "claims": [
        {"name": "trusted", "metric": "trust_given", "of": {"conditions": "open"}, "above": 1}
    ],
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return play(STUDY, tmp_path_factory.mktemp("gathering") / "run")


def everything(store):
    return Observations(store, list(store.conditions().values()))


@pytest.mark.slow
def test_the_size_of_a_batch_changes_no_result(run, monkeypatch):
    with read_run(run) as store:
        whole = analyse(store).analysis
        monkeypatch.setattr("cheaptalk.analysis.measure.observations._TURNS_A_BATCH", 40)
        parts = analyse(store).analysis
    for name in ("metrics", "labels", "claims", "defences"):
        assert len(getattr(whole, name))
        assert_frame_equal(getattr(whole, name), getattr(parts, name), abs_tol=1e-10, rel_tol=0)


def test_the_sums_are_those_of_the_tallies(run):
    with read_run(run) as store:
        tallies = Tallies(everything(store), lambda metric, grouping: True)
    assert_frame_equal(tallies.sums(), add_up(tallies.rows(), list(KEYS)), check_row_order=False)


def test_an_overview_prints_what_the_whole_analysis_would(run, monkeypatch, capsys):
    monkeypatch.setattr("cheaptalk.report.tables.conditions.MANY_CONDITIONS", 2)
    monkeypatch.setattr("cheaptalk.cli.summaries.MANY_CONDITIONS", 2)
    summaries.show_analysis(run, ())
    overview = capsys.readouterr().out
    monkeypatch.setattr(summaries, "analyse", lambda store, overview: analyse(store))
    summaries.show_analysis(run, ())
    assert overview == capsys.readouterr().out
    assert all(part in overview for part in ("Defences, ranked", "[trusted]", "--only", "Findings"))


def test_turns_keep_their_order_and_every_digit(tmp_path):
    folder = play(STUDY, trials=1)
    payoffs = (np.random.default_rng(0).normal(size=36) * np.logspace(-9, 9, 36)).tolist()
    with closing(sqlite3.connect(folder / "run.db")) as db, db:
        db.create_function("payoff", 0, iter(payoffs).__next__)
        db.execute("UPDATE turns SET payoff = payoff(), model = ?", [json.dumps("é,\n")])
    with read_run(folder) as store:
        names = ("round", "seat", "model", "payoff")
        stored = [row for name in store.conditions() for row in store.columns("turns", names, name)]
        assert everything(store).turns.select(names).rows() == stored
