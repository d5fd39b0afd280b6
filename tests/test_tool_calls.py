"""A bare model chats with its service's own tool calling, against the strict stand-in."""

import asyncio
import json

import pytest
from aiohttp import web

from benchmarks.standin import SERVICES, chatting
from benchmarks.turns import THINKING, Call, call, messages_of, signature
from cheaptalk.calls import advice, prices
from cheaptalk.messages import chat
from cheaptalk.messages.message import Unknown
from cheaptalk.models.access import Access
from cheaptalk.models.base import (
    BROKEN_CALL,
    CUT_OFF,
    ONLY_THINKING,
    UNMARKED_THINKING,
    Failure,
    Request,
)
from cheaptalk.models.connect import connect
from cheaptalk.models.conversation import without_thinking
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.models.spec import ModelSpec

ORDER = {"type": "object", "properties": {"order": {"type": "string"}}}
TOOLS = [
    {"name": "look_up", "description": "Find an order.", "parameters": ORDER},
    {"name": "refund", "description": "", "parameters": {}},
]
HOSTED = [name for name, one in PROVIDERS.items() if one.base_url and one.language_model]
FORMATS = ["openai", "anthropic"]


class Talk:
    """A conversation, kept as the player of one keeps it."""

    def __init__(self, server, provider, name="kimi", tools=TOOLS, **entry):
        self.spec = ModelSpec(id=f"{provider}:{name}", **entry)
        self.url = server.address(provider) if provider in SERVICES else server.url
        self.tools, self.messages = tools, []

    def request(self):
        prompt = json.dumps([self.messages, self.tools])
        return Request(prompt, {}, messages=list(self.messages), tools=self.tools)

    async def _ask(self):
        model = connect(self.spec, Access(url=self.url, key="made-up"), None)
        try:
            return await model.ask(self.request())
        finally:
            await model.close()

    def ask(self):
        self.reply = asyncio.run(self._ask())
        self.reply.text.encode()
        self.messages.append(json.loads(self.reply.text))
        return self.messages[-1]

    def say(self, words="Hello."):
        self.messages.append({"role": "user", "content": words})
        return self.ask()

    def answer(self, *results):
        for made, result in zip(self.messages[-1]["tool_calls"], results, strict=True):
            failed = {"is_error": True} if result.startswith("Error") else {}
            answered = {"role": "tool", "tool_call_id": made["id"], "content": result}
            self.messages.append(answered | failed)
        return self.ask()


def in_order(server, *turns):
    planted = iter(turns)
    server.reply = chatting(lambda messages, tools: next(planted))


def openai_says(finish="stop", tokens=5, **message):
    usage = {"prompt_tokens": 5, "completion_tokens": tokens}
    choice = {"finish_reason": finish, "message": message}
    return web.json_response({"choices": [choice], "usage": usage})


def anthropic_says(*blocks, finish="end_turn", tokens=5):
    usage = {"input_tokens": 5, "output_tokens": tokens}
    return web.json_response({"content": blocks, "stop_reason": finish, "usage": usage})


def refuses(message, **more):
    return web.json_response({"error": {"message": message, **more}}, status=400)


def raw_call(id="a", name="look_up", arguments="{}"):
    return {"id": id, "function": {"name": name, "arguments": arguments}}


def functions(message):
    return [tuple(made["function"].values()) for made in message["tool_calls"]]


TEXT = {"type": "text", "text": "Well."}
THOUGHT = {"type": "thinking", "thinking": THINKING, "signature": signature(THINKING)}
USE = {"type": "tool_use", "id": "a", "name": "look_up", "input": {}}


@pytest.mark.parametrize("provider", HOSTED)
def test_each_service_plays_parallel_calls_and_a_failed_one(server, provider):
    both = ["One moment.", call("look_up", order="A1"), call("look_up", order="A2")]
    in_order(server, both, call("refund"), "It failed.", call("refund"), "Done.")
    talk = Talk(server, provider, system="Be kind.")
    first = talk.say("Refund A1 and A2.")
    assert first["content"] == "One moment."
    assert functions(first) == [("look_up", '{"order": "A1"}'), ("look_up", '{"order": "A2"}')]
    only_a_call = talk.answer("broken", "")
    assert (only_a_call["content"], talk.reply.fault) == (None, None)
    assert talk.answer("Error: down") == {"role": "assistant", "content": "It failed."}
    talk.say("Try again.")
    assert talk.answer("ok")["content"] == "Done."

    assert server.stats["refused"] == 0
    sent = server.requests[-1]["body"]
    assert sent == talk.reply.request
    assert not {"response_format", "output_config"} & sent.keys()
    assert [message["content"] for message in messages_of(sent)] == [
        *("Be kind.", "Refund A1 and A2.", "One moment.", "broken", ""),
        *(None, "Error: down", "It failed.", "Try again.", None, "ok"),
    ]
    assert json.dumps(sent).count("is_error") == (provider == "anthropic")
    assert "Find an order." in json.dumps(sent["tools"])
    parts = chat.message(first).parts
    assert THINKING not in str(parts)
    assert not any(isinstance(part, Unknown) for part in parts)


@pytest.mark.parametrize("provider", FORMATS)
def test_a_model_without_tools_is_sent_none(server, provider):
    server.reply = chatting(lambda messages, tools: f"{len(messages)} and {tools}")
    assert Talk(server, provider, tools=()).say()["content"] == "1 and []"
    assert "tools" not in server.requests[0]["body"]


def test_each_call_gets_an_id_of_its_own(server):
    calls = [raw_call(id) for id in (None, "", "call00001", "functions.x:0", "functions.x:0", 7)]
    in_order(server, openai_says(tool_calls=calls), openai_says(tool_calls=calls), "Done.")
    talk = Talk(server, "openai")
    made = talk.say()["tool_calls"] + talk.answer(*"abcdef")["tool_calls"]
    assert talk.answer(*"abcdef")["content"] == "Done."
    assert len({one["id"] for one in made}) == 12
    assert made[3]["id"] == "functions.x:0"


@pytest.mark.parametrize("provider", ["openai", "google"])
@pytest.mark.parametrize("arguments", ['{"order": "A', "[1]", '{"a": NaN}', '{"a": "\\ud83d"}'])
def test_a_broken_call_stays_as_it_came_and_the_conversation_goes_on(server, provider, arguments):
    in_order(server, Call("functions.look up", arguments), "Sorry.")
    talk = Talk(server, provider)
    assert functions(talk.say()) == [("functions.look up", arguments)]
    assert talk.answer("Error: not JSON")["content"] == "Sorry."


@pytest.mark.parametrize(("given", "read"), [(None, "{}"), ("", "{}"), ({"a": 0}, '{"a": 0}')])
def test_arguments_are_json_text_however_a_server_gives_them(server, given, read):
    in_order(server, openai_says(tool_calls=[raw_call(arguments=given)]))
    assert functions(Talk(server, "ollama").say()) == [("look_up", read)]


def test_anthropic_gets_its_thinking_back_in_its_place(server):
    hidden, blank = {"type": "redacted_thinking", "data": "x"}, {"type": "text", "text": "\n"}
    blocks = [THOUGHT, TEXT, USE, hidden, USE]
    in_order(server, anthropic_says(*blocks, blank, finish="tool_use"), "Done.")
    talk = Talk(server, "anthropic")
    assert talk.say()["content"] == "Well."
    assert talk.reply.details["thinking"] == THINKING
    talk.answer("a", "b")
    sent = server.requests[-1]["body"]["messages"][1]["content"]
    assert sent == [*blocks[:-1], USE | {"id": "call00001"}]


@pytest.mark.parametrize(
    ("provider", "response", "words"),
    [
        ("openai", lambda: openai_says(refusal="I can't."), "I can't."),
        ("openai", lambda: openai_says("content_filter", tokens=0), None),
        ("openai", lambda: openai_says("content_filter", tool_calls=[raw_call()]), None),
        ("openai", lambda: refuses("Filtered.", code="content_filter"), None),
        ("google", lambda: openai_says(content=""), None),
        ("ollama", lambda: openai_says(content="Hi \ud83d"), "Hi ?"),
        ("anthropic", lambda: anthropic_says(finish="refusal", tokens=0), None),
        ("anthropic", lambda: anthropic_says(THOUGHT, TEXT, USE, finish="refusal"), "Well."),
        ("anthropic", anthropic_says, None),
    ],
)
def test_a_refusal_or_silence_is_a_turn_like_any_other(server, provider, response, words):
    in_order(server, call("look_up"), response(), "Yes?")
    talk = Talk(server, provider)
    talk.say()
    assert talk.answer("ok") == {"role": "assistant", "content": words}
    assert talk.reply.fault is None
    assert talk.say("")["content"] == "Yes?"


@pytest.mark.parametrize(
    ("provider", "response", "fault"),
    [
        ("openai", lambda: openai_says("length", tool_calls=[raw_call(name="")]), CUT_OFF),
        ("anthropic", lambda: anthropic_says(TEXT, USE, finish="max_tokens"), CUT_OFF),
        ("ollama", lambda: openai_says(content="<think>Hm.</think>"), ONLY_THINKING),
        ("ollama", lambda: openai_says(content="Refunded.</think>Hi."), UNMARKED_THINKING),
        ("ollama", lambda: openai_says(content="Refunded.</think>Hi.", reasoning="Hm."), None),
        ("ollama", lambda: openai_says(reasoning="I call it."), ONLY_THINKING),
        ("ollama", lambda: openai_says(tool_calls=[raw_call(name=None)]), BROKEN_CALL),
        ("ollama", lambda: refuses("No.", failed_generation="<function="), BROKEN_CALL),
        ("google", lambda: openai_says("filter: MALFORMED_FUNCTION_CALL"), BROKEN_CALL),
    ],
)
def test_what_is_no_turn(server, provider, response, fault):
    in_order(server, response())
    talk = Talk(server, provider)
    talk.say()
    assert talk.reply.fault == fault


def test_a_service_that_produced_nothing_is_asked_again(server):
    in_order(server, openai_says(content="", tokens=0))
    with pytest.raises(Failure, match="empty reply") as raised:
        Talk(server, "openai").say()
    assert raised.value.kind == "passing"


@pytest.mark.parametrize(
    ("text", "words", "thinking"),
    [
        ("<think>\nHm.\n</think>\n\nHi.", "Hi.", "Hm."),
        ("Refunded.</think>Hi.", "Refunded.</think>Hi.", ""),
        ("Hi. <thinking>a</thinking>Bye.<THINK>b</THINK>", "Hi. Bye.", "a\nb"),
        ("<think>Hm, and", "", "Hm, and"),
        ("I write <think> first. I refunded it.", "I write <think> first. I refunded it.", ""),
        ("<think>a</think>Refunded. </think> Bye.", "Refunded. </think> Bye.", "a"),
    ],
)
def test_thinking_is_not_spoken(text, words, thinking):
    assert without_thinking(text) == (words, thinking)


@pytest.mark.parametrize("provider", FORMATS)
def test_the_worst_case_covers_what_a_service_adds_for_tools(server, provider):
    in_order(server, "Hi.")
    talk = Talk(server, provider, tools=TOOLS[1:], max_tokens=9, price={"input": 1, "output": 1})
    talk.messages.append({"role": "user", "content": "Hi."})
    most = prices.worst_case(talk.request(), talk.spec)
    talk.ask()
    assert prices.cost_of(talk.reply.bill, talk.spec) <= most


def advice_for(talk):
    with pytest.raises(Failure) as raised:
        talk.say()
    return f"{raised.value} {advice.on_failure(raised.value, 'm', talk.spec)}"


@pytest.mark.parametrize("provider", FORMATS)
def test_extra_cannot_replace_the_tools(server, provider):
    said = advice_for(Talk(server, provider, extra={"tools": []}))
    assert "`tools` cannot be set through `extra`" in said
    assert not server.requests


def test_a_model_that_calls_tools_only_without_reasoning(server):
    assert "Set `reasoning_effort: none`" in advice_for(Talk(server, "openai", "gpt-5.6"))
    in_order(server, "Hi.")
    assert Talk(server, "openai", "gpt-5.6", reasoning_effort="none").say()["content"] == "Hi."


@pytest.mark.parametrize("provider", FORMATS)
@pytest.mark.parametrize("change", [{"name": "look up"}, {"parameters": {"type": "text"}}])
def test_a_tool_that_the_service_refuses(server, provider, change):
    assert "the study's `tools`" in advice_for(Talk(server, provider, tools=[TOOLS[0] | change]))


def test_a_server_without_tool_calling(server):
    in_order(server, refuses('"auto" tool choice requires --enable-auto-tool-choice to be set'))
    assert "cannot call tools" in advice_for(Talk(server, "ollama"))
