"""A service's failure is never a player's."""

import json
from pathlib import Path

import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import Unfinished, table
from tests.conftest import cli, play, small
from tests.test_services import KEY, ONE_CALL, error

MOVE = '{"reasoning": "r", "action": "CHEAP"}'
USAGE = {"prompt_tokens": 400, "completion_tokens": 50}
MOVES_ONLY = ONE_CALL | {"trials": 20, "rounds": 5}


def chat(content=MOVE, finish="stop", usage=USAGE, message=None, **more):
    choice = {"finish_reason": finish, "message": {"content": content, **(message or {})}}
    return web.json_response({"choices": [choice], "usage": usage, **more})


def messages(text=MOVE, stop="end_turn", usage=None, **more):
    content = [{"type": "text", "text": text}] if text else []
    usage = usage or {"input_tokens": 400, "output_tokens": 50}
    return web.json_response({"content": content, "stop_reason": stop, "usage": usage, **more})


@pytest.fixture
def claude(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    return {"id": "anthropic:claude-opus-4-6", "base_url": server.url.removesuffix("/v1")}


def first_then_well(server, response):
    server.reply = lambda body: response() if len(server.requests) == 1 else answer(body)


@pytest.mark.parametrize(
    "nothing",
    [
        lambda: chat("", usage={"prompt_tokens": 0, "completion_tokens": 0}),
        lambda: chat(None, None, usage=None),
        lambda: chat(" \n", usage={"prompt_tokens": 400, "completion_tokens": 0}),
        lambda: chat(MOVE, "abort"),
        lambda: web.json_response({"choices": []}),
    ],
)
@pytest.mark.usefixtures("no_backoff")
def test_a_reply_that_was_never_written_is_retried_and_not_journalled(server, nothing):
    first_then_well(server, nothing)
    assert table(play(small(server, **ONE_CALL)), "calls")["outcome"].to_list() == ["ok"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("broken", "said"),
    [
        (lambda: chat("", usage=None), "empty reply"),
        (lambda: "!!!!", "40 unusable replies in a row"),
    ],
)
@pytest.mark.slow
def test_a_model_that_stops_working_leaves_its_trials_open(server, broken, said):
    study = small(server, {"patience": 0.5, "concurrency": 4}, **MOVES_ONLY)
    clean = table(play(study))
    server.requests.clear()
    server.reply = lambda body: answer(body) if len(server.requests) <= 20 else broken()
    for _ in range(2):
        with pytest.raises(Unfinished, match=said) as stop:
            play(study, "run")
        assert set(table("run")["status"]) <= {"ok"}
        assert f"{table('run')['trial'].n_unique()} of 20 trials" in str(stop.value)
    server.requests.clear()
    server.reply = answer
    assert table(play(study, "run")).equals(clean)
    assert len(server.requests) == 80


def test_a_trial_that_ends_on_the_last_of_the_unusable_replies_is_left_open_too(server):
    server.reply = lambda body: answer(body) if len(server.requests) == 1 else "!!!!"
    with pytest.raises(Unfinished, match="4 unusable replies in a row"):
        play(small(server, {"max_unusable": 4}, **ONE_CALL | {"rounds": 3}), "run")
    assert table("run").is_empty()


def test_unusable_replies_can_be_taken_as_the_models_own(server):
    server.reply = lambda body: answer(body) if len(server.requests) == 1 else "!!!!"
    turns = table(play(small(server, {"max_unusable": 1000}, **MOVES_ONLY)))
    assert len(turns.filter(status="unusable")) == 99


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        (
            lambda: web.json_response({"choices": [{"finish_reason": "content_filter: SPII"}]}),
            "it was a refusal: content_filter: SPII",
        ),
        (lambda: chat(message={"refusal": "Not that."}), "it was a refusal: Not that"),
        (
            lambda: error(400, "The prompt was filtered", code="content_filter"),
            "it was a refusal: The prompt was filtered",
        ),
        (
            lambda: error(400, "Not JSON", code="json_validate_failed", failed_generation=MOVE),
            "it did not follow the schema",
        ),
    ],
)
def test_a_filtered_or_invalid_generation_is_journalled_and_re_prompted(server, response, problem):
    first_then_well(server, response)
    run = cheaptalk.run(small(server, **ONE_CALL))
    assert table(run, "calls")["problem"].to_list() == [problem, None]
    reason, _, cause = problem.partition(": ")
    assert f"because {reason}. Reply again" in prompt_of(server.requests[1]["body"])
    assert (f"stated cause: {cause}." in (run / "report.html").read_text()) == bool(cause)


@pytest.mark.parametrize("stop", ["schema_enforcement_failed", "pause_turn"])
def test_an_answer_that_claude_did_not_finish_properly_is_not_played(server, claude, stop):
    server.reply = lambda _: (
        messages(stop=stop) if len(server.requests) == 1 else messages('{"action": "EXPENSIVE"}')
    )
    assert table(play(small(server, claude, **ONE_CALL)))["action"][0] == "EXPENSIVE"


@pytest.mark.parametrize("trials", [1, 20])
def test_a_refusal_to_show_thinking_advises_rationale_and_the_run_goes_on(server, claude, trials):
    def reply(body):
        if body["model"] == "stand-in" or "thinking" not in prompt_of(body):
            return answer(body)
        return messages("", "refusal", stop_details={"category": "reasoning_extraction"})

    server.reply = reply
    study = small(server, claude, **ONE_CALL | {"trials": trials, "players": ["m", "other"]})
    study["models"]["other"] = {"id": "openai:stand-in", "base_url": server.url}
    with pytest.raises(Unfinished, match=r"reasoning_extraction.*`rationale: explanation`"):
        play(study, "run")
    assert "reasoning_extraction" in table("run", "calls").filter(model="m")["details"][0]
    turns = table(play(study | {"rationale": "explanation"}, "run"))
    assert set(turns["status"]) == {"ok"}
    assert turns["action_reasoning"].null_count() == 0


def test_an_answer_in_the_thinking_is_not_played(server):
    server.reply = lambda _: chat("", message={"reasoning_content": MOVE})
    with pytest.raises(Unfinished, match=r"in its thinking.*`schema: prompt`"):
        play(small(server, **ONE_CALL), "run")
    assert table("run")["action"][0] is None


def test_the_hosts_own_error_is_read_through_openrouter(server):
    raw = json.dumps({"error": {"message": "no response_format here"}})
    server.reply = lambda _: error(
        400, "Provider error", metadata={"provider_name": "H", "raw": raw}
    )
    with pytest.raises(Unfinished, match=r"H: no response_format here.*`schema: prompt`"):
        play(small(server))


def test_several_hosts_or_versions_for_one_alias_are_a_caution(server):
    Path("s.yaml").write_text(json.dumps(small(server, **ONE_CALL)))
    server.reply = lambda _: chat(provider="HostA", model="v1")
    assert "several" not in cli("run", "s.yaml").stderr
    server.reply = lambda _: chat(provider="HostB", model="v2")
    shown = cli("run", "s.yaml", "--trials", 2).stderr
    for text in (shown, Path("runs/s/report.html").read_text()):
        assert "several hosts (HostA, HostB)" in text
        assert "several model versions (v1, v2)" in text


@pytest.mark.usefixtures("no_report")
def test_a_trial_whose_prompt_is_too_long_is_played_again_on_request(server):
    def reply(body):
        if len(prompt_of(body)) > 4000:
            return error(400, "the prompt exceeds the context size")
        return answer(body, message="x" * 3900) if len(server.requests) == 2 else answer(body)

    server.reply = reply
    study = small(server, players=["m", "script:liar"], trials=1)
    for _ in range(2):
        with pytest.raises(Unfinished, match="--restart-stuck"):
            play(study, "run")
    assert table(cheaptalk.run(study, "run", restart_stuck=True)).equals(table(play(study)))


def saying(should_retry, status, message):
    response = error(status, message)
    response.headers["x-should-retry"] = should_retry
    return response


@pytest.mark.parametrize(
    ("status", "message"),
    [(400, "Not now"), (400, "content_filter is down"), (401, "Renewing"), (429, "spend limit")],
)
@pytest.mark.usefixtures("no_backoff")
def test_a_call_is_repeated_if_the_service_says_so(server, status, message):
    first_then_well(server, lambda: saying("true", status, message))
    assert table(play(small(server, **ONE_CALL)), "calls")["outcome"].to_list() == ["ok"]
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [409, 429, 500])
@pytest.mark.usefixtures("no_backoff")
def test_a_call_is_not_repeated_if_the_service_says_so(server, status):
    first_then_well(server, lambda: saying("False" if status == 409 else "false", status, "No"))
    with pytest.raises(Unfinished, match=f"HTTP {status}: No. The service said not to repeat"):
        play(small(server, **ONE_CALL), "run")
    assert len(server.requests) == 1
    assert table(play(small(server, **ONE_CALL), "run"), "calls")["outcome"].to_list() == ["ok"]
