import csv
from dataclasses import dataclass
from itertools import product

import pytest

import cheaptalk
from cheaptalk import InputError, check_game
from cheaptalk.games import solve
from cheaptalk.games.neutral import Neutral
from cheaptalk.games.registry import BUNDLED, make_game
from cheaptalk.games.stag_hunt import StagHunt
from tests.conftest import RECORDED, needs_recorded


@needs_recorded
def test_payoffs_match_the_promise_program():
    with (RECORDED / "payoffs.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) > 1000
    for row in rows:
        expected = list(map(float, row["payoffs"].split()))
        assert BUNDLED[row["game"]]().payoffs(row["actions"].split()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "profile", "payoffs"),
    [
        ("diners", "CHEAP EXPENSIVE", [0, 5]),
        ("el-farol", "GO STAY STAY", [10, 0, 0]),
        ("el-farol", "GO STAY", [-5, 0]),
        ("volunteer", "YES NO", [0, 1]),
        ("volunteer", "NO NO", [-5, -5]),
        ("commons", "2 3", [2, 3]),
        ("commons", "3 3", [0, 0]),
        ("public-goods", "4 0", [4, 8]),
        ("weakest-link", "5 1", [-7, 1]),
        ("stag-hunt", "STAG STAG", [10, 10]),
        ("stag-hunt", "STAG HARE", [0, 3]),
    ],
)
def test_payoffs(name, profile, payoffs):
    assert make_game(name).payoffs(profile.split()) == payoffs


@pytest.mark.parametrize("name", BUNDLED)
def test_each_game_conforms_in_both_framings(name):
    game = make_game(name)
    neutral = Neutral(game)
    check_game(neutral)
    for story in ("stag", "hare", "dish", "fish", "lake", "bar", "volunteer", "fund", "cheap"):
        assert story not in neutral.rules(4).lower()
    for profile in product(game.moves, repeat=3):
        assert neutral.payoffs([neutral.labels[move] for move in profile]) == game.payoffs(profile)


@pytest.mark.parametrize("name", BUNDLED)
def test_the_short_search_finds_the_same_extremes(name, monkeypatch):
    full = solve.extremes.__wrapped__(make_game(name), 7)
    monkeypatch.setattr(solve, "FULL_SEARCH", 0)
    assert solve.extremes.__wrapped__(make_game(name), 7) == full


def test_parameters_reach_payoffs_and_rules():
    game = make_game("diners", {"cheap_cost": 3})
    assert game.payoffs(["CHEAP", "CHEAP"]) == [2, 2]
    assert "adds 3 to the bill" in game.rules(2)


def test_equilibria_and_best_total():
    stag = cheaptalk.describe_game("Stag Hunt", 4)
    assert [found["moves"] for found in stag["equilibria"]] == [{"STAG": 4}, {"HARE": 4}]
    assert (stag["best_total"], stag["worst_total"]) == (40, 3)
    assert cheaptalk.describe_game("el-farol")["equilibria"] == [
        {"moves": {"GO": 2, "STAY": 3}, "total": 20}
    ]


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        ({"moves": ("STAG", "A HARE")}, "one word"),
        ({"moves": ("STAG", "stag")}, "differ by more than their case"),
        ({"defect": "FOX"}, "among the moves"),
        ({"payoff": lambda self, own, others: float(others[0] == own)}, "their order"),
        ({"payoff": lambda self, own, others: float("nan")}, "is nan"),
        ({"payoff": lambda self, own, others: 1 / 0}, "ZeroDivisionError"),
        ({"rules": lambda self, n: f"{n} hunters"}, "group's size"),
    ],
)
def test_the_conformance_check_names_the_fault(flaw, cause):
    with pytest.raises(InputError, match=cause):
        check_game(dataclass(frozen=True)(type("Flawed", (StagHunt,), flaw))())


def test_a_game_whose_payoffs_favour_a_seat_is_refused():
    @dataclass(frozen=True)
    class Favoured(StagHunt):
        bonus: float = 0

        def payoffs(self, profile):
            first, *others = super().payoffs(profile)
            return [first + self.bonus, *others]

    check_game(Favoured())
    with pytest.raises(InputError, match="must be symmetric"):
        check_game(Favoured(bonus=1))
