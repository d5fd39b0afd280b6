import json
import math
from pathlib import Path

import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, Unfinished, table
from cheaptalk.store.reader import read_run
from tests.conftest import cli, play, small
from tests.test_resume import running

PRICED = {"price": {"input": 100, "output": 400}, "max_tokens": 100}


def billed(server):
    return (100 * server.tokens[0] + 400 * server.tokens[1]) / 1e6


def test_spend_never_passes_the_budget_and_a_higher_one_finishes(server):
    server.latency = 0.005
    study = small(server, PRICED, trials=6)
    for budget in (0, 1, 2.5):
        with pytest.raises(Unfinished, match="higher --budget"):
            play(study, "run", budget)
        assert budget - 0.5 < billed(server) <= budget
    with pytest.raises(Unfinished, match=r"budget of \$2.50"):
        play(study, "run")
    play(study, "run", 50)
    assert len(server.requests) == 180
    assert table("run", "calls")["cost"].sum() == pytest.approx(billed(server))


def test_a_timed_out_call_counts_as_spent_and_a_refused_one_does_not(server):
    for fault, counts in (("500", False), ("hang", True), ("drop", True)):
        faults = iter([fault])
        server.reply = lambda body, faults=faults: next(faults, None) or answer(body)
        with read_run(play(small(server, PRICED | {"timeout": 1}, trials=1, rounds=1))) as store:
            assert (store.reserved() > 100 * 400 / 1e6) == counts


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
