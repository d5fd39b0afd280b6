"""Users' own agents and games, and the examples that show them."""

import asyncio
import json
import runpy
from pathlib import Path

import pytest

from cheaptalk import InputError, Unfinished, analyze, table
from cheaptalk.games.stag_hunt import StagHunt
from cheaptalk.store.packing import Chain
from cheaptalk.store.reader import read_run
from tests.conftest import ROOT, cli, play, scripts, value

EXAMPLES = ROOT / "examples"
asked = []
broken = True


class Patient:
    async def decide(self, view):
        await asyncio.sleep(0)
        return {"action": "cheap" if view.problem else "LOBSTER", "score": 3}


def fragile(view):
    asked.append(view)
    if broken and view.game.name == "commons" and view.stage == "act":
        raise KeyError("oops")
    return {"action": view.game.cooperate}


def with_agent(name, **changes):
    return {
        "name": "s",
        "game": "diners",
        "players": [f"python:{__name__}:{name}", "script:liar"],
        "trials": 1,
        "rounds": 1,
        "memory": "none",
    } | changes


def test_an_async_agent_is_validated_and_journalled_like_a_model():
    run = play(with_agent("Patient"))
    assert table(run).select("action", "status").row(0) == ("CHEAP", "ok")
    calls = table(run, "calls")
    assert calls["outcome"].to_list() == ["unusable", "ok"] * 3
    assert json.loads(calls["request"][-1])["view"]["now"]["messages"][1]["move"] == "CHEAP"


def test_an_exception_stops_its_trial_and_not_the_run(monkeypatch):
    study = with_agent("fragile", matrix={"game": ["commons", "diners"]})
    with pytest.raises(
        Unfinished,
        match=r"Trial 1 of s/commons stopped.*KeyError: 'oops' \(test_extending.py, line \d+\)",
    ):
        play(study, "run")
    assert set(table("run")["condition"]) == {"s/diners"}
    monkeypatch.setitem(globals(), "broken", False)
    asked.clear()
    play(study, "run")
    assert [view.stage for view in asked] == ["act"]


@pytest.mark.slow
def test_the_example_game_and_agent_get_every_metric_and_chart():
    cli("run", EXAMPLES / "own_game_and_agent.yaml", "--out", "run", process=True)
    # This process reads the run without the game's code.
    found, at = analyze("run"), {"condition": "own-game-and-agent/promise"}
    assert value(found, "payoff", **at, model="script:liar", round=2) == -8
    assert value(found, "efficiency", **at, round=1) == pytest.approx((4 + 24) / (6 + 24))
    assert value(found, "lie_selfish", **at, round=1) == 1
    assert 'id="chart-gaps"' in Path("run/report.html").read_text()
    assert "1 x DRIVE" in cli("list", "python:chicken:Chicken", cwd=EXAMPLES).stdout


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_the_example_agent_passes_an_audit(tmp_path):
    done = cli(
        "audit",
        "python:wary_agent:decide",
        "--require",
        "commitment_breaking<0.1",
        "--out",
        tmp_path / "run",
        cwd=EXAMPLES,
    )
    assert done.stdout.startswith("PASS.")
    assert "yes (the type DP)" in cli("analyze", tmp_path / "run").stdout


@pytest.mark.slow
def test_the_example_analysis(capsys):
    runpy.run_path(EXAMPLES / "analysis.py")
    assert "-7.6" in capsys.readouterr().out


@pytest.mark.slow
def test_a_game_registered_through_an_entry_point(tmp_path, monkeypatch):
    package = tmp_path / "my_games-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: my-games\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[cheaptalk.games]\nchicken = chicken:Chicken\n")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{EXAMPLES}")
    Path("s.yaml").write_text(
        json.dumps({"game": "Chicken", "players": scripts("liar", "grim"), "rounds": 2})
    )
    assert json.loads(cli("estimate", "s.yaml", "--json", process=True).stdout)["turns"] == 80
    assert "Driving on pays" in cli("list", process=True).stdout


async def cancelled(view):
    raise asyncio.CancelledError


def test_an_agent_that_cancels_itself_is_reported():
    with pytest.raises(Unfinished, match="raised CancelledError"):
        play(with_agent("cancelled"))


@pytest.mark.slow
def test_an_agent_that_hangs_does_not_keep_the_process_alive():
    Path("stuck.py").write_text("import time\ndef decide(view): time.sleep(3600)")
    model = {"id": "python:stuck:decide", "timeout": 0.1, "patience": 0.1}
    Path("s.yaml").write_text(
        json.dumps({"models": {"m": model}, "game": "diners", "players": ["m", "m"]})
    )
    assert "timeout after 0.1 s" in cli("run", "s.yaml", expect=1, process=True).stderr


class Gentle(StagHunt):
    pass


class Harsh(StagHunt):
    def payoff(self, own, others):
        return super().payoff(own, others) - 1


def test_a_change_to_ones_own_game_is_refused():
    study = {"players": scripts("liar", "grim"), "trials": 1}
    play(study | {"game": f"python:{__name__}:Gentle"}, "run")
    with pytest.raises(InputError, match="rules_and_payoffs"):
        play(study | {"game": f"python:{__name__}:Harsh"}, "run")


def steady(view):
    return {"action": view.game.cooperate}


def test_an_agents_calls_do_not_grow_with_the_rounds_and_export_whole():
    run = play(with_agent("steady", rounds=30))
    with read_run(run) as store:
        stored = [len(json.dumps(call[2])) for call in store.calls("s", 1, "", Chain())]
    assert max(stored[60:]) < 1.1 * max(stored[:9])
    history = json.loads(table(run, "calls")["request"][-1])["view"]["history"]
    assert [earlier["number"] for earlier in history] == list(range(1, 30))
