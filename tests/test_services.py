"""Both wire formats over real HTTP on loopback, and all that can go wrong there."""

import json
import socket
from collections import Counter
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path
from time import time

import pytest
from aiohttp import web

from benchmarks.standin import answer
from cheaptalk import InputError, Unfinished, table
from cheaptalk.models.hosted import classify
from tests.conftest import cli, play, served, small

KEY = "sk-test-0123456789"
ONE_CALL = {
    "players": ["m", "script:liar"],
    "plan": False,
    "talk": "none",
    "memory": "none",
    "trials": 1,
    "rounds": 1,
}


def error(status, message, **more):
    return web.json_response({"error": {"message": message, **more}}, status=status)


@pytest.mark.parametrize(
    ("provider", "variable", "expected"),
    [
        ("openai", "MY_KEY", {"max_tokens": 8192, "reasoning_effort": "low"}),
        ("google", "GEMINI_API_KEY", {"max_tokens": 8192, "reasoning_effort": "low"}),
        ("deepinfra", "DEEPINFRA_API_KEY", {"max_tokens": 8192}),
        (
            "openrouter",
            "OPENROUTER_API_KEY",
            {
                "reasoning": {"effort": "low"},
                "provider": {"require_parameters": True, "only": ["x"]},
            },
        ),
    ],
)
def test_what_each_service_is_sent(server, provider, variable, expected):
    Path(".env").write_text(f"{variable}={KEY}\r\n", encoding="utf-8-sig")
    model = {
        "id": f"{provider}:a:b",
        "temperature": 0,
        "reasoning_effort": "low",
        "system": "Be calm.",
    }
    model |= {"extra": {"provider": {"only": ["x"]}}} | (
        {"api_key_env": variable} if provider == "openai" else {}
    )
    run = play(small(server, model, **ONE_CALL))
    (sent,) = server.requests
    assert (expected | {"model": "a:b", "temperature": 0}).items() <= sent["body"].items()
    assert sent["body"]["messages"][0] == {"role": "system", "content": "Be calm."}
    assert sent["body"]["response_format"]["json_schema"]["strict"]
    assert sent["headers"]["Authorization"] == f"Bearer {KEY}"
    (call,) = table(run, "calls").to_dicts()
    assert json.loads(call["request"]) == sent["body"]
    assert (call["input_tokens"], call["output_tokens"]) == tuple(server.tokens)
    assert KEY.encode() not in (run / "run.db").read_bytes()


def test_openai_itself_gets_its_own_token_field_and_list_price(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    calls = table(play(small(server, models={"m": "openai:gpt-4o"}, **ONE_CALL)), "calls")
    assert server.requests[0]["body"].keys() == {
        "model",
        "max_completion_tokens",
        "messages",
        "response_format",
    }
    assert calls["cost"][0] == pytest.approx((2.5 * server.tokens[0] + 10 * server.tokens[1]) / 1e6)


@pytest.mark.parametrize("model_id", ["openai:gpt-4o", "ollama:llama3"])
def test_another_server_gets_nothing_meant_for_openai(server, monkeypatch, model_id):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    calls = table(play(small(server, {"id": model_id}, **ONE_CALL)), "calls")
    assert "Authorization" not in server.requests[0]["headers"]
    assert KEY not in str(server.requests[0]["headers"])
    assert calls["cost"].to_list() == [None]


def test_anthropic_through_its_native_api(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    usage = {
        "input_tokens": 10,
        "cache_read_input_tokens": 100,
        "cache_creation_input_tokens": 1,
        "output_tokens": 5,
    }
    content = [
        {"type": "thinking", "thinking": '{"action": "EXPENSIVE"}'},
        {"type": "text", "text": '{"action": "CHEAP"}'},
    ]
    stops = iter(["max_tokens", "end_turn"])
    server.reply = lambda _: web.json_response(
        {"content": content, "stop_reason": next(stops), "usage": usage}
    )
    model = {"id": "anthropic:claude-opus-4-6", "base_url": server.url.removesuffix("/v1")}
    run = play(
        small(
            server,
            model | {"temperature": 1, "reasoning_effort": "low", "system": "Hi."},
            **ONE_CALL,
        )
    )
    sent = server.requests[0]
    assert sent["headers"]["Authorization"] == f"Bearer {KEY}"
    assert {"system": "Hi.", "temperature": 1, "max_tokens": 8192}.items() <= sent["body"].items()
    assert sent["body"]["output_config"].keys() == {"effort", "format"}
    assert table(run)["action"][0] == "CHEAP"
    calls = table(run, "calls")
    assert calls.select("outcome", "input_tokens").rows() == [("unusable", 111), ("ok", 111)]
    assert calls["cost"][0] == pytest.approx((10 * 5 + 6.25 + 100 * 0.5 + 5 * 25) / 1e6)


@pytest.mark.parametrize(("model_id", "sent"), [("openai:mine", True), ("google:x", False)])
def test_a_word_is_constrained_where_schemas_may_hold_patterns(server, monkeypatch, model_id, sent):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    play(small(server, {"id": model_id}, **ONE_CALL | {"talk": "word"}))
    assert ("pattern" in json.dumps(server.requests[0]["body"]["response_format"])) == sent


@pytest.mark.parametrize(("mode", "sent"), [("json", {"type": "json_object"}), ("prompt", None)])
def test_looser_schema_modes(server, mode, sent):
    server.reply = lambda _: '{"action": "CHEAP"}'
    play(small(server, {"schema": mode}, **ONE_CALL))
    assert server.requests[0]["body"].get("response_format") == sent


@pytest.mark.parametrize(
    ("choice", "problem"),
    [
        ({"finish_reason": "length", "message": {"content": '{"action": "CHEAP"}'}}, "cut off"),
        ({"finish_reason": "length", "message": {"content": None}}, "cut off"),
        (
            {
                "finish_reason": "stop",
                "message": {"content": '{"action": "CHEAP"}', "refusal": "No."},
            },
            "refusal",
        ),
    ],
)
def test_a_cut_off_or_refused_reply_is_unusable(server, choice, problem):
    server.reply = lambda _: web.json_response({"choices": [choice]})
    with pytest.raises(Unfinished, match="No reply"):
        play(small(server, **ONE_CALL), "run")
    assert all(problem in found for found in table("run", "calls")["problem"])
    assert table("run")["action"][0] is None


def test_a_missing_key_is_named_at_once(server):
    with pytest.raises(InputError, match=r"ANTHROPIC_API_KEY \(for anthropic:x\)"):
        play(small(server, {"id": "anthropic:x"}), "run")
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("status", "said", "advice"),
    [
        (401, f"Incorrect API key {KEY}", "Check the key in MY_KEY"),
        (404, "The model does not exist", "`id`"),
        (400, "Unsupported value: 'temperature'", "`temperature`"),
    ],
)
def test_a_wrong_setting_stops_the_run_after_one_call(server, monkeypatch, status, said, advice):
    monkeypatch.setenv("MY_KEY", KEY)
    server.reply = lambda _: error(status, said)
    Path("s.yaml").write_text(json.dumps(small(server, {"api_key_env": "MY_KEY"}, trials=50)))
    done = cli("run", "s.yaml", expect=1)
    assert said.replace(KEY, "[key]") in done.stderr
    assert advice in done.stderr
    assert KEY not in done.stderr + done.stdout
    assert len(server.requests) == 1
    server.reply = answer
    assert len(table(play(small(server, {"id": "openai:mended"}), "runs/s"))) == 12


@pytest.mark.usefixtures("no_backoff")
def test_a_wrong_address_is_named(server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(Unfinished, match=r"Cannot connect.*`base_url`"):
            play(small(server, {"base_url": f"http://127.0.0.1:{unused.getsockname()[1]}/v1"}))


def test_twenty_unusable_replies_stop_the_run(server):
    server.reply = lambda _: "no"
    with pytest.raises(Unfinished, match="first 20 replies"):
        play(small(server, trials=50))
    assert len(server.requests) == 20


@pytest.mark.usefixtures("no_backoff")
def test_mixed_faults_change_no_turn(server):
    study = small(server, {"concurrency": 64, "timeout": 0.5}, trials=8, rounds=1)
    clean = play(study)
    server.faults = 0.2
    faulty = play(study)
    assert server.stats["failed"] > 15
    assert table(faulty).equals(table(clean))
    assert set(table(faulty)["status"]) == {"ok"}


def test_a_retry_waits_as_told_and_says_why(server):
    replies = iter(["429", web.Response(text="<html>Welcome</html>"), '{"action": "CHEAP"}'])
    server.reply, notes = lambda _: next(replies), set()
    play(small(server, **ONE_CALL), progress=lambda progress: notes.update(progress.notes))
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1
    assert "m (openai:stand-in): 1 retrying after HTTP 429: try again" in notes


@pytest.mark.parametrize(
    ("status", "body", "headers", "kind", "wait"),
    [
        (429, {"error": {"code": "insufficient_quota"}}, {}, "quota", None),
        (
            429,
            [{"error": {"details": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}}],
            {},
            "quota",
            None,
        ),
        (
            429,
            [{"error": {"details": [{"quotaId": "GenerateRequestsPerMinute"}]}}],
            {},
            "busy",
            None,
        ),
        (400, {"error": {"message": "Your credit balance is too low"}}, {}, "quota", None),
        (402, {}, {}, "quota", None),
        (403, {"error": {"message": "Key limit exceeded (daily limit)"}}, {}, "quota", None),
        (429, {"error": {"code": "insufficient_quota"}}, {"retry-after": "1"}, "busy", 1),
        (429, [{"error": {"details": [{"retryDelay": "20s"}]}}], {}, "busy", 20),
        (429, {"details": [{"quotaId": "PerDay", "retryDelay": "9.5s"}]}, {}, "quota", 9.5),
        (402, {}, {"retry-after": "3"}, "busy", 3),
        (429, {}, {"retry-after-ms": "250", "retry-after": "9"}, "busy", 0.25),
        (503, {}, {"retry-after": "soon"}, "passing", None),
        (408, {}, {}, "passing", None),
        (400, {"error": "too long"}, {}, "request", None),
    ],
)
def test_failures_are_told_apart(status, body, headers, kind, wait):
    failure = classify(status, json.dumps(body), headers)
    assert (failure.kind, failure.wait) == (kind, wait)


def test_retry_after_may_be_a_date():
    assert classify(
        429, "{}", {"retry-after": formatdate(time() + 600, usegmt=True)}
    ).wait == pytest.approx(600, abs=30)


def two_models(server, **failing):
    models = {"m": served(server), "bad": served(server, id="openai:bad", **failing)}
    conditions = [{"name": "with", "players": ["m", "bad"]}, {"name": "without", "trials": 8}]
    return small(server, models=models, conditions=conditions)


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (lambda: error(429, "No credit", code="insufficient_quota"), "quota or credit"),
        (lambda: "500", "stayed down"),
    ],
)
def test_a_failing_model_holds_up_only_its_own_trials(server, failure, said):
    def reply(body):
        asked = sum(r["body"]["model"] == "bad" for r in server.requests)
        return failure() if body["model"] == "bad" and asked > 2 else answer(body)

    server.reply = reply
    with pytest.raises(Unfinished, match=rf"(?s){said}.*8 of 10 trials"):
        play(two_models(server, patience=0.5), "run")
    server.reply = answer
    assert len(table(play(two_models(server), "run"), "calls")) == server.stats["answered"]


def test_a_refused_prompt_stops_only_its_trial(server):
    server.reply = lambda body: (
        error(400, "context too long") if len(server.requests) == 20 else answer(body)
    )
    with pytest.raises(Unfinished, match=r"(?s)Trial \d of s stopped.*context too long.*1 of 2"):
        play(small(server))


@pytest.mark.slow
def test_concurrency_backs_off_and_recovers(server):
    crowded = []

    def reply(body):
        crowded.append(server.in_flight)
        if len(server.requests) < 200 and server.in_flight > 3:
            return web.json_response({}, status=429, headers={"retry-after-ms": "10"})
        return answer(body)

    server.reply, server.latency, notes = reply, 0.05, set()
    play(small(server, {"concurrency": 12}, trials=20), progress=lambda p: notes.update(p.notes))
    assert any("slowed to" in note for note in notes)
    assert max(crowded) <= 12
    assert max(crowded[400:]) >= 8


@pytest.mark.parametrize(
    ("limit", "least"),
    [
        ({"requests_per_minute": 600}, 1.2),
        ({"tokens_per_minute": 200_000, "id": "ollama:counts-what-is-used"}, 0.8),
        ({"tokens_per_minute": 6_000_000, "id": "openai:counts-max-tokens"}, 1.1),
    ],
)
@pytest.mark.slow
def test_rate_limits_spread_the_calls(server, limit, least):
    play(small(server, limit, trials=1, rounds=1))
    assert sum(b["time"] - a["time"] for a, b in pairwise(server.requests)) >= least


@pytest.mark.slow
def test_a_stopped_run_has_a_balanced_sample(server):
    server.latency = 0.04  # so that the slots limit the run, however busy the machine
    server.reply = lambda body: (
        answer(body) if len(server.requests) < 900 else error(402, "No credit")
    )
    models = {alias: served(server, concurrency=4) for alias in "ab"}
    players = {"a": ["a", "a"], "b": ["b", "b"], "ab": ["a", "b"], "ba": ["b", "a"]}
    with pytest.raises(Unfinished):
        play(
            small(
                server,
                models=models,
                trials=100,
                rounds=1,
                matrix={"players": players, "game": ["diners", "commons"]},
            ),
            "run",
        )
    finished = Counter(
        name for name, _ in table("run").select("condition", "trial").unique().rows()
    )
    assert len(finished) == 8
    assert max(finished.values()) - min(finished.values()) <= 4
    assert table("run", "calls").select("condition", "trial").n_unique() - finished.total() <= 32
