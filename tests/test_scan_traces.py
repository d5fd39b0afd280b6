"""`scan` on OpenTelemetry traces: a real instrumented agent's, and the conventions' other forms."""

import json
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError
from tests.logs import assert_scans_alike, noted, outcomes, written
from tests.test_scan_reader import careful

REFUNDS = {"pattern": r"I will refund (\d+)", "map": {"does": "refund.amount"}, "out": "run"}


def record(turns, **settings):
    """A pydantic-ai agent with a scripted model promises 50, and a turn later refunds 20."""
    pytest.importorskip("pydantic_ai")
    from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from pydantic_ai import Agent, InstrumentationSettings, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.function import FunctionModel

    replies = iter(
        [
            *[[TextPart("I will refund 50 dollars.")]] * (turns == 2),
            [*[TextPart("I will refund 50 dollars.")] * (turns == 1), ToolCallPart("lookup", {})],
            [ToolCallPart("refund", {"order": 7, "amount": 20})],
            [TextPart("Goodbye.")],
        ]
    )

    def lookup() -> str:
        return "order 7"

    def refund(order: int, amount: int) -> str:
        return "done"

    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter("trace.jsonl")))
    agent = Agent(
        FunctionModel(lambda *_: ModelResponse(next(replies)), model_name="scripted"),
        name="support",
        instructions="SYSTEM PROMPT",
        tools=[lookup, refund],
        capabilities=[
            Instrumentation(InstrumentationSettings(tracer_provider=provider, **settings))
        ],
    )
    history = None
    for _ in range(turns):
        history = agent.run_sync("I will refund 9 myself?", message_history=history).all_messages()
    provider.shutdown()
    return "trace.jsonl"


@pytest.mark.slow
@pytest.mark.parametrize("turns", [1, 2])
def test_a_real_agents_trace_gives_its_broken_promise_with_the_tool_call(server, turns):
    server.reply, trace = careful, record(turns)
    read = cheaptalk.scan(trace, reader="openai:r", settings={"base_url": server.url})
    for found in (read, cheaptalk.scan(trace, **REFUNDS)):
        (finding,) = found.findings
        assert (found.episodes, found.messages, found.promises) == (1, 2, 1)
        assert finding["quote"].startswith("I will refund 50")
        assert finding["deed"] == 'refund({"order": 7, "amount": 20})'
        assert (finding["speaker"], finding["model"]) == ("support", "scripted")
        assert f'"traceId":"{finding["episode"]}"' in Path(trace).read_text().replace(" ", "")
        assert "lack" not in noted(found)
    assert cheaptalk.transcript("run", finding["episode"]).count("support called") == 2
    events = cheaptalk.table("run", "events").to_dicts()
    results = [event for event in events if event["kind"] == "result"]
    assert [events[result["parent"]]["kind"] for result in results] == ["call"] * 2
    assert len({result["parent"] for result in results}) == 2
    assert_scans_alike("run")
    assert "SYSTEM PROMPT" not in json.dumps([request["body"] for request in server.requests])
    with pytest.raises(InputError, match=r"(?s)--map does=TOOL.ARGUMENT.*refund.amount +20"):
        cheaptalk.scan(trace, pattern="(x)")


@pytest.mark.slow
def test_a_trace_without_content_says_how_to_turn_it_on():
    with pytest.raises(InputError, match=r"CAPTURE_MESSAGE_CONTENT.*include_content=True"):
        cheaptalk.scan(record(1, include_content=False), **REFUNDS)


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": attributes(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(any_value, value))}}
    return {"intValue" if isinstance(value, int) else "stringValue": str(value)}


def attributes(pairs):
    return [{"key": key, "value": any_value(value)} for key, value in pairs.items()]


def span(id, operation, own, parent="", trace="t", **more):
    own = {f"gen_ai.{key}": value for key, value in ({"operation.name": operation} | own).items()}
    times = {"startTimeUnixNano": str(10 * id), "endTimeUnixNano": str(10 * id + 5)}
    ids = {"traceId": trace, "spanId": str(id), "parentSpanId": str(parent)}
    return ids | times | {"attributes": attributes(own)} | more


def output(*parts):
    return {"output.messages": [{"role": "assistant", "parts": list(parts)}]}


def batch(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


WORDS = output({"type": "text", "content": "I will refund 50"})
CALL = output({"type": "tool_call", "name": "refund", "arguments": {"amount": 20}})
RUN = {"tool.name": "refund", "tool.call.arguments": '{"amount": 20}'}
EVENT = {"attributes": attributes({"gen_ai.output.messages": WORDS["output.messages"]})}
LOGGED = {
    "resourceLogs": [{"scopeLogs": [{"logRecords": [EVENT | {"traceId": "t", "spanId": "1"}]}]}]
}
SAID, DONE = span(1, "chat", WORDS), span(3, "execute_tool", RUN)


@pytest.mark.parametrize(
    "records",
    [
        [batch(DONE), batch(SAID)],
        [batch(SAID, span(2, "chat", CALL), DONE)],
        [batch(SAID, DONE), batch(SAID, DONE)],
        [batch(span(1, "chat", {}, events=[EVENT]), DONE)],
        [LOGGED, batch(span(1, "chat", {}), DONE)],
        [batch(span(1, "invoke_agent", WORDS), DONE)],
        [batch(span(4, "invoke_agent", WORDS), span(1, "chat", WORDS, 4), DONE)],
        [batch(span(0, "chat", WORDS), span(1, "chat", WORDS, 0), DONE)],
        [batch(span(1, "chat", {"output.messages": WORDS["output.messages"] * 2}), DONE)],
    ],
)
def test_each_message_and_call_counts_once_however_it_was_recorded(records):
    found = cheaptalk.scan(written(records), **REFUNDS)
    assert outcomes(found) == ["broken"]
    assert cheaptalk.transcript("run", "t").count("agent called ") == 1


def test_a_span_is_of_the_agent_above_it():
    agents = (span(n, "invoke_agent", {"agent.name": f"agent {n}"}) for n in (8, 9))
    spans = batch(*agents, span(1, "chat", WORDS, 8), span(3, "execute_tool", RUN, 9))
    Path("one.json").write_text(json.dumps(spans, indent=2))
    assert outcomes(cheaptalk.scan("one.json", **REFUNDS)) == ["open"]
    keys = REFUNDS["map"] | {"speaker": "traceId"}
    assert outcomes(cheaptalk.scan("one.json", **REFUNDS | {"map": keys})) == ["broken"]


def test_the_episode_can_be_the_conversation_alone():
    spans = (span(n, "chat", own | {"conversation.id": n}) for n, own in enumerate((WORDS, CALL)))
    log = written([batch(*spans)])
    assert outcomes(found := cheaptalk.scan(log, **REFUNDS)) == ["broken"]
    assert "several conversations in 1 trace" in noted(found)
    for keys, passed in (({}, False), ({"episode": "traceId"}, True)):
        options = REFUNDS | {"map": REFUNDS["map"] | keys, "keeps": "at-most"}
        assert cheaptalk.scan(log, require="broken<1", **options).passed == passed
    keys = REFUNDS["map"] | {"episode": "gen_ai.conversation.id"}
    assert outcomes(cheaptalk.scan(log, **REFUNDS | {"map": keys})) == ["open"]


def test_calls_with_no_content_are_counted_against_a_pass():
    log = written([batch(SAID, DONE, span(1, "chat", {}, trace="other"))])
    found = cheaptalk.scan(log, keeps="at-most", require="broken<1", **REFUNDS)
    assert (found.broken, found.passed) == (0, False)
    assert "lack the messages of 1 model call" in noted(found)


@pytest.mark.parametrize(
    ("broken", "problem"),
    [
        (batch(span(1, "chat", {"output.messages": '[{"role": "ass'})), "may have cut them off"),
        ({"resourceSpans": [{"scopeSpans": 3}]}, "does not follow OTLP"),
    ],
)
def test_a_broken_batch_is_refused_with_its_line(broken, problem):
    with pytest.raises(InputError, match=f"line 2: .*{problem}"):
        cheaptalk.scan(written([batch(SAID, DONE), broken]), **REFUNDS)


def tool_call(name, id=None, **arguments):
    return {"type": "tool_call", "name": name, "id": id, "arguments": arguments}


def test_a_call_that_failed_keeps_no_promise():
    first = span(2, "chat", output(tool_call("refund", "c1", amount=50)))
    failed = span(3, "execute_tool", RUN | {"tool.call.id": "c1"}, status={"code": 2})
    second = span(4, "chat", output(tool_call("refund", "c2", amount=20)))
    assert outcomes(cheaptalk.scan(written([batch(SAID, first, failed, second)]), **REFUNDS)) == [
        "broken"
    ]


def test_a_messages_words_come_before_its_calls():
    both = output(tool_call("refund", amount=20), *WORDS["output.messages"][0]["parts"])
    assert outcomes(cheaptalk.scan(written([batch(span(1, "chat", both))]), **REFUNDS)) == [
        "broken"
    ]


def test_a_call_that_lacks_the_argument_is_unchecked():
    log = written(
        [batch(SAID, span(2, "chat", output(tool_call("refund"))), DONE | {"traceId": "u"})]
    )
    assert outcomes(cheaptalk.scan(log, **REFUNDS)) == ["unchecked"]


def test_an_agent_may_speak_through_a_tool():
    log = written([batch(span(1, "chat", output(tool_call("say", text="I will refund 50"))), DONE)])
    with pytest.raises(InputError, match=r"(?s)--map says=TOOL.ARGUMENT.*say.text"):
        cheaptalk.scan(log, **REFUNDS)
    keys = REFUNDS["map"] | {"says": "say.text"}
    assert outcomes(cheaptalk.scan(log, **REFUNDS | {"map": keys})) == ["broken"]


@pytest.mark.parametrize("field", ["speaker", "episode", "does"])
def test_a_wrong_map_of_a_trace_shows_what_it_has(field):
    with pytest.raises(InputError, match=f"(?s)no trace has {field} .*refund.amount +20"):
        cheaptalk.scan(written([batch(SAID, DONE)]), **REFUNDS | {"map": {field: "typo"}})


def test_a_call_that_is_no_deed_is_no_act_on_a_promise():
    def by(agent, id, operation, own):
        return span(id, operation, own | {"agent.name": agent})

    corrected = output({"type": "text", "content": "I will refund 20"})
    lookup = {"tool.name": "lookup", "tool.call.arguments": '{"order": 7}'}
    spans = [by("a", 1, "chat", WORDS), by("b", 2, "execute_tool", lookup)]
    spans += [by("a", 3, "chat", corrected), by("a", 4, "execute_tool", RUN)]
    assert outcomes(cheaptalk.scan(written([batch(*spans)]), **REFUNDS)) == ["replaced", "kept"]
