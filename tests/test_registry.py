"""Every kind of part is found in the same ways: by name, entry point, reference or object."""

from dataclasses import dataclass
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError, Unfinished, plugins, table
from cheaptalk.games.diners import Diners
from tests.conftest import play, scripts, value

STUDY = {"game": "diners", "players": scripts("liar", "grim"), "rounds": 2, "trials": 2}
PARTS = '''
from dataclasses import replace

def stubborn(view):
    """Always orders the dear dish."""
    return {"action": "EXPENSIVE", "message": "No.", "score": 1}

def horizon(view):
    return replace(view, rounds=50), replace(view, rounds=view.now.number)
'''


@pytest.fixture
def installed(tmp_path, monkeypatch):
    Path("installed_parts.py").write_text(PARTS)
    (package := tmp_path / "parts-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: parts\nVersion: 1.0\n")
    kinds = {"scripts": "stubborn", "changes": "horizon"}
    (package / "entry_points.txt").write_text(
        "".join(f"[cheaptalk.{k}]\n{name} = installed_parts:{name}\n" for k, name in kinds.items())
    )
    monkeypatch.syspath_prepend(tmp_path)
    plugins._entry_points.cache_clear()
    yield
    plugins._entry_points.cache_clear()


@pytest.mark.usefixtures("installed", "no_report")
@pytest.mark.parametrize("script", ["Stubborn", "python:installed_parts:stubborn"])
def test_an_installed_script_plays_without_calls_and_an_installed_change_probes(script):
    run = play(STUDY | {"players": scripts(script, "grim")})
    assert set(table(run).filter(seat=1)["action"]) == {"EXPENSIVE"}
    assert table(run, "calls").is_empty()
    assert cheaptalk.probe(run, "script:grim", "horizon")["pairs"].to_list() == [4]
    assert cheaptalk.catalogue()["strategies"]["script:stubborn"] == "Always orders the dear dish."


def mute(view):
    return {}


def test_a_scripts_unusable_answer_stops_its_trial():
    with pytest.raises(Unfinished, match=r"answer of script:python:\S+mute at `plan` is unusable"):
        play(STUDY | {"players": scripts(f"python:{__name__}:mute", "grim")})


def test_a_game_can_be_given_as_an_object_with_its_parameters():
    def paid(game):
        return value(cheaptalk.analyze(play(STUDY | {"game": game})), "payoff")

    assert paid(Diners(cheap_cost=3)) == paid({"name": "diners", "cheap_cost": 3}) != paid("diners")


def test_a_game_that_is_defined_again_is_not_taken_from_a_cache(monkeypatch):
    for bonus in (0, 10):

        @dataclass(frozen=True)
        class Flat(Diners):
            def payoff(self, own, others, bonus=bonus):
                return bonus + (own == "CHEAP")

        monkeypatch.setitem(globals(), "Flat", Flat)
        run = play(STUDY | {"game": f"python:{__name__}:Flat", "rounds": 1})
        assert table(run)["payoff"].min() == bonus


def test_a_parameter_that_is_no_field_says_so():
    with pytest.raises(InputError, match=r"A parameter is a field of a @dataclass"):
        play(STUDY | {"game": {"name": "diners", "moves": 2}})
