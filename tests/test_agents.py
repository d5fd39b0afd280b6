"""What a Python agent is given, what it may give back, and how its errors are taken."""

import asyncio
import json
import urllib.request
from collections import defaultdict
from functools import partial

import aiohttp
import openai
import pytest
from aiohttp import web
from pydantic import BaseModel

import cheaptalk
from benchmarks.standin import answer, prompt_of, schema_of
from cheaptalk import InputError, Unfinished, plugins, table
from cheaptalk.players.agent import agent_id
from tests.conftest import play, small

pytestmark = pytest.mark.usefixtures("no_backoff")


def honest(view):
    return {"action": view.game.cooperate, "score": 3}


def seating(agent, trials=1, rounds=1, **keys):
    return {
        "name": "s",
        "models": {"m": {"id": agent, **keys}},
        "game": "diners",
        "players": ["m", "m", "script:liar"],
        "trials": trials,
        "rounds": rounds,
    }


def test_an_agent_gets_the_prompt_and_schema_of_a_model_in_its_seat(server):
    def reply(prompt, schema):
        if "previous reply" not in prompt and "assess" in prompt:
            return "Let me think."
        shape = {"json_schema": {"schema": schema}}
        return answer({"messages": [{"content": prompt}], "response_format": shape})

    def agent(view):
        given.append((view.prompt, json.dumps(view.schema)))
        text = reply(view.prompt, view.schema)
        view.schema["properties"].clear()
        return text

    given = []
    server.reply = lambda body: reply(prompt_of(body), schema_of(body))
    play(study := small(server, trials=1))
    run = play(study, models={"m": agent})
    sent = [(prompt_of(r["body"]), json.dumps(schema_of(r["body"]))) for r in server.requests]
    assert sorted(given) == sorted(sent)
    assert any("previous reply" in prompt for prompt, _ in given)
    stored = json.loads(table(run, "calls")["request"][0])["view"]
    assert not stored.keys() & {"prompt", "schema"}


def test_a_session_is_one_seat_of_one_trial_of_one_run_also_after_a_resume():
    seen, faults = defaultdict(list), [KeyError()]

    def agent(view):
        if faults and view.stage == "act":
            raise faults.pop()
        seen[view.session].append((view.name, view.stage))
        return honest(view)

    study = seating(agent, trials=2) | {"memory": "none", "matrix": {"game": ["diners", "commons"]}}
    with pytest.raises(Unfinished):
        play(study, "a")
    play(study, "a")
    play(study, "b")
    assert len(seen) == 2 * 2 * 2 * 2
    for asked in seen.values():
        assert asked == [(asked[0][0], stage) for stage in ("plan", "talk", "act")]


@pytest.mark.usefixtures("no_report")
def test_each_version_of_a_probed_turn_has_a_session_of_its_own():
    def agent(view):
        sessions.append(view.session)
        return honest(view)

    sessions = []
    run = play(seating(agent, rounds=3))
    played, sessions = set(sessions), []
    found = cheaptalk.probe(run, agent, ["heard", "plan"], sample=6)
    assert len(set(sessions) - played) == len(set(sessions)) == 2 * found["pairs"].sum() > 8


class Always:
    def __init__(self, move):
        self.move = move

    def decide(self, view):
        return {"action": self.move}


def test_lambdas_closures_and_objects_take_the_place_of_ids():
    cheap, dear = (lambda view, move=move: {"action": move} for move in ("CHEAP", "EXPENSIVE"))
    study = {"game": "diners", "trials": 1, "rounds": 1, "memory": "none"}
    players = [cheap, dear, Always("CHEAP"), partial(Always.decide, Always("EXPENSIVE")), "a", "b"]
    study |= {"players": players, "models": {"a": honest, "b": "script:cooperator"}}
    assert cheaptalk.estimate(study, models={"b": dear}).calls == 18
    assert all(found.usable for found in cheaptalk.check(study, models={"b": dear}))
    turns = table(cheaptalk.run(study, "run", models={"b": Always("EXPENSIVE").decide}))
    assert turns["action"].to_list() == ["CHEAP", "EXPENSIVE"] * 3
    assert turns["model_id"][4] == "python:tests.test_agents:honest"


def test_an_agent_keeps_its_id_and_what_is_no_agent_is_refused():
    agent = Always("CHEAP")
    assert agent_id(agent) == agent_id(agent) != agent_id(Always("CHEAP"))
    assert agent_id(agent.decide) == agent_id(agent.decide)
    assert plugins.load(agent_id(agent)) is agent
    with pytest.raises(InputError, match=r"a function of the view.* not 5"):
        play(seating(honest), models={"m": 5})
    with pytest.raises(InputError, match="`stateful` is for agents"):
        play(seating("openai:any", stateful=True))


def test_the_types_that_the_api_returns_are_exported():
    study = seating(honest)
    assert type(found := cheaptalk.estimate(study)) is cheaptalk.Estimate
    assert type(found.models[0]) is cheaptalk.ModelEstimate
    assert type(found.savings[0]) is cheaptalk.Saving
    assert all(getattr(cheaptalk, name) for name in cheaptalk.__all__)


class Move(BaseModel):
    action: str
    score: int = 3


def reporting(**usage):
    return lambda view: {"answer": Move(action="CHEAP"), "usage": usage}


def test_a_pydantic_model_is_an_answer():
    run = play(seating(lambda view: Move(action="EXPENSIVE")))
    assert table(run)["action"].to_list() == ["EXPENSIVE"] * 3


def test_a_reported_cost_is_spent_from_the_budget():
    study = seating(reporting(input_tokens=70, output_tokens=9, cost=0.01), trials=9)
    with pytest.raises(Unfinished, match=r"budget of \$0.35 is reached"):
        play(study, "run", budget=0.35)
    calls = table("run", "calls")
    assert calls.select("input_tokens", "output_tokens", "cost").unique().rows() == [(70, 9, 0.01)]
    left = cheaptalk.estimate(study, "run")
    assert 0.2 < left.spent == pytest.approx(calls["cost"].sum())
    assert left.spent <= 0.35
    assert left.cost_low < 0.01 * left.calls < left.cost_high


def test_reported_tokens_cost_the_agents_price_and_without_one_are_not_taken_as_free():
    agent = reporting(prompt_tokens=1000, completion_tokens=100)
    with pytest.raises(Unfinished, match="reports tokens but no cost"):
        play(seating(agent), "run", budget=1)
    assert table("run", "calls")["cost"].to_list() == [None]
    assert cheaptalk.estimate(seating(agent), "run").cost_high is None
    play(seating(agent, price={"input": 1, "output": 10}), "run")
    assert table("run", "calls")["cost"][-1] == pytest.approx(0.002)


@pytest.mark.parametrize(
    ("usage", "cause"), [({"cost": -1}, "usage.cost"), ({"dollars": 1}, "expected input_tokens")]
)
def test_a_senseless_usage_is_reported(usage, cause):
    with pytest.raises(Unfinished, match=cause):
        play(seating(reporting(**usage)))


def by_openai(url, body):
    with openai.OpenAI(base_url=url, api_key="none", max_retries=0) as client:
        client.chat.completions.create(**body)


def by_urllib(url, body):
    urllib.request.urlopen(f"{url}/chat/completions", json.dumps(body).encode()).close()


def by_aiohttp(url, body):
    async def post():
        async with aiohttp.ClientSession(raise_for_status=True) as client:
            await client.post(f"{url}/chat/completions", json=body)

    asyncio.run(post())


@pytest.mark.parametrize("post", [by_openai, by_urllib, by_aiohttp])
def test_a_clients_passing_errors_are_retried_and_its_others_are_not(server, post):
    def agent(view):
        try:
            post(server.url, {"model": "m", "messages": [{"content": "Hello"}]})
        except Exception as error:
            raise RuntimeError("my framework failed") from error
        return honest(view)

    replies = iter([web.json_response({}, status=400), "drop", "429", "500"])
    server.strict, server.reply = False, lambda body: next(replies, "Hello")
    study = seating(agent) | {"players": ["m", "script:liar"], "plan": False, "memory": "none"}
    with pytest.raises(Unfinished, match=r"my framework failed .* Fix the agent"):
        play(study, "run")
    assert len(server.requests) == 1
    play(study, "run")
    assert len(server.requests) == 4 + 2


def test_an_error_inside_a_library_is_placed_at_the_agents_own_line():
    with pytest.raises(Unfinished, match=r"JSONDecodeError.*\(test_agents.py, line \d+\)"):
        play(seating(lambda view: json.loads(view.prompt)))


def test_an_async_agent_has_one_event_loop_across_runs_even_if_it_exits():
    async def agent(view):
        loops.add(asyncio.get_running_loop())
        if faults:
            raise faults.pop()
        return honest(view)

    loops, faults = set(), [SystemExit(1)]
    with pytest.raises(Unfinished, match="raised SystemExit"):
        play(seating(agent))
    play(seating(agent, timeout=5))
    assert len(loops) == 1
