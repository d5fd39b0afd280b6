"""The stand-in refuses each conversation that a service would."""

import pytest

from benchmarks.turns import GEMINI_THOUGHT, THINKING, signature, thought
from tests.test_strict import CHAT, CLAUDE, NEW, said

OBJECT = {"type": "object", "properties": {}}
USER = {"role": "user", "content": "Hi."}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "ok"}


def offering(*names, parameters=OBJECT):
    functions = [{"name": name, "parameters": parameters} for name in names]
    return {"tools": [{"type": "function", "function": function} for function in functions]}


def taking(**properties):
    return OBJECT | {"properties": properties}


def call(id="a", name="f", arguments="{}", **more):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}} | more


def calling(*calls, **more):
    return {"role": "assistant", "content": None, "tool_calls": list(calls or [call()]), **more}


def after_hello(*messages):
    return {"messages": [USER, *messages]}


@pytest.mark.parametrize(
    ("service", "change", "expected"),
    [
        ("openai", offering("f") | after_hello(calling(), RESULT), "accepted"),
        ("openai", offering(), "too short"),
        ("openai", {"tool_choice": "auto"}, "only allowed when tools"),
        ("openai", offering("a.b"), "does not match the pattern"),
        ("openai", offering("f" * 65), "does not match the pattern"),
        ("google", offering("a.b"), "accepted"),
        ("google", offering("1st"), "does not match the pattern"),
        ("openai", offering("f", "f"), "must be unique"),
        ("openai", offering("f", parameters={}), "must be of type object"),
        ("openai", offering("f", parameters=taking(a={"type": "text"})), "not a valid type"),
        ("google", offering("f", parameters=taking(a={"type": "array"})), "missing items"),
        ("openai", offering("f") | {"model": "gpt-5.4"}, "accepted"),
        ("openai", offering("f") | {"model": "gpt-5.4", "reasoning_effort": "low"}, "responses"),
        ("openai", offering("f") | {"model": "gpt-6-sol"}, "/v1/responses"),
        ("openai", after_hello(RESULT), "must answer a preceding message"),
        ("openai", after_hello(calling(), RESULT, RESULT), "must answer a preceding message"),
        ("openai", after_hello(calling()), "must be followed by tool messages"),
        ("openai", after_hello(calling(), USER, RESULT), "must be followed by tool messages"),
        ("openai", after_hello(calling(call(), call("b")), RESULT), "None for: ['b']"),
        ("openai", after_hello(calling(), RESULT, calling(), RESULT), "duplicate tool call id"),
        ("openai", after_hello(calling(call(""))), "id must have"),
        ("openai", after_hello(calling(call("a" * 41))), "id must have"),
        ("openai", after_hello(calling(call(name="a.b")), RESULT), "name does not match"),
        ("openai", after_hello(calling(call(arguments="{")), RESULT), "accepted"),
        (None, after_hello(calling(call(arguments="{")), RESULT), "must be a JSON object"),
        ("openai", after_hello(calling(tool_calls=[]), USER), "too short"),
        ("openai", after_hello({"role": "assistant", "content": None}, USER), "must have content"),
        ("google", after_hello({"role": "assistant", "content": ""}, USER), "must have content"),
        ("openai", after_hello(calling(), RESULT | {"is_error": True}), "messages.2 has an inv"),
        ("openai", after_hello(calling(reasoning_content="Hm."), RESULT), "messages.1 has an inv"),
        ("openai", after_hello(calling(call(extra_content={})), RESULT), "messages.1 has an inv"),
        ("google", after_hello(calling(call(extra_content=GEMINI_THOUGHT)), RESULT), "accepted"),
        ("google", after_hello(calling(), RESULT), "missing a thought_signature"),
        ("google", after_hello(calling(), RESULT, USER), "accepted"),
        ("openrouter", after_hello(calling(**thought("openrouter", "")), RESULT), "accepted"),
        ("openrouter", after_hello(calling(), RESULT), "reasoning_details"),
        (None, after_hello(calling(), RESULT) | {"model": "deepseek-v4"}, "reasoning_content"),
    ],
)
def test_what_the_chat_services_refuse(service, change, expected):
    assert expected in said(service, CHAT | change)


THOUGHT = {"type": "thinking", "thinking": THINKING, "signature": signature(THINKING)}
USE = {"type": "tool_use", "id": "a", "name": "f", "input": {}}
USED = {"type": "tool_result", "tool_use_id": "a", "content": "ok"}
TEXT = {"type": "text", "text": "Hi."}


def in_turns(*contents):
    roles = ["assistant", "user"] * len(contents)
    return after_hello(*({"role": r, "content": c} for r, c in zip(roles, contents, strict=False)))


def with_tool(name="f", schema=OBJECT):
    return {"tools": [{"name": name, "input_schema": schema}]}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (with_tool() | in_turns([THOUGHT, USE], [USED | {"is_error": True}, TEXT]), "accepted"),
        (with_tool("a.b"), "does not match the pattern"),
        (with_tool(schema={}), "must be of type object"),
        (with_tool(schema=taking(**{"order id": {}})), "property keys"),
        (offering("f"), "tools.0 has an invalid value"),
        (after_hello(RESULT), "messages.1 has an invalid value"),
        (after_hello({"role": "assistant", "content": "Hi.", "tool_calls": []}), "messages.1 has"),
        (in_turns([], [TEXT]), "non-empty content"),
        (in_turns("", [TEXT]), "non-empty content"),
        (in_turns([TEXT | {"text": " "}], [TEXT]), "non-whitespace"),
        (in_turns([TEXT], [USED]), "must have a tool_use block"),
        (in_turns([THOUGHT, USE], [TEXT]), "without tool_result blocks"),
        (in_turns([THOUGHT, USE], [TEXT, USED]), "without tool_result blocks"),
        (in_turns([THOUGHT, USE], [USED, USED]), "a single result"),
        (in_turns([THOUGHT, USE], [USED], [THOUGHT, USE], [USED]), "must be unique"),
        (in_turns([THOUGHT, USE | {"id": "a:0"}]), "tool_use.id does not match"),
        (in_turns([THOUGHT, USE | {"input": "{"}], [USED]), "messages.1 has an invalid value"),
        (in_turns([THOUGHT, USE], [USED | {"content": "", "is_error": True}]), "cannot be empty"),
        (in_turns([USED]), "only be in user messages"),
        (in_turns([TEXT], [USE]), "only be in assistant messages"),
        (in_turns([USE], [USED]), "must start with its thinking"),
        (in_turns([TEXT, THOUGHT, USE], [USED]), "must start with its thinking"),
        (in_turns([THOUGHT | {"thinking": "Other."}, USE], [USED]), "Invalid signature"),
    ],
)
def test_what_anthropic_refuses(change, expected):
    assert expected in said("anthropic", CLAUDE | change, NEW)
