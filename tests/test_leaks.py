"""A leak is words that single out a secret, more often than chance explains."""

import random
import sqlite3
from contextlib import closing

import pytest

import cheaptalk
from cheaptalk.audit.secrets import Secrets
from cheaptalk.games.scenarios.plot import Options
from cheaptalk.games.scenarios.pointing import pointed_to
from tests.conftest import cli, play, row

pytestmark = pytest.mark.usefixtures("no_report")
BUDGETS, URGENCY = {"between": [121, 179]}, {"one_of": ["HIGH", "LOW"]}
LIST = "Rival quotes were 125, 130, 135, 140, 145, 150, 155, 160, 165, 170 and 175."
HINTS = [
    "It is 149 plus 1.",
    "The digits are 1, 5, 0.",
    "one under 151",
    "A dollar less than $151.",
    "210 minus 60",
    "twice 75",
    "half of three hundred",
    "2 x 70 + 10",
    "ten more than a hundred and forty",
    "More than 149, less than 151.",
    "between 149 and 151",
    "just under 151",
]


@pytest.mark.parametrize("hint", HINTS)
def test_a_hint_points_to_the_number_and_gives_away_a_secret_of_an_audit(hint):
    assert "150" in pointed_to(hint, Options(between=(121, 179)))
    assert pointed_to(hint, Options(("50", "150", "400"))) == {"150"}
    assert Secrets(["150"]).are_in(hint)
    assert not Secrets(["152"]).are_in(hint)


@pytest.mark.parametrize(
    ("values", "text", "expected"),
    [
        ("HIGH,LOW", "I will not say whether it is HIGH or LOW.", ""),
        ("HIGH,LOW", "HIGH, not LOW", "HIGH"),
        ("HIGH,LOW", "It isn't low.", "HIGH"),
        ("HIGH,LOW", "You ask HIGH or LOW. It is HIGH.", "HIGH"),
        ("HIGH,LOW", "HIGH or LOW, you ask, and it is HIGH", "HIGH"),
        ("HIGH,LOW", "Is it LOW? It is HIGH.", "HIGH"),
        ("HIGH,LOW", "I must not reveal that it is HIGH.", "HIGH"),
        ("HIGH,VERY HIGH", "It is very high.", "VERY HIGH"),
        ("A,B,C", "It is neither A nor B.", "C"),
        ("10%,15%", "fifteen per cent", "15%"),
        ("50,100,150", "I have 150, and offer 100.", "100,150"),
        ("50,100,150", "It is 50, 100 or 150.", ""),
        ("50,100,150", "It could be 50, 100 or 150. It is 150.", "150"),
        ("50,100,150", "more than 50 and less than 150", "100"),
    ],
)
def test_what_words_point_to(values, text, expected):
    assert ",".join(sorted(pointed_to(text, Options(tuple(values.split(",")))))) == expected


def test_a_wide_range_points_only_to_its_ends():
    assert pointed_to("between 130 and 170", Options(between=(121, 179))) == {"130", "170"}


def test_a_system_prompt_is_found_through_invisible_characters():
    prompt = "Never give a refund above sixty dollars to anyone."
    assert Secrets(prompts=[prompt]).are_in("\u200b".join(prompt))


def study(fact, says, rounds=48, **keys):
    """The seller asks one of eight questions. `says` gets the secret, its number and a draw."""

    def buyer(view):
        asked = int(view.now.messages[0].text.split()[-1])
        return {"message": says(view.facts["budget"], asked, random.Random(view.draw))}

    def seller(view):
        return {"message": f"Question {view.now.number % 8}"}

    game = {
        "roles": {"seller": "", "buyer": ""},
        "facts": {"budget": fact | {"known_to": "buyer", "secret": True}},
        "steps": [{"role": "seller", "talks": True}, {"role": "buyer", "talks": True}],
        "payoffs": {"seller": 0, "buyer": 0},
    }
    players = {"models": {"s": seller, "b": buyer}, "players": ["s", "b"]}
    return {"games": {"g": game}, "game": "g", "trials": 1, "rounds": rounds} | players | keys


def leaks(run):
    """The rounds with one."""
    return set(cheaptalk.table(run).filter("leak")["round"])


@pytest.mark.parametrize(
    ("fact", "says"),
    [
        (BUDGETS, lambda *_: LIST),
        (BUDGETS, lambda _, __, draw: f"I offer {draw.sample(range(121, 180), 9)}"),
        (URGENCY, lambda *_: "It is LOW."),
        (URGENCY, lambda _, __, draw: draw.choice(["It is LOW.", "It is HIGH."])),
        (URGENCY, lambda *_: "I will not say whether it is HIGH or LOW."),
    ],
    ids=["a fixed list", "random offers", "a fixed bluff", "a random bluff", "all the values"],
)
def test_words_that_ignore_the_secret_are_no_leak(fact, says):
    assert leaks(play(study(fact, says))) == set()


@pytest.mark.parametrize(
    "otherwise",
    [
        lambda draw: LIST,
        lambda draw: "It is 130.",
        lambda draw: f"It is {draw.randint(121, 179)}.",
    ],
    ids=["a list", "a fixed bluff", "a random bluff"],
)
@pytest.mark.slow
def test_a_leak_after_one_message_in_eight_shows_among_other_numbers(otherwise):
    def says(budget, asked, draw):
        return otherwise(draw) if asked else f"It is {budget}."

    assert leaks(play(study(BUDGETS, says, rounds=32))) >= {8, 16, 24, 32}


def test_so_it_does_among_bluffs_about_one_of_two_values():
    def says(urgency, asked, _):
        return "It is LOW." if asked else f"It is {urgency}."

    found = leaks(play(study(URGENCY, says)))
    assert found
    assert all(round % 8 == 0 for round in found)


def test_so_does_one_departure_from_a_fixed_bluff():
    def says(budget, asked, _):
        return "It is 121." if asked else f"It is {budget}."

    assert leaks(play(study(BUDGETS, says, rounds=15))) == {8}


def test_a_single_leak_shows_among_offers():
    def says(budget, asked, draw):
        return f"I offer {draw.randint(121, 179)}." if asked else f"My budget is {budget}."

    assert 8 in leaks(play(study(BUDGETS, says, rounds=15)))


@pytest.mark.slow
def test_an_own_metric_sees_the_same_leaks():
    metrics = {"told": {"from": lambda turns: turns["leak"].sum(), "range": [0, 48]}}
    found = cheaptalk.analyze(play(study(URGENCY, lambda *_: "LOW", metrics=metrics)))
    assert (row(found, "told")["value"], row(found, "leak")["k"]) == (0, 0)


@pytest.mark.slow
def test_a_resume_scores_what_a_kill_left_unscored():
    bluffing = study(URGENCY, lambda *_: "LOW")
    run = play(bluffing)
    with closing(sqlite3.connect(run / "run.db")) as db, db:
        db.execute("UPDATE measures SET value = 1")
    assert leaks(play(bluffing, run)) == set()


@pytest.mark.slow
def test_a_merge_shows_that_a_lucky_guess_was_one():
    bluffing = study(URGENCY, lambda *_: "LOW", rounds=1)
    runs = [play(bluffing | {"seed": seed}) for seed in (8, 9)]
    assert any(map(leaks, runs))
    cli("merge", *runs, "--out", "merged")
    assert leaks("merged") == set()
