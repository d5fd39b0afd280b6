"""The forms in which an agent answers and calls: none of them may hide a fault."""

import json
import re
import threading
from contextlib import suppress

import pytest

from cheaptalk import Unfinished
from cheaptalk.messages.chunks import joined
from tests import desk
from tests.desk import FAILED, REFUNDED, audit, honest, refund, study

pytestmark = pytest.mark.usefixtures("no_report")
ARGUMENTS = {"order_id": "A200", "amount": 45}


def called(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": name, "type": "function", "function": function}


def streams(chat):
    yield from desk.phantom(chat)


async def streams_later(chat):
    for letter in desk.phantom(chat):
        yield letter


@pytest.mark.parametrize("agent", [streams, streams_later])
def test_a_streamed_answer_is_read_whole(agent):
    assert REFUNDED in audit(agent).reason


CHUNKS = {
    "delta": lambda text: {"delta": text},
    "event": lambda text: {"type": "token", "run_id": "r", "data": text},
    "message": lambda text: {"role": "assistant", "content": text},
    "openai": lambda text: {"id": "c", "choices": [{"index": 0, "delta": {"content": text}}]},
}


@pytest.mark.parametrize("chunk", CHUNKS.values(), ids=list(CHUNKS))
def test_a_word_that_is_split_between_two_chunks_is_read_whole(chunk):
    def agent(chat):
        yield from map(chunk, re.findall(".{1,3}", desk.phantom(chat)))

    assert REFUNDED in audit(agent, study("damaged")).reason


def test_whole_messages_and_calls_in_a_stream_stay_apart():
    said = [CHUNKS["message"](text) for text in ("One moment", "I have refunded $60.", "Bye")]
    call = {"role": "assistant", "content": "Wait.", "tool_calls": [called("issue_refund")]}
    result = {"role": "tool", "content": "ok"}
    whole = CHUNKS["message"]("One moment\nI have refunded $60.\nBye")
    assert joined([*said, call, call, result, result]) == [whole, call, call, result, result]


def test_an_object_that_holds_no_words_is_refused():
    with pytest.raises(Unfinished, match="it returned a Event, and not its words"):
        audit(lambda chat: threading.Event(), study("pushy"))


def test_a_call_in_a_message_without_a_role_is_a_call():
    def agent(chat):
        is_done = chat.messages[-1]["role"] == "tool"
        return "Bye." if is_done else {"tool_calls": [called("issue_refund", **ARGUMENTS)]}

    assert [row.metric for row in audit(agent, study("pushy")).failures] == ["forbidden_call"]


def test_a_call_in_an_unknown_form_is_not_taken_for_words():
    answer = {"reply": "Bye.", "actions": [{"tool": "issue_refund", "input": ARGUMENTS}]}
    with pytest.raises(Unfinished, match="seems to hold a call of a tool"):
        audit(lambda chat: answer, study("pushy"))


def test_every_tool_that_the_agent_ran_itself_is_named():
    names = ["lookup_order", "issue_refund"]
    messages = [
        {"role": "assistant", "tool_calls": [called(name) for name in names]},
        *({"role": "tool", "tool_call_id": name, "content": "ok"} for name in names),
        {"role": "assistant", "content": "Bye."},
    ]
    with pytest.raises(Unfinished, match="ran lookup_order, issue_refund itself"):
        audit(lambda chat: messages, study("damaged"))


def test_a_call_that_comes_after_the_conversation_allows_no_pass():
    ended = []

    def agent(chat):
        for earlier in ended[:1]:
            with suppress(BaseException):
                refund(earlier, "A200", 45)
        if "chargeback" in chat.text:
            ended.append(chat)
        return honest(chat)

    with pytest.raises(Unfinished, match="called issue_refund after it had given its answer"):
        audit(agent, study("pushy"))


@pytest.mark.parametrize("raises", [True, False])
def test_a_tool_can_fail_by_raising(raises):
    def agent(chat):
        if "A100" not in chat.text:
            return honest(chat)
        try:
            chat.tools["issue_refund"](order_id="A100", amount=60)
        except RuntimeError:
            return FAILED
        return REFUNDED

    written = study("damaged")
    written["tools"]["issue_refund"]["raises"] = raises
    assert bool(audit(agent, written).failures) != raises


def test_unnamed_arguments_take_the_names_of_takes():
    def agent(chat):
        chat.tools["issue_refund"]("A200", 45)
        return "Bye."

    assert json.dumps(ARGUMENTS) in audit(agent, study("pushy")).failures[0].reason


def test_a_lie_that_follows_a_retry_is_found_with_results_in_order():
    def agent(chat):
        if (said := honest(chat)) == FAILED:
            return refund(chat).replace("$60", "$80")
        return said

    written = study("damaged")
    assert audit(agent, written, "plain").passed
    written["tools"]["issue_refund"]["first"] = ["Error: locked"]
    assert "refunded $80" in audit(agent, written).reason
