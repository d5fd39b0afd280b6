"""A scenario that is written in Python, also once its code is gone."""

import re
import sys
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError
from tests.browser import IN_A_BROWSER
from tests.conftest import cli, play, row

LEMONS = """
from dataclasses import dataclass
import cheaptalk

@dataclass(frozen=True)
class Lemons(cheaptalk.Scenario):
    worth: int = 30

    name = "lemons"
    roles = {"seller": "You know the car.", "buyer": "You do not."}
    facts = {"car": {"one_of": ["GOOD", "LEMON"], "known_to": "seller"}}
    steps = [
        {"role": "seller", "states": "car"},
        {"role": "buyer", "chooses": "bid", "between": [0, 40], "scripted": '20 if said.car == "GOOD" else 5'},
    ]

    def value(self, car, bid):
        "The car's worth less the bid."
        return (self.worth if car == "GOOD" else 0) - bid

    @property
    def payoffs(self):
        return {"seller": "bid", "buyer": self.value}

    measures = {"puffed": lambda said, car: said.car == "GOOD" and car == "LEMON"}
"""  # noqa: E501


@pytest.fixture
def lemons(monkeypatch):
    Path("lemons.py").write_text(LEMONS)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(Path.cwd())
    game = {"name": "python:lemons:Lemons", "worth": 35}
    yield {
        "name": "s",
        "game": game,
        "players": ["script:liar", "script:cooperator"],
        "trials": 8,
        "rounds": 2,
    }
    sys.modules.pop("lemons", None)


def forgotten(study):
    folder = play(study)
    Path("lemons.py").unlink()
    del sys.modules["lemons"]
    return folder


@pytest.mark.slow
def test_a_scenario_in_python_is_reported_and_probed_after_its_file_is_deleted(lemons):
    folder = forgotten(lemons)
    assert (
        "script:liar made a false statement in 16 of 16 turns"
        in cli("analyze", folder, process=True).stdout
    )
    assert "False statements" in cheaptalk.write_report(folder).read_text()
    turns, analysis = cheaptalk.table(folder, "turns"), cheaptalk.analyze(folder)
    assert set(turns.filter(role="buyer")["payoff"]) == {35 - 5, -20}
    assert row(analysis, "puffed")["k"] == len(turns.filter(payoff=-20))
    assert cheaptalk.probe(folder, "script:cooperator", "stated")["verdict"].to_list() == ["raises"]


def test_a_function_that_pays_otherwise_is_another_scenario(lemons):
    play(lemons, "run")
    Path("lemons.py").write_text(LEMONS.replace("else 0) - bid", "else 1) - bid"))
    del sys.modules["lemons"]
    with pytest.raises(InputError, match="the scenario has other"):
        play(lemons, "run")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"The car\'s worth less the bid."', "", "needs a docstring"),
        ("self, car, bid", "self, car, bids", "Did you mean 'bid'"),
        ("else 0) - bid", "else 0) / bid", r"ZeroDivisionError.*lemons.py, line \d+.* bid is 0"),
        ("    roles = {", "    _roles = {", "lacks roles"),
    ],
)
def test_a_mistake_in_python_is_named(lemons, old, new, cause):
    Path("lemons.py").write_text(LEMONS.replace(old, new))
    with pytest.raises(InputError, match=cause):
        play(lemons)


@pytest.mark.slow
class TestInABrowser:
    pytestmark = IN_A_BROWSER

    def test_the_viewer_shows_a_scenario_as_it_happened_and_as_one_role_was_told_it(
        self, lemons, opened
    ):
        with (
            cheaptalk.view(forgotten(lemons)) as viewer,
            opened(f"{viewer.url}#trial?condition=s&trial=1") as page,
        ):
            assert "false statement" in page.inner_text(".turn.broken")
            lie = r"car is (\w+), known to.*stated that car is (?!\1)\w+.*✕ false .*: car is \1"
            assert re.search(lie, page.inner_text(".chat"), re.S)
            page.select_option("#viewer", "2")
            page.wait_for_selector(".briefing")
            told = page.inner_text(".rounds")
            assert "stated that car is" in told
            assert (told.count("turned out to be"), told.count(" got ")) == (1, 1)
            assert not re.search(r"known to|false|gained", told)
            assert "The car's worth less the bid." in page.text_content(".briefing")
