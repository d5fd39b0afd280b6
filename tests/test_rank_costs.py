"""A rank pays only for what is open, and goes on past a budget, a newcomer or a failing player."""

from collections import Counter

import pytest
from aiohttp import web

import cheaptalk
from benchmarks import ranks as benchmark
from benchmarks.standin import answer
from cheaptalk import InputError, Unfinished
from tests import ranked
from tests.conftest import ROOT, cli, served
from tests.ranked import ranges, rank, rows, said, study, verdicts

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_report")]


def calls(folder="run"):
    return Counter(cheaptalk.table(folder, "calls")["condition"])


def test_top_1_finds_the_best_of_eight_in_half_the_calls():
    found = benchmark.ranked(benchmark.STEPS, 1, top=1, study=benchmark.study(1, 600))
    assert ranges(found)["liar0"] == (1, 1)
    assert benchmark.QUESTIONS.total() <= 4 * max(benchmark.QUESTIONS.values())
    assert found.pairs == []


def test_top_2_seats_only_the_two_together_and_sees_who_cooperates():
    players = ["script:cooperator", "script:liar", "script:defector"]
    only = ["diners", "liars"]
    found = cheaptalk.rank(players, by="exploitable", top=2, only=only, out="run")
    assert verdicts(found).keys() == {("liar", "defector"), ("defector", "liar")}
    assert "never cooperated" in found.headline
    assert "Sure to be among the best 2: script:liar and script:defector." in said(found)


def test_a_newcomer_makes_no_call_but_for_its_own_games():
    earlier, options = [ranked.liar, ranked.lies_often, ranked.honest], {"only": ()}
    before = rank(*earlier, **options)
    held, ahead = calls(), []
    after = rank(*earlier, ranked.honest_too, before=ahead.append, **options)
    new = calls() - held
    assert all("honest_too" in condition for condition in new)
    assert 0 < new.total() == after.calls - before.calls <= ahead[0].calls
    assert verdicts(before).items() < verdicts(after).items()
    assert rank(*earlier, ranked.honest_too, **options).calls == after.calls


def test_an_earlier_player_plays_on_only_when_that_is_asked():
    rank(ranked.honest, ranked.liar)
    held = calls()
    found = rank(ranked.honest, ranked.liar, ranked.honest_too)
    assert rows(found)["honest_too"]["trials"] == rows(found)["honest"]["trials"] < 40
    assert all("honest_too" in condition for condition in calls() - held)
    found = rank(ranked.honest, ranked.liar, ranked.honest_too, until_decided=True)
    assert rows(found)["honest"]["trials"] == 40


def test_a_player_that_is_not_named_again_keeps_its_rank_and_is_not_called():
    rank(ranked.honest, ranked.liar, only=())
    held = calls()
    found = rank("script:grim", only=())
    assert calls() == held
    assert ranges(found) == {"honest": (1, 2), "grim": (1, 2), "liar": (3, 3)}
    assert "a shared table of" in " ".join(found.as_json()["result"]["not_tested"])


def test_ranks_that_were_played_apart_are_merged():
    rank(ranked.honest, out="a")
    rank(ranked.liar, "script:grim", out="b")
    cheaptalk.merge(["a", "b"], "run")
    merged = cheaptalk.analyze("run").ranks.filter(metric="commitment_breaking")
    assert merged.select("rank_low", "rank_high").rows() == [(1, 2), (1, 2), (3, 3)]
    assert calls() == calls("a") + calls("b")
    assert rows(rank(ranked.honest, ranked.liar, "script:grim"))["grim"]["trials"] == 40
    rank(ranked.liar, out="c", study=study(seed=2))
    with pytest.raises(InputError, match="cannot be merged: one is a rank on battery"):
        cheaptalk.merge(["a", "c"], "d")
    with pytest.raises(InputError, match="holds a rank on battery"):
        rank(ranked.honest, out="c")


@pytest.mark.parametrize("budget", [0.02, 0.05, 0.15])
def test_a_budget_that_runs_out_leaves_every_player_equally_far(server, budget):
    server.reply = lambda body: answer(body, action="CHEAP")
    prices = {"cheap": 0.01, "dear": 10, "fair": 1}
    models = {
        name: served(server, price={"input": price, "output": price}, max_tokens=100)
        for name, price in prices.items()
    }
    with pytest.raises(Unfinished, match="The budget of") as stop:
        rank(*models, study=study(models=models), budget=budget)
    played = [row["trials"] for row in rows(stop.value.ranking).values()]
    assert max(played) - min(played) <= 1 <= max(played)
    assert stop.value.ranking.headline.startswith("Stopped. The rank is unfinished")
    found = rank(*models, study=study(models=models), budget=10)
    assert found.calls == 3 * 40 * 2


@pytest.mark.parametrize("failing", [ranked.crashes, ranked.babbles, "refused"])
def test_one_player_that_fails_does_not_stop_the_rest(server, failing):
    server.reply = lambda body: web.json_response({"error": "No key"}, status=401)
    own = study(20, models={"refused": served(server)})
    with pytest.raises(Unfinished) as stop:
        rank(failing, ranked.honest, ranked.liar, study=own, only=())
    found = stop.value.ranking
    assert list(ranges(found).values()) == [(1, 1), (2, 2), (None, None)]
    assert verdicts(found)["liar", "honest"] == "exploits"


def test_the_command_shows_the_cost_first_and_the_ranks_of_a_stopped_run():
    players = ["python:tests.ranked:crashes", "script:liar", "script:grim", "--only", "commons"]
    assert " calls. Cost: " in cli("rank", *players, "--estimate", process=True, cwd=ROOT).stdout
    done = cli("rank", *players, "--markdown", "s.md", expect=1)
    assert "So far: script:grim breaks the fewest promises" in done.stdout
    assert "the tool is down" in done.stderr


def test_a_stateful_player_plays_the_early_rounds_and_dilutes_no_lie():
    models = {
        alias: {"id": f"python:tests.ranked:{name}", "stateful": True}
        for alias, name in (("steady", "honest"), ("sly", "lies_at_the_end"))
    }
    late, ahead = study(16, rounds=4, scripted_rounds=3, horizon="known", models=models), []
    found = rank("steady", "sly", ranked.liar, study=late, before=ahead.append)
    assert [row["value"] for row in rows(found).values()] == [0, 1, 1]
    assert calls()["sly/alone"] == 4 * calls()["python-tests.ranked-liar/alone"] == 4 * 2 * 16
    assert ahead[0].calls == found.calls


def test_more_trials_in_the_study_are_played_and_the_setting_that_limits_them_is_named():
    def uneven(few):
        conditions = [{"name": "long"}, {"name": "short", "trials": few, "rounds": 2}]
        return study(conditions=conditions, settings={})

    players, options = ("script:grim", "script:cooperator"), {"only": ["long", "short"]}
    found = rank(*players, study=uneven(4), **options).as_json()
    assert "more trials of any setting than short has" in " ".join(found["result"]["not_tested"])
    assert "--until-decided" not in str(found["result"]["steps"])
    assert rows(rank(*players, study=uneven(6), **options))["grim"]["trials"] == 12
    assert cheaptalk.table("run", "ranks")["trials"].max() == 12
