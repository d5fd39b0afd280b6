"""Efficiency counts penalties and rewards, and its range covers them."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace

import pytest

from cheaptalk import Defence, InputError, analyze
from cheaptalk.report.charts.plotter import domain
from cheaptalk.store.migrations import to_4
from cheaptalk.store.reader import read_run
from tests.conftest import play, row, scripts
from tests.test_ranges import ends, passed, tallies

pytestmark = pytest.mark.usefixtures("no_report")
STEEL = {
    "story": "Bid.",
    "cooperate": "HOLD",
    "defect": "OUTBID",
    "payoffs": {"HOLD": [0, 2, 6], "OUTBID": [1, 4, 8]},
}
"""The table's total runs from 3 to 18."""


@dataclass(frozen=True)
class Levy(Defence):
    amount: float = 10

    def rules(self, game):
        return f"Everyone pays {self.amount}."

    def penalty(self, game, announced, move):
        return self.amount


def study(amount=10, **keys):
    table = {"games": {"steel": STEEL}, "game": "steel", "players": scripts(*["cooperator"] * 3)}
    return table | {"defence": Levy(amount), "trials": 2, "rounds": 1} | keys


@pytest.mark.parametrize(("amount", "value", "span"), [(10, -1, (-2, 1)), (-5, 2, (0, 2))])
def test_a_penalty_lowers_it_and_a_reward_raises_it(amount, value, span):
    run = play(study(amount))
    found = row(analyze(run), "efficiency")
    assert found["value"] == value
    assert span[0] <= found["low"] < found["high"] <= span[1]
    assert ends(tallies(run), "efficiency") == span


@pytest.mark.parametrize("amount", [10, -5])
def test_the_range_holds_beside_an_adversary(amount):
    assert passed(tallies(play(study(amount, adversaries=1)))).is_empty()


@pytest.mark.slow
def test_a_claim_may_be_below_0_only_under_penalties():
    claims = [{"name": "falls", "metric": "efficiency", "below": -0.5}]
    run = play(study(claims=claims, trials=8))
    assert analyze(run).claims["verdict"].to_list() == ["holds"]
    with pytest.raises(InputError, match="runs from 0 to 1"):
        play(study(claims=claims, defence="none"))


def test_a_chart_has_room_for_it():
    @dataclass
    class Mark:
        value: float

    assert domain("efficiency", [Mark(-1), Mark(0.5)]) == (-1, 1)


@pytest.mark.parametrize(("holds_payoffs", "value"), [(True, -1), (False, None)])
def test_an_earlier_run_is_corrected_if_it_holds_the_payoffs(holds_payoffs, value):
    run = play(study())
    with read_run(run) as store:
        (condition,) = store.conditions().values()
    if not holds_payoffs:
        condition = replace(condition, game=replace(condition.game, payoffs={}))
    with closing(sqlite3.connect(run / "run.db")) as db:
        db.execute("UPDATE turns SET efficiency = 1")
        to_4._count_penalties(db, condition)
        assert set(db.execute("SELECT efficiency FROM turns")) == {(value,)}
