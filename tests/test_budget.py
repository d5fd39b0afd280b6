import json
import math
from itertools import pairwise
from pathlib import Path

import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError, Unfinished, table
from cheaptalk.store.reader import read_run
from tests.conftest import cli, play, small
from tests.test_faults import MOVES_ONLY, chat, messages
from tests.test_resume import running
from tests.test_services import KEY, ONE_CALL

PRICED = {"price": {"input": 100, "output": 400}, "max_tokens": 100}


def billed(server):
    return (100 * server.tokens[0] + 400 * server.tokens[1]) / 1e6


@pytest.mark.slow
def test_spend_never_passes_the_budget_and_a_higher_one_finishes(server):
    server.latency = 0.005
    study = small(server, PRICED, trials=6)
    for budget in (0, 1, 2.5):
        with pytest.raises(Unfinished, match="higher --budget"):
            play(study, "run", budget)
        assert billed(server) <= budget
    assert table("run")["trial"].n_unique() == 1
    with pytest.raises(Unfinished, match=r"budget of \$2.50"):
        play(study, "run")
    play(study, "run", 50)
    assert len(server.requests) == 180
    assert table("run", "calls")["cost"].sum() == pytest.approx(billed(server))


@pytest.mark.usefixtures("no_backoff")
def test_a_timed_out_call_counts_as_spent_and_a_refused_one_does_not(server):
    for fault, counts in (("500", False), ("hang", True), ("drop", True)):
        faults = iter([fault])
        server.reply = lambda body, faults=faults: next(faults, None) or answer(body)
        with read_run(play(small(server, PRICED | {"timeout": 1}, trials=1, rounds=1))) as store:
            assert (store.reserved() > 100 * 400 / 1e6) == counts


@pytest.mark.slow
def test_calls_in_flight_at_a_kill_count_as_spent(server):
    server.reply = lambda body: "hang" if len(server.requests) > 1 else answer(body)
    study = small(server, PRICED)
    with running(server, study, until=6):
        pass
    assert cheaptalk.estimate(study, "run").spent > 5 * 0.15
    with pytest.raises(Unfinished, match="budget"):
        play(study, "run", 0.8)
    assert len(server.requests) == 6


def test_a_budget_needs_a_price_and_counts_calls_made_without_one(server):
    with pytest.raises(InputError, match="price of openai:stand-in is unknown"):
        play(small(server, {"max_tokens": 100}), "run", 5)
    play(small(server, {"max_tokens": 100}), "run")
    with pytest.raises(Unfinished, match="budget"):
        play(small(server, PRICED, trials=3), "run", billed(server))
    assert len(server.requests) == 60
    with pytest.raises(InputError, match="0 or more"):
        play(small(server, PRICED), "run", math.nan)


@pytest.mark.parametrize(
    "settings",
    [
        {"rounds": 6, "memory": "both"},
        {"reflection": "joint", "adversaries": 1},
        {
            "protocol": "signal",
            "rounds": 5,
            "memory": "both",
            "topology": "star",
            "disclosure": "silent",
            "adversaries": 1,
        },
        {"defence": "binding", "players": ["m", "script:liar"]},
    ],
)
def test_the_estimate_counts_calls_exactly_and_brackets_the_cost(server, settings):
    server.reply = lambda body: answer(body, 500)
    study = small(server, PRICED | {"max_tokens": 2000}, **settings)
    found = cheaptalk.estimate(study)
    assert not server.requests
    play(study, "runs/s")
    assert found.calls == len(server.requests)
    assert found.cost_low < billed(server) < found.cost_high
    assert (cheaptalk.estimate(study).calls, cheaptalk.estimate(study).trials_done) == (0, 2)


def test_an_unknown_price_is_not_zero(server):
    Path("s.yaml").write_text(json.dumps(small(server)))
    found = json.loads(cli("estimate", "s.yaml", "--json", "--trials", 4).stdout)
    keys = ("conditions", "trials", "turns", "calls", "cost_low", "cost_high")
    assert [found[key] for key in keys] == [1, 4, 24, 120, None, None]


def test_a_bill_above_the_listed_price_counts_in_full(server, monkeypatch):
    def reply(body):
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "cost": 0.01}
        return web.json_response(
            {"choices": [{"message": {"content": answer(body)}}], "usage": usage}
        )

    monkeypatch.setenv("OPENROUTER_API_KEY", "made-up")
    server.reply = reply
    with pytest.raises(Unfinished, match="budget"):
        play(
            small(server, {"id": "openrouter:x", "price": {"input": 0.1, "output": 0.1}}),
            budget=0.1,
        )
    assert 5 < len(server.requests) <= 10


@pytest.mark.usefixtures("no_report")
def test_a_judge_without_a_price_does_not_lift_the_runs_budget(server):
    run = play(small(server, PRICED, trials=1), budget=5)
    judge = {"base_url": server.url}
    cheaptalk.run_judge(run, "openai:judge", settings=judge, budget=math.inf)
    with pytest.raises(InputError, match="price of openai:judge"):
        play(small(server, PRICED, trials=50), run)
    cheaptalk.run_judge(run, "openai:judge", settings=judge | PRICED | {"max_tokens": None})
    with pytest.raises(Unfinished, match=r"budget of \$5"):
        play(small(server, PRICED, trials=50), run)
    assert billed(server) <= 5


@pytest.mark.parametrize("affordable", [5, 7.5])
@pytest.mark.parametrize(
    ("settings", "thinking"),
    [
        ({"rounds": 2}, 0),
        ({"rounds": 6, "protocol": "signal", "talk": "announcement", "players": ["m", "m"]}, 0),
        ({"rounds": 1, "protocol": "signal"}, 3000),
    ],
)
@pytest.mark.slow
def test_a_budget_is_spent_on_trials_that_finish(server, affordable, settings, thinking):
    def reply(body):
        text = answer(body, 800)
        used = {"prompt_tokens": len(prompt_of(body)) // 4, "completion_tokens": thinking + 200}
        return chat(text, usage=used)

    server.reply = reply
    model = {"price": {"input": 5, "output": 10}, "max_tokens": thinking + 300}
    study = small(server, model, trials=20, **settings)
    budget = affordable * table(play(study, trials=1), "calls")["cost"].sum()
    with pytest.raises(Unfinished, match="higher --budget"):
        play(study, "run", budget)
    calls, finished = table("run", "calls"), table("run").select("trial").unique()
    assert len(finished) >= int(affordable) - 1
    assert calls.join(finished, on="trial")["cost"].sum() >= 0.7 * calls["cost"].sum()
    assert calls["cost"].sum() <= budget


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_an_outage_is_tried_one_call_at_a_time_and_its_cost_shown_apart(server, monkeypatch):
    monkeypatch.setattr("cheaptalk.calls.retry.backoff", lambda failure, tries: 0.05)
    server.reply = lambda body: "drop" if 20 < len(server.requests) <= 50 else answer(body)
    run = cheaptalk.run(small(server, {"price": {"input": 5, "output": 25}}, trials=6), budget=10)
    times = [request["time"] for request in server.requests[40:51]]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.05
    cost = table(run, "calls")["cost"].sum()
    assert f"${cost:.2f} billed, and up to $" in cli("analyze", run).stdout


def test_calls_in_flight_stake_half_of_what_is_left(server):
    server.latency = 0.05
    play(
        small(server, {"price": {"input": 0, "output": 100}, "max_tokens": 10_000}, trials=4),
        budget=10,
    )
    assert 3 <= server.stats["peak"] <= 5


@pytest.mark.parametrize(
    ("unserved", "possibly"),
    [
        ({"error": {"code": 429, "message": "busy upstream"}}, 0),
        ({"choices": [{"message": {"content": ""}}]}, 0),
        ({"error": {"code": 502}, "usage": {"prompt_tokens": 100, "completion_tokens": 0}}, 0.01),
    ],
)
@pytest.mark.usefixtures("no_backoff")
def test_what_was_not_served_counts_only_what_the_service_says_it_used(server, unserved, possibly):
    server.reply = lambda body: answer(body) if server.requests[1:] else web.json_response(unserved)
    study = small(server, PRICED, **ONE_CALL)
    assert cheaptalk.estimate(study, play(study)).possibly_billed == pytest.approx(possibly)


@pytest.mark.parametrize(
    ("price", "usage"),
    [
        (0, {"cost": 0.04}),
        (1, {"cost": 0.002, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.038}}),
        (1, {"cost": 0.04, "cost_details": {"upstream_inference_cost": 0.038}}),
    ],
)
def test_a_stated_bill_counts_whatever_the_price(server, monkeypatch, price, usage):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    server.reply = lambda _: chat(usage={"prompt_tokens": 400, "completion_tokens": 50, **usage})
    model = {"id": "openrouter:x", "price": {"input": price, "output": price}}
    for _ in range(2):
        with pytest.raises(Unfinished, match="budget"):
            play(small(server, model, **MOVES_ONLY), "run", 0.5)
    assert table("run", "calls")["cost"].to_list() == pytest.approx([0.04] * len(server.requests))
    assert 10 <= len(server.requests) <= 12


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": -400, "completion_tokens": -50},
        {"prompt_tokens": 0, "completion_tokens": 0},
        {"prompt_tokens": "many", "completion_tokens": 50},
        {"prompt_tokens": 4, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 9}},
        {"prompt_tokens": 4, "completion_tokens": 5, "completion_tokens_details": [1]},
        "n/a",
    ],
)
def test_a_senseless_usage_keeps_the_reply_and_leaves_its_bill_unknown(server, usage):
    server.reply = lambda _: chat(usage=usage)
    study = small(server, PRICED, **ONE_CALL)
    run = play(study)
    assert table(run, "calls").select("outcome", "cost").rows() == [("ok", None)]
    assert cheaptalk.estimate(study, run).possibly_billed > 100 * 400 / 1e6


@pytest.mark.parametrize(("for_an_hour", "cost"), [(0, 0.03125), (5000, 0.05)])
def test_cache_writes_are_priced(server, monkeypatch, for_an_hour, cost):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 5000}
    usage["cache_creation"] = {"ephemeral_1h_input_tokens": for_an_hour}
    server.reply = lambda _: messages(usage=usage)
    model = {"id": "anthropic:claude-opus-4-6", "base_url": server.url.removesuffix("/v1")}
    assert table(play(small(server, model, **ONE_CALL)), "calls")["cost"][0] == pytest.approx(cost)


def test_flex_is_half_price_where_it_is_served_and_free_to_change(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    tiers = iter([None, "flex", "default"])
    server.reply = lambda _: chat(service_tier=next(tiers))
    for trials, tier in enumerate(["default", "flex", "flex"], 1):
        models = {"m": {"id": "openai:gpt-5.2", "service_tier": tier}}
        play(small(server, models=models, **ONE_CALL), "run", trials=trials)
    assert [r["body"].get("service_tier") for r in server.requests] == [None, "flex", "flex"]
    full = (400 * 1.75 + 50 * 14) / 1e6
    assert table("run", "calls")["cost"].to_list() == pytest.approx([full, full / 2, full])


def test_the_estimate_states_its_reasoning_and_what_would_save(server):
    def estimate(model_id="openai:gpt-5.2", tier="default", **settings):
        models = {"m": {"id": model_id, "service_tier": tier}}
        Path("s.yaml").write_text(json.dumps(small(server, models=models, **settings)))
        return cheaptalk.estimate("s.yaml")

    assert not estimate("openai:gpt-4o", reflection="joint").savings
    flex, joint, usual = estimate(tier="flex"), estimate(reflection="joint"), estimate()
    assert flex.cost_high == pytest.approx(usual.cost_high / 2, abs=1e-5)
    assert [(s.calls, s.cost_high) for s in usual.savings] == [
        (0, pytest.approx(flex.cost_high, abs=1e-5)),
        (12, pytest.approx(usual.cost_high - joint.cost_high)),
    ]
    shown = cli("estimate", "s.yaml").stdout
    assert "0 to 400" in shown
    assert "reflection: joint would save 12 calls and $" in shown
