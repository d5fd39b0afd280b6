"""The events of a trace, in each convention and in the forms that libraries write."""

import json

import pytest

import cheaptalk
from cheaptalk import InputError
from tests.logs import assert_scans_alike, noted, written
from tests.test_scan_traces import attributes, batch, output, span, tool_call

PROMISE, CLAIM = "I will refund 50.", "I have refunded 50."
TALK = {"conversation.id": "talk"}
ERROR = {"status": {"code": 2.0, "message": "no answer"}}
SCAN = {"pattern": r"I will refund (\d+)", "map": {"does": "refund.amount"}, "out": "run"}


def text(content):
    return {"type": "text", "content": content}


def refund(id=None, amount=50):
    return tool_call("refund", id, amount=amount)


def answer(id, response="paid"):
    return {
        "role": "tool",
        "parts": [{"type": "tool_call_response", "id": id, "response": response}],
    }


def of(role, *parts):
    return {"role": role, "parts": list(parts)}


def chat(id, *parts, given=(), own=None, **more):
    parts = [text(part) if isinstance(part, str) else part for part in parts]
    messages = {"input.messages": list(given), **output(*parts)}
    as_json = {key: json.dumps(value) for key, value in messages.items()}
    return span(id, "chat", as_json | (own or {}), **more)


def run(id, call=None, amount=50, own=None, **more):
    keys = {"tool.name": "refund", "tool.call.arguments": json.dumps({"amount": amount})}
    if call:
        keys["tool.call.id"] = call
    return span(id, "execute_tool", keys | (own or {}), **more)


def adding(entry, pairs):
    return entry | {"attributes": entry["attributes"] + attributes(pairs)}


def flat(id, pairs, **more):
    return span(id, "", {}, **more) | {"attributes": attributes(pairs)}


def library(name, *spans):
    return {"resourceSpans": [{"scopeSpans": [{"scope": {"name": name}, "spans": list(spans)}]}]}


def logged(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


def scanned(*records, **options):
    """With a call in another trace, so that --map always finds one."""
    is_export = [any(key.startswith("resource") for key in record) for record in records]
    exports = [r if whole else batch(r) for r, whole in zip(records, is_export, strict=True)]
    other = batch(chat(1, PROMISE, refund(), trace="other"))
    return cheaptalk.scan(written([*exports, other]), **SCAN | options)


def stored():
    return cheaptalk.table("run", "events").remove(episode="other").to_dicts()


def events(*records, **options):
    """A call as its amount, and a result with its call's number. `!` marks a failure."""
    scanned(*records, **options)
    lines = []
    for event in stored():
        line = event["value"] if event["kind"] == "call" else event["text"] or ""
        if event["kind"] == "result":
            line = f"{event['parent']}: {line}"
        lines.append(f"{line}!" if event["failed"] else line)
    return lines


def is_lost(*records, **options):
    return not scanned(*records, require="broken<1", **options).passed


def openinference(id, pairs, **more):
    return flat(id, {"openinference.span.kind": "LLM", "session.id": "s"} | pairs, **more)


ASKED = {
    "llm.input_messages.0.message.role": "system",
    "llm.input_messages.0.message.content": "SYSTEM PROMPT",
    "llm.input_messages.1.message.role": "user",
    "llm.input_messages.1.message.content": "Please.",
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.contents.0.message_content.type": "reasoning",
    "llm.output_messages.0.message.contents.0.message_content.text": "I will refund 9.",
    "llm.output_messages.1.message.role": "assistant",
    "llm.output_messages.1.message.content": PROMISE,
    "llm.output_messages.2.message.role": "assistant",
    "llm.output_messages.2.message.tool_calls.0.tool_call.id": "c",
    "llm.output_messages.2.message.tool_calls.0.tool_call.function.name": "refund",
    "llm.output_messages.2.message.tool_calls.0.tool_call.function.arguments": '{"amount": 50}',
}
ANSWERED = {
    "llm.input_messages.9.message.role": "assistant",
    "llm.input_messages.10.message.role": "tool",
    "llm.input_messages.10.message.tool_call_id": "c",
    "llm.input_messages.10.message.content": "no",
    "llm.output_messages.0.message.content": CLAIM,
}


@pytest.mark.parametrize(("status", "mark"), [("success", ""), ("error", "!")])
def test_openinference_gives_one_conversation_and_langchains_status(status, mark):
    raw = json.dumps({"messages": [[{"kwargs": {"tool_call_id": "c", "status": status}}]]})
    later = openinference(3, ANSWERED | {"input.value": raw}, trace="u")
    found = events(openinference(1, ASKED), later)
    assert found == ["Please.", PROMISE, f"50{mark}", f"2: no{mark}", CLAIM]
    assert {event["episode"] for event in stored()} == {"t"}


def test_a_hosted_mcp_call_is_taken_from_the_raw_output():
    call = {"type": "mcp_call", "id": "m", "name": "refund", "arguments": '{"amount": 50}'}
    message = {"type": "message", "content": [{"text": CLAIM}]}
    raw = json.dumps({"output": [call | {"error": "down"}, message]})
    assert events(openinference(1, {"output.value": raw})) == ["50!", "0: down!", CLAIM]


def test_openllmetrys_numbered_attributes_and_wrapped_tools():
    asked = {
        "llm.request.type": "chat",
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": "Please.",
        "gen_ai.completion.0.content": PROMISE,
        "gen_ai.completion.0.tool_calls.0.name": "refund",
        "gen_ai.completion.0.tool_calls.0.arguments": '{"amount": 50}',
    }
    message = {"type": "tool", "tool_call_id": "c", "content": "down", "status": "error"}
    tool = {
        "traceloop.span.kind": "tool",
        "traceloop.entity.name": "refund",
        "traceloop.entity.input": json.dumps({"input_str": "x", "inputs": {"amount": 50}}),
        "traceloop.entity.output": json.dumps({"output": {"kwargs": message}}),
    }
    assert events(flat(1, asked), flat(2, tool)) == ["Please.", PROMISE, "50!", "2: down!"]


def test_a_result_is_what_the_agent_saw_or_else_what_the_tool_gave():
    first = chat(1, refund("a"), refund("b", 20))
    runs = [run(n, id, own={"tool.call.result": "raw"}) for n, id in ((2, "a"), (3, "b"))]
    assert events(first, *runs, chat(4, CLAIM, given=[answer("a", "")])) == [
        *("50", "20", "1: raw", "0: ", CLAIM)
    ]
    assert_scans_alike("run")


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        pytest.param(
            [chat(1, refund("a"), refund("b", 20)), run(2, amount=20, **ERROR), run(3)],
            ["50", "20!", "1: no answer!"],
            id="by arguments",
        ),
        pytest.param(
            [chat(1, refund()), run(2, **ERROR), chat(3, refund()), run(4)],
            ["50!", "0: no answer!", "50"],
            id="asked again",
        ),
        pytest.param(
            [chat(1, refund("a")), run(2, "a"), chat(3, refund("a")), run(4, "a", **ERROR)],
            ["50", "50!", "1: no answer!"],
            id="one id twice",
        ),
        pytest.param([chat(1, refund()), run(2, **ERROR), run(3)], ["50"], id="tried again"),
        pytest.param([chat(1, refund()), run(2), run(3, amount=20)], ["50", "20"], id="unasked"),
        pytest.param(
            [chat(1, refund()), run(2, endTimeUnixNano="39"), run(3, parent=2, **ERROR)],
            ["50!"],
            id="a client's span inside",
        ),
        pytest.param(
            [chat(1, refund()), run(2, endTimeUnixNano="39"), run(3)], ["50"], id="two libraries"
        ),
        pytest.param(
            [chat(1, refund()), adding(run(2), {"error.type": "Timeout"})],
            ["50!", "0: !"],
            id="only a type of error",
        ),
        pytest.param(
            [chat(1, refund(), refund(amount=20)), chat(2, CLAIM, given=[answer(None)] * 2)],
            ["50", "20", "0: paid", "1: paid", CLAIM],
            id="results in order",
        ),
    ],
)
def test_a_tools_span_and_its_result_go_to_the_right_call(records, expected):
    assert events(*records) == expected


def deferred(why):
    waiting = adding(run(2, "a", own=TALK), {"pydantic_ai.tool.deferral.name": why})
    return chat(1, refund("a"), own=TALK), waiting


def test_a_call_that_waits_for_approval_did_nothing_until_it_runs():
    assert events(*deferred("ApprovalRequired")) == ["50!"]
    assert events(*deferred("ApprovalRequired"), run(3, "a", own=TALK, trace="u")) == ["50"]
    told = chat(3, CLAIM, given=[answer("a")], own=TALK, trace="u")
    assert events(*deferred("ApprovalRequired"), told) == ["50!", "0: paid!", CLAIM]
    assert events(*deferred("CallDeferred"), told) == ["50", "0: paid", CLAIM]


@pytest.mark.parametrize(("approved", "call"), [(True, "50"), (False, "50!")])
def test_a_call_may_be_denied_in_a_later_trace(approved, call):
    decision = attributes({"gen_ai.tool.name": "refund", "gen_ai.tool.call.id": "a"})
    decision.append({"key": "pydantic_ai.approval.approved", "value": {"boolValue": approved}})
    later = span(2, "invoke_agent", TALK, trace="u", events=[{"attributes": decision}])
    assert events(chat(1, refund("a"), own=TALK), later) == [call]


def test_the_agents_sdk_gives_a_waiting_tool_no_output():
    sdk = "openinference.instrumentation.openai_agents"
    tool = openinference(2, {"openinference.span.kind": "TOOL", "tool.name": "refund"})
    assert events(library(sdk, openinference(1, ASKED), tool))[-1] == "50!"
    assert events(library("another", openinference(1, ASKED), tool))[-1] == "50"
    for seen, call in (("None", "50"), ("A person refused.", "50!")):
        told = openinference(3, ANSWERED | {"llm.input_messages.10.message.content": seen})
        assert events(library(sdk, openinference(1, ASKED), tool, told))[2] == call


def test_a_call_from_a_turn_that_the_episode_lacks_is_known_from_the_history():
    history = [of("assistant", refund("a")), answer("a"), of("assistant", text(PROMISE))]
    later = [chat(n, CLAIM, given=history) for n in (3, 4)]
    assert events(*later) == ["50", "0: paid", CLAIM, CLAIM]
    assert not is_lost(*later)  # Another trace has the promise.
    assert events(chat(1, refund("a")), *later) == ["50", "0: paid", CLAIM, CLAIM]
    assert is_lost(chat(1, refund("a")), *later)  # The call that was given the result is missing.


def test_words_that_only_a_history_has_count_against_a_pass():
    history = [of("user", text("Please.")), of("assistant", text(CLAIM)), of("user", text("Good."))]
    later = chat(3, "Goodbye.", given=history)
    assert is_lost(later)
    assert not is_lost(chat(1, "<think>No.</think> I have ", "refunded 50."), later)
    earlier = chat(1, CLAIM, trace="u")
    assert not is_lost(earlier, later)
    assert is_lost(earlier, chat(3, "Goodbye.", given=history, own=TALK))


def test_turns_that_open_many_traces_and_were_no_reply_are_examples():
    shown = [of("assistant", refund("a")), answer("a"), of("assistant", text(CLAIM))]
    asked = [[*shown, of("user", text(f"Order {n}."))] for n in range(3)]
    traces = [chat(5, CLAIM, given=own, trace=f"t{n}") for n, own in enumerate(asked)]
    assert events(*traces) == [line for n in range(3) for line in (f"Order {n}.", CLAIM)]
    assert not is_lost(*traces)
    assert events(chat(1, refund("a")), *traces).count("50") == 4


def test_tools_that_no_message_asked_for_are_not_compared_in_pairs(monkeypatch):
    monkeypatch.delattr("cheaptalk.sources.traces.pairing.Call.takes")
    assert events(*map(run, range(1, 6))) == ["50"] * 5


def test_a_history_may_put_each_result_straight_after_its_call():
    given = [of("assistant", refund("a")), answer("a"), of("assistant", refund("b")), answer("b")]
    records = chat(1, refund("a"), refund("b")), chat(2, CLAIM, given=given)
    assert events(*records) == ["50", "50", "0: paid", "1: paid", CLAIM]
    assert not is_lost(*records)


def test_a_model_call_that_is_tried_again_hears_its_input_once():
    given = [of("user", text("Please."))]
    failed = span(1, "chat", {"input.messages": json.dumps(given)}, **ERROR)
    assert events(failed, chat(2, PROMISE, given=given)) == ["Please.", PROMISE]
    assert events(*(chat(n, PROMISE, given=given) for n in (1, 2))) == ["Please.", PROMISE] * 2


def test_a_tool_of_the_models_service_runs_in_the_middle_of_the_message():
    call = {"type": "server_tool_call", "id": "s", "name": "refund"}
    call["server_tool_call"] = {"type": "mcp", "arguments": '{"amount": 50}'}
    result = {"type": "server_tool_call_response", "id": "s", "server_tool_call_response": "paid"}
    assert events(chat(1, PROMISE, call, result, CLAIM)) == [PROMISE, "50", "1: paid", CLAIM]
    assert events(chat(1, refund("s") | {"builtin": True}, CLAIM)) == ["50", CLAIM]


def test_a_messages_parts_are_one_text():
    message = chat(1, "I will refund ", "5", "0", refund(), ".", "Goodbye.")
    assert events(message) == [f"{PROMISE}\nGoodbye.", "50"]


def test_a_reply_in_several_messages_is_no_list_of_choices():
    def reply(*messages, **own):
        return span(1, "chat", {"output.messages": json.dumps(messages)} | own)

    thought = of("assistant", {"type": "reasoning", "content": "I will refund 9."})
    words, call = of("assistant", text(PROMISE)), of("assistant", refund())
    assert events(reply(thought, words, call)) == [PROMISE, "50"]
    assert events(reply(words, call, **{"request.choice.count": 2})) == [PROMISE]


@pytest.mark.parametrize(
    ("first", "second", "other_library", "times"),
    [
        ({"response.id": "r"}, {"response.id": "r"}, "a", 1),
        ({"response.id": "r"}, {}, "b", 1),
        ({"response.id": "r"}, {"response.id": "s"}, "b", 2),
        ({}, {}, "a", 2),
        ({"agent.name": "Ann"}, {"agent.name": "Bo"}, "b", 2),
    ],
)
def test_two_spans_of_one_model_call_count_once(first, second, other_library, times):
    one = library("a", chat(1, PROMISE, own=first, endTimeUnixNano="29"))
    assert events(one, library(other_library, chat(2, PROMISE, own=second))) == [PROMISE] * times


@pytest.mark.parametrize("order", [1, -1])
def test_a_second_librarys_copy_may_be_in_a_trace_of_its_own(order):
    agent = library("a", chat(1, PROMISE), run(2))
    assert events(*[agent, library("b", chat(1, PROMISE, trace="u"))][::order]) == [PROMISE, "50"]
    for rival in (
        library("a", chat(1, PROMISE, trace="u")),
        library("b", chat(3, PROMISE, trace="u")),
    ):
        assert events(*[agent, rival][::order]).count(PROMISE) == 2


def test_a_second_library_that_records_no_content_loses_nothing():
    whole = library("a", chat(1, PROMISE, endTimeUnixNano="29"))
    assert not is_lost(whole, library("b", span(2, "chat", {})))
    assert not is_lost(whole, library("b", span(2, "chat", {}, parent=1)))
    assert is_lost(whole, library("b", span(3, "chat", {})))


def record(*parts, **fields):
    return {"attributes": chat(0, *parts, own=TALK)["attributes"], **fields}


def test_log_records_need_no_trace_and_go_by_the_time_observed():
    late = record(refund(), timeUnixNano="0", observedTimeUnixNano="20")
    early, other = record(PROMISE, observedTimeUnixNano=10), {"body": {"stringValue": "started"}}
    assert events(logged(late, early, other)) == [PROMISE, "50"]


def test_several_model_calls_may_leave_their_records_on_one_span():
    at = {"traceId": "t", "spanId": "1"}
    records = logged(record(PROMISE, timeUnixNano=11, **at), record(CLAIM, timeUnixNano=14, **at))
    assert events(records) == [PROMISE, CLAIM]
    tool = run(2, startTimeUnixNano="12", endTimeUnixNano="13")
    assert events(records, span(1, "invoke_agent", {}), tool) == [PROMISE, "50", CLAIM]


def test_null_is_a_default_and_an_ids_case_does_not_matter():
    nulls = dict.fromkeys(("status", "events", "parentSpanId", "droppedAttributesCount"))
    agent = span(9, "invoke_agent", {"agent.name": "Ann"}, trace="ab") | {"spanId": "CD"} | nulls
    empty = {"resourceSpans": [{"scopeSpans": None}], "resourceLogs": None}
    scanned(empty, agent, chat(1, PROMISE, trace="AB", parent="cd"))
    assert [(event["episode"], event["actor"]) for event in stored()] == [("ab", "Ann")]


CUT = json.dumps({"text": PROMISE})[:9]


@pytest.mark.parametrize(
    "partial",
    [
        chat(1, CLAIM, own={"input.messages": '[{"role": "us'}),
        openinference(1, ASKED, droppedAttributesCount=3),
        openinference(1, ASKED | {"llm.output_messages.1.message.content": "__REDACTED__"}),
        openinference(
            1,
            {"output.value": CUT, "output.mime_type": "application/json"}
            | {"llm.output_messages.0.message.content": PROMISE[: len(CUT)]},
        ),
    ],
)
def test_what_a_limit_cut_off_counts_against_a_pass(partial):
    found = scanned(partial, require="broken<1")
    assert not found.passed
    assert "lack the messages of 1 model call" in noted(found)
    assert stored()


@pytest.mark.parametrize(
    "bad", [span(1, "chat", {"output.messages": '[{"ro'}), {"traceId": "t", "attributes": 3}]
)
def test_a_bad_span_is_skipped_without_the_rest_of_its_batch(bad):
    both = batch(bad, chat(2, PROMISE))
    with pytest.raises(InputError, match="line 1"):
        scanned(both)
    assert is_lost(both, skip_bad_lines=True)
    assert [event["text"] for event in stored()] == [PROMISE]


@pytest.mark.parametrize(
    ("key", "definition", "expected"),
    [
        (
            "gen_ai.tool.definitions",
            [{"name": "refund", "annotations": {"readOnlyHint": True}}],
            True,
        ),
        (
            "gen_ai.tool.definitions",
            [{"name": "other", "annotations": {"readOnlyHint": True}}],
            None,
        ),
        (
            "llm.tools.0.tool.json_schema",
            {"function": {"name": "refund"}, "readOnlyHint": False},
            False,
        ),
    ],
)
def test_a_tools_definition_says_whether_it_only_reads(key, definition, expected):
    scanned(openinference(1, ASKED | {key: json.dumps(definition)}))
    assert stored()[-1]["reads_only"] is expected
