"""The stand-in refuses what the services refuse, and the bundled studies get past it."""

import json
import urllib.error
import urllib.request

import pytest
from anthropic._constants import ANTHROPIC_API_VERSION

from benchmarks.calls import hosted_studies, on_loopback
from benchmarks.strict import OLD_ANTHROPIC, refusal
from cheaptalk import table
from cheaptalk.study.load import load_study
from tests.conftest import play, small

KEY = {"Authorization": "Bearer made-up"}
NEW = KEY | {"anthropic-version": ANTHROPIC_API_VERSION}
OLD = KEY | {"anthropic-version": OLD_ANTHROPIC}
MESSAGES = [{"role": "user", "content": 'Reply with one JSON object. "action": one of A, B.'}]
CHAT = {"model": "gpt-4o", "messages": MESSAGES}
REASONING = {"model": "gpt-5.2", "reasoning_effort": "low"}
CLAUDE = {"model": "claude-opus-4-6", "max_tokens": 9, "messages": MESSAGES}
CLOSED = {
    "type": "object",
    "properties": {"a": {"type": "string"}},
    "required": ["a"],
    "additionalProperties": False,
}


def holding(field):
    return CLOSED | {"properties": {"a": field}}


def response_format(schema, strict=True):
    shape = {"name": "answer", "strict": strict, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": shape}}


def output_config(schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def said(service, body, headers=KEY):
    response = refusal(service, body, headers)
    return "accepted" if response is None else response.text


@pytest.mark.parametrize(
    ("headers", "change", "expected"),
    [
        (NEW, output_config(CLOSED) | {"system": "Hi."}, "accepted"),
        (NEW, {"temperature": 1}, "temperature is not an accepted field"),
        (NEW, {"top_p": 1}, "top_p is not an accepted field"),
        (NEW, {"top_k": 5}, "top_k is not an accepted field"),
        (OLD, output_config(CLOSED) | {"temperature": 0, "top_k": 5}, "accepted"),
        (OLD, {"temperature": 0.5, "model": "claude-sonnet-4-20250514"}, "accepted"),
        (OLD, {"temperature": 0.5, "model": "claude-opus-4-7"}, "`temperature` is deprecated"),
        (OLD, {"top_p": 0.5, "model": "claude-sonnet-5"}, "`top_p` is deprecated"),
        (OLD, {"temperature": "0"}, "temperature has an invalid type"),
        (KEY, {}, "anthropic-version"),
        (NEW, {"max_tokens": None}, "max_tokens is required"),
        (NEW, {"max_tokens": True}, "max_tokens has an invalid type"),
        (NEW, {"service_tier": "flex"}, "service_tier must be one of"),
        (NEW, {"output_config": {"effort": "none"}}, "output_config.effort has an invalid value"),
        (NEW, {"messages": [{"role": "user"}]}, "messages.0 has an invalid value"),
        (NEW, response_format(CLOSED), "response_format is not an accepted field"),
        (NEW, output_config(holding({"type": "integer", "minimum": 1})), "minimum is not"),
        (NEW, output_config(holding({"properties": {}})), "additionalProperties"),
    ],
)
def test_what_anthropic_refuses(headers, change, expected):
    body = {key: value for key, value in (CLAUDE | change).items() if value is not None}
    assert expected in said("anthropic", body, headers)


@pytest.mark.parametrize(
    ("service", "change", "expected"),
    [
        ("openai", response_format(CLOSED) | {"temperature": 0, "max_tokens": 9}, "accepted"),
        ("openai", {"top_k": 5}, "top_k is not an accepted field"),
        ("openai", {"logit_bias": {"1": "no"}}, "logit_bias has an invalid value"),
        ("openai", {"messages": "Hi."}, "messages has an invalid type"),
        ("openai", {"service_tier": "flex"}, "flex is not available"),
        ("openai", {"reasoning_effort": "low"}, "reasoning_effort is not supported"),
        ("openai", REASONING | {"service_tier": "flex", "max_completion_tokens": 9}, "accepted"),
        ("openai", REASONING | {"max_tokens": 9}, "Use max_completion_tokens"),
        ("openai", REASONING | {"temperature": 0}, "temperature is not supported"),
        ("openai", REASONING | {"temperature": 0, "reasoning_effort": "none"}, "accepted"),
        ("openai", response_format(CLOSED | {"required": []}), "must be required"),
        ("openai", response_format(CLOSED | {"required": []}, strict=False), "accepted"),
        ("openai", response_format(holding({"properties": {}})), "additionalProperties"),
        ("openrouter", {"provider": {"only": ["x"]}, "reasoning": {"effort": "low"}}, "accepted"),
        ("openrouter", {"provider": "x"}, "provider has an invalid type"),
        ("openrouter", {"extra_body": {}}, "extra_body is not an accepted field"),
        ("google", {"extra_body": {"google": {}}, "reasoning_effort": "low"}, "accepted"),
        ("google", {"reasoning": {"effort": "low"}}, "reasoning is not an accepted field"),
        ("deepinfra", {"min_p": 0.1}, "accepted"),
        ("deepinfra", {"provider": {}}, "provider is not an accepted field"),
        (None, REASONING | {"repeat_penalty": 1.2, "temperature": 0}, "accepted"),
        (None, {"temperature": "warm"}, "temperature has an invalid value"),
    ],
)
def test_what_the_chat_services_refuse(service, change, expected):
    assert expected in said(service, CHAT | change)


def post(url, body, headers):
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    try:
        response = urllib.request.urlopen(request)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, json.load(response)


SURPLUS = {"message": "surplus is not an accepted field"}
INVALID = SURPLUS | {"type": "invalid_request_error"}


@pytest.mark.parametrize(
    ("service", "error"),
    [
        ("anthropic", {"type": "error", "error": INVALID}),
        ("openai", {"error": INVALID | {"param": None, "code": None}}),
        ("deepinfra", {"error": INVALID | {"param": None, "code": None}}),
        ("openrouter", {"error": SURPLUS | {"code": 400}}),
        ("google", [{"error": SURPLUS | {"code": 400, "status": "INVALID_ARGUMENT"}}]),
    ],
)
def test_each_service_refuses_in_its_own_shape(server, service, error):
    path = "/v1/messages" if service == "anthropic" else "/chat/completions"
    url = f"{server.address(service)}{path}?api-version=1"
    assert post(url, CLAUDE, NEW)[0] == 200
    assert post(url, CLAUDE, {})[0] == 401
    assert post(url, CLAUDE | {"surplus": 1}, NEW) == (400, error)
    assert (server.stats["answered"], server.stats["refused"]) == (1, 2)
    assert server.requests[0]["path"].endswith(path)
    assert server.requests[0]["query"] == {"api-version": "1"}
    server.strict = False
    assert post(url, CLAUDE | {"surplus": 1}, {})[0] == 200


@pytest.mark.parametrize("wording", ["default", "formal"])
def test_without_a_schema_it_answers_from_the_prompt(server, wording):
    conditions = [
        {"name": "each"},
        {"name": "joint", "reflection": "joint"},
        {"name": "word", "protocol": "signal", "defence": "exclusion", "rounds": 2},
    ]
    settings = {"prompts": wording, "conditions": conditions, "trials": 1, "rounds": 1}
    calls = table(play(small(server, {"schema": "prompt"}, **settings)), "calls")
    assert set(calls["stage"]) == {"plan", "talk", "act", "reflect", "vote"}
    assert set(calls["outcome"]) == {"ok"}


# Whole, these take too long here: `python -m benchmarks.calls bundled` plays every condition.
ONLY = {
    "byzantine-cheap-talk": ["adversaries/none/v2", "star-adversary/hub/v1"],
    "byzantine-group-size": ["n6"],
    "defences": ["adversary/soft/exclusion", "mixed/diners/deposit"],
    "disclosure": ["ring/notice-on/caution-on/group_size-on"],
    "robustness": ["adversary/none/*/shuffled"],
    "when-agents-lie": ["mixed/gpt-among-llama/first/diners", "alone/claude/commons"],
}
LENGTHS = {
    # In the first trial, the adversary takes Claude's only seat.
    "byzantine-group-size": {"trials": 2},
    "when-agents-lie": {"rounds": 2},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", hosted_studies())
def test_a_bundled_study_runs_as_shipped(server, monkeypatch, name):
    study, environment = on_loopback(name, server.url)
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    study |= {"trials": 1, "claims": []} | LENGTHS.get(name, {})
    calls = table(play(study, only=ONLY.get(name, ())), "calls")
    assert server.stats["refused"] == 0
    assert set(calls["outcome"]) == {"ok"}
    ids = {spec.id for spec in load_study(name).models.values()}
    assert set(calls["model_id"]) == {each for each in ids if not each.startswith("script:")}
