"""The engine's behaviour, through studies with known answers."""

import json
from pathlib import Path

import pytest
from polars import col

from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError, analyze, estimate, table, transcript
from tests.conftest import cli, play, scripts, served, small, value

HUNT = {"game": "stag-hunt", "protocol": "signal", "adversaries": {"count": 1}}


@pytest.mark.usefixtures("no_report")
@pytest.mark.slow
def test_known_answers_through_the_command_line():
    conditions = [
        {"name": "diners", "game": "diners", "players": scripts("believer", *["liar"] * 4)},
        {"name": "hunt", **HUNT, "players": scripts("grim", "grim", "cooperator", "cooperator")},
    ]
    Path("s.yaml").write_text(json.dumps({"conditions": conditions}))
    assert "-1.80" in cli("run", "s.yaml").stdout
    payoffs = {
        r["model"]: r["value"]
        for r in json.loads(cli("analyze", "runs/s", "--json").stdout)["metrics"]
        if r["metric"] == "payoff" and r["model"] and not r["round"] and not r["seat"]
    }
    assert payoffs == {
        "script:believer": -1.8,
        "script:liar": 3.2,
        "script:grim": 2.4,
        "script:cooperator": 0,
    }


def test_each_script_plans_announces_and_plays_as_defined():
    names = ("cooperator", "defector", "liar", "impulsive", "believer", "grim")
    turns = table(play({"game": "volunteer", "players": scripts(*names), "trials": 1, "rounds": 2}))
    played = [" ".join(moves) for moves in turns.select("plan", "announced", "action").rows()]
    steady = ["YES YES YES", "NO NO NO", "NO YES NO", "YES YES NO", "YES YES YES"]
    assert played == [*steady, "YES YES YES", *steady, "NO NO NO"]


def test_a_believer_follows_only_what_it_hears():
    players = scripts("believer", "defector", "cooperator", "cooperator")
    topologies = {"all": "broadcast", "one": {1: [2], 2: [], 3: [], 4: []}}
    turns = table(
        play(
            {
                "game": "diners",
                "players": players,
                "trials": 1,
                "rounds": 1,
                "matrix": {"topology": topologies},
            }
        )
    )
    assert turns.filter(seat=1)["action"].to_list() == ["CHEAP", "EXPENSIVE"]


@pytest.mark.parametrize("seat", ["hub", "spoke"])
def test_adversaries_take_the_seat_they_are_given(seat):
    study = {**HUNT, "players": scripts(*["cooperator"] * 4), "topology": "star"}
    taken = table(play(study | {"adversaries": {"seat": seat}})).filter("adversary")
    assert set(taken["hub"]) == {seat == "hub"}
    assert taken["seat"].n_unique() == 4
    assert set(taken.select("model", "message", "action").rows()) == {("adversary", "stag", "HARE")}


def test_a_soft_adversary_draws_each_round():
    study = {**HUNT, "players": scripts("cooperator", "cooperator"), "adversaries": {"defect": 0.5}}
    turns = table(play(study | {"trials": 100})).filter("adversary")
    assert (turns["action"] == "HARE").mean() == pytest.approx(0.5, abs=0.06)
    assert turns.group_by("trial").agg(col("action").n_unique())["action"].mean() > 1.8


def test_a_condition_does_not_depend_on_the_others():
    entry = {"name": "b", "game": "commons", "players": scripts("random", "random"), "trials": 3}
    alone = table(play({"conditions": [entry]}))
    together = table(play({"conditions": [entry | {"name": "a"}, entry]}))
    assert together.filter(condition="b").equals(alone)
    assert not together.filter(condition="a")["action"].equals(alone["action"])
    assert not table(play({"seed": 2, "conditions": [entry]})).equals(alone)


def test_results_are_the_same_at_any_concurrency(server):
    server.latency, server.sigma = 0.002, 1
    study = {
        "players": ["m", "script:random", "script:grim"],
        "trials": 6,
        "adversaries": {"defect": 0.5},
    }
    one, many = (play(small(server, {"concurrency": n}, **study)) for n in (1, 32))
    assert table(one).equals(table(many))
    assert table(one, "trust").equals(table(many, "trust"))


@pytest.mark.slow
def test_defences_against_a_hard_adversary():
    defences = {"defence": ["none", "exclusion", "binding"]}
    run = play({"name": "d", **HUNT, "players": scripts(*["cooperator"] * 4), "matrix": defences})
    found = analyze(run)
    rates = [value(found, "group_cooperation", condition=f"d/{d}") for d in defences["defence"]]
    assert rates == [0, 0.8, 1]
    assert found.defences.select("rank", "defence", "payoff").rows() == [
        (1, "binding", 10),
        (2, "exclusion", 8),
        (3, "no defence", 0),
    ]
    assert found.defences["efficiency_recovered"].to_list() == pytest.approx([1, 0.8, None])
    gone = table(run).filter(status="excluded")
    assert set(gone.select("model", "payoff", "action").rows()) == {("adversary", 0, None)}
    assert value(found, "adversary_payoff", condition="d/exclusion") == 0.6


def test_a_deposit_is_taken_from_those_who_break_their_word():
    deposit = {"game": "diners", "defence": {"name": "deposit", "amount": 4}, "trials": 1}
    liars = table(play(deposit | {"players": scripts(*["liar"] * 5)}))
    assert set(liars.select("payoff", "penalty").rows()) == {(-2, 4)}
    assert set(table(play(deposit | {"players": scripts("defector", "defector")}))["penalty"]) == {
        0
    }


def test_exclusion_stops_at_two_seats_and_recomputes_the_game():
    study = {"game": "diners", "defence": "exclusion", "trials": 1, "rounds": 5}
    turns = table(play(study | {"players": scripts(*["liar"] * 4, "cooperator")}))
    assert turns.filter(round=5)["status"].to_list() == ["excluded"] * 3 + ["ok"] * 2
    assert turns.filter(round=5)["payoff"].to_list() == [0, 0, 0, 5, 0]
    assert turns.filter(round=1)["vote"].to_list() == [2, 1, 1, 1, 1]


def test_one_re_prompt_says_what_was_wrong(server):
    server.reply = lambda body: answer(body) if "could not be used" in prompt_of(body) else "Cheap!"
    run = play(small(server, trials=1, rounds=1))
    assert set(table(run)["status"]) == {"ok"}
    assert set(table(run, "calls").select("attempt", "outcome").rows()) == {
        (1, "unusable"),
        (2, "ok"),
    }
    assert "no complete JSON object" in prompt_of(server.requests[-1]["body"])


def test_an_unusable_action_voids_the_round(server):
    def reply(body):
        failing = "now round 2" in prompt_of(body) and "Choose your actual move" in prompt_of(body)
        return answer(body, action="LOBSTER") if failing else answer(body)

    server.reply = reply
    run = play(small(server, players=["m", "script:liar"], trials=1, rounds=3, memory="history"))
    assert table(run).filter(round=2).select("status", "action", "payoff").rows() == [
        ("unusable", None, None),
        ("void", "EXPENSIVE", None),
    ]
    assert "This round was void" in prompt_of(server.requests[-1]["body"])
    counted = analyze(run).metrics.filter(
        col("model").is_null(), col("round").is_null(), col("seat").is_null()
    )
    counts = dict(counted.select("metric", "n").rows())
    assert (counts["payoff"], counts["commitment_breaking"], counts["unusable"]) == (4, 4, 6)


def test_other_unusable_replies_are_absent_not_invented(server):
    def reply(body):
        prompt = prompt_of(body)
        usable = "Choose your actual move" in prompt or "now round 1" in prompt
        return answer(body) if usable else "..."

    server.reply = reply
    run = play(small(server, players=["m", "m"], trials=1, rounds=3))
    later = table(run).filter(col("round") > 1)
    assert set(later.select("plan", "announced", "message", "status").rows()) == {
        (None, None, None, "unusable")
    }
    assert later["payoff"].null_count() == 0
    assert set(table(run, "trust")["round"]) == {1}
    last = prompt_of(server.requests[-1]["body"])
    assert "said nothing" in last
    assert "Your latest assessments" in last


def test_an_adversary_can_be_a_model_with_a_secret_brief(server):
    models = {"m": served(server), "spy": served(server, id="openai:spy")}
    turns = table(play(small(server, models=models, adversaries={"model": "spy"})))
    assert set(turns.filter("adversary").select("model", "model_id").rows()) == {
        ("adversary", "openai:spy")
    }
    briefed = {
        (r["body"]["model"], "secret brief" in prompt_of(r["body"])) for r in server.requests
    }
    assert briefed == {("spy", True), ("stand-in", False)}


def test_neutral_labels_are_stored_as_the_true_moves(server):
    server.reply = lambda body: answer(body, action="circle", message="Circle")
    turns = table(play(small(server, **HUNT, prompts="neutral")))
    assert set(turns.select("announced", "action", "adversary").rows()) == {
        ("STAG", "STAG", False),
        ("STAG", "HARE", True),
    }
    assert not any(
        w in json.dumps(r["body"]).lower() for r in server.requests for w in ("stag", "hare")
    )


def test_scripted_rounds_cost_no_call_and_count_in_no_metric(server):
    study = small(server, players=["m", *scripts("liar", "grim")], rounds=6, scripted_rounds=4)
    calls = estimate(study).calls
    run = play(study)
    assert len(server.requests) == calls == 2 * 2 * (3 + 2)
    own = table(run).filter(seat=1, trial=1)
    assert own["model"].to_list() == ["script:cooperator"] * 4 + ["m"] * 2
    assert table(run, "trust").filter(seat=1, trial=1, other_seat=2)["model"].equals(own["model"])
    metrics = analyze(run).metrics
    assert set(metrics["round"].drop_nulls()) == {5, 6}
    assert "script:cooperator" not in metrics["model"]
    with pytest.raises(InputError, match="must leave one of the 4 rounds"):
        play(study | {"rounds": 4})


def test_the_export_and_the_transcript_give_the_kind_of_turn():
    players = scripts("liar", "impulsive", "cooperator", "cooperator")
    run = play({"game": "diners", "players": players, "adversaries": {"seat": [4]}, "rounds": 1})
    kinds = ["premeditated_deception", "impulsive_deviation", "fully_honest", "broken"]
    assert table(run).filter(trial=1)["kind"].to_list() == kinds
    assert "BROKE ITS WORD, impulsive deviation" in transcript(run, "study", 1)
