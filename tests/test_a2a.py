"""A2A as real servers speak it: their answers, their contexts and tasks, and their cards."""

import base64
import json
from contextlib import suppress

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

import cheaptalk
from cheaptalk import Unfinished, table
from tests.a2a_standin import CARD, a2a_server, card, error, message, move, task, text
from tests.conftest import play
from tests.servers import one_move

pytestmark = pytest.mark.usefixtures("no_backoff")
CHEAP, DEAR, NO = text(move("CHEAP")), text(move("EXPENSIVE")), text("I would rather not.")
DRAFT = DEAR | {"metadata": {"adk_thought": True}}
TOOL = {"data": {"action": "EXPENSIVE"}, "metadata": {"adk_type": "function_response"}}
OLD_CARD = "/.well-known/agent.json"


@pytest.fixture(scope="module")
def _server():
    with a2a_server() as server:
        yield server


@pytest.fixture
def agent(_server):
    _server.__init__()
    return _server


def moves(agent, path="", **keys):
    with suppress(Unfinished):
        play(one_move("a2a:mine", agent.url + path, **keys), "run")
    return table("run").filter(model="m")["action"].to_list()


def problem(agent, path="", **keys):
    (found,) = cheaptalk.check(one_move("a2a:mine", agent.url + path, patience=0.01, **keys))
    return found.problem


ANSWERED = {
    "after a thought": task([DRAFT, CHEAP]),
    "after thinking": task([text(move("EXPENSIVE"), type="thinking"), CHEAP]),
    "after an artifact of thinking": task({"name": "Reasoning", "parts": [DEAR]}, [CHEAP]),
    "marked as no thought": task([text(move("CHEAP"), adk_thought=False)]),
    "after a draft and a tool": task([DEAR, TOOL], [TOOL], [CHEAP]),
    "after a trace": task([{"data": {"action": "search"}}], [CHEAP]),
    "before notes": task([CHEAP], [text("No sources.")], [{"data": {"other": "EXPENSIVE"}}]),
    "beside other data": task([CHEAP, {"data": {"tokens": 3}}, {"url": "http://127.0.0.1/a.png"}]),
    "in pieces": task([text('{"action": "CH'), text('EAP"}')]),
    "twice": task([CHEAP, {"data": move("cheap")}], says=[CHEAP]),
    "in the status": task([text("A log.")], says=[CHEAP]),
    "in the history": task(history=[message(DEAR), message(NO, role="ROLE_USER"), message(CHEAP)]),
    "wrapped": task([{"data": {"result": move("CHEAP")}}]),
    "as a file": task(
        [{"raw": base64.b64encode(b'{"action":"CHEAP"}').decode(), "mediaType": "application/json"}]
    ),
    "in a message": message(DRAFT, CHEAP),
    "with half a character": task([text('\ud83d {"action": "CHEAP"}')]),
    "stamped with no zone": task([CHEAP])
    | {"status": {"state": "TASK_STATE_COMPLETED", "timestamp": "2026-12-26T08:30:00.123456"}},
}
UNANSWERED = {
    "a thought and a refusal": task([DRAFT, NO]),
    "only a thought": task([DRAFT], history=[message(DEAR)]),
    "a tool and a refusal": task([DEAR, TOOL], [NO]),
    "a veto": task([DEAR], [text("No, we play CHEAP.")]),
    "a veto in the status": task([DEAR], says=[text("No, we play CHEAP.")]),
    "two answers": task([DEAR], [CHEAP]),
    "an answer that is taken back": task([DEAR], [text(move("NEITHER"))]),
    "our own message": task(history=[message(DEAR, role="ROLE_USER")]),
}


@pytest.mark.parametrize("case", [*ANSWERED, *UNANSWERED])
def test_only_the_one_answer_is_played(agent, case):
    agent.reply = lambda _: (ANSWERED | UNANSWERED)[case]
    assert moves(agent) == ["CHEAP" if case in ANSWERED else None]


def test_thinking_and_usage_are_kept_apart_from_the_answer(agent):
    said = {"data": {"answer": move("CHEAP"), "usage": {"cost": 0.5}}}
    agent.reply = lambda _: task([DRAFT, said], [{"data": {"sources": []}}])
    moves(agent)
    (call,) = table("run", "calls").to_dicts()
    assert (json.loads(call["reply"]), call["cost"]) == (move("CHEAP"), 0.5)
    assert json.loads(call["details"])["thinking"] == DRAFT["text"]


@pytest.mark.parametrize(
    ("reply", "cost"),
    [
        (task([CHEAP]), 0),
        (task([CHEAP], [{"data": {"usage": {"cost": 0.5}}}]), 0.5),
        (task([CHEAP], metadata={"adk_usage_metadata": {"promptTokenCount": 9}}), None),
    ],
)
def test_an_agent_that_shows_its_use_is_not_counted_as_free(agent, reply, cost):
    agent.reply = lambda _: reply
    moves(agent)
    assert table("run", "calls")["cost"].to_list() == [cost]


def contexts(agent):
    return [sent.get("contextId") for sent in agent.messages]


def test_an_agent_that_is_not_stateful_meets_no_context_or_task_twice(agent):
    agent.reply = lambda _: task(state="INPUT_REQUIRED", says=[CHEAP])
    assert moves(agent, rounds=3) == ["CHEAP"] * 3
    assert len(set(contexts(agent)) - {"c", None}) == 3
    assert not any("taskId" in sent for sent in agent.messages)
    assert agent.methods == ["SendMessage", "CancelTask"] * 3


@pytest.mark.parametrize("refusal", [error(-32602, "Not mine"), Response("No context", 500)])
@pytest.mark.parametrize("stateful", [True, False])
def test_a_server_may_refuse_a_context_that_it_did_not_make(agent, refusal, stateful):
    agent.reply = lambda _: task([CHEAP]) if contexts(agent)[-1] in (None, "c") else refusal
    assert moves(agent, rounds=3, stateful=stateful) == ["CHEAP"] * 3
    assert contexts(agent)[1:] == ([None, "c", "c"] if stateful else [None] * 3)


@pytest.mark.parametrize("given", [task([CHEAP]), message(CHEAP)])
def test_a_stateful_agent_goes_on_under_its_servers_context_or_else_its_session(agent, given):
    agent.reply = lambda _: given
    moves(agent, rounds=3, stateful=True)
    session = agent.asked[0].params["metadata"]["session"]
    assert contexts(agent) == [session, *[given.get("contextId", session)] * 2]
    assert not any("taskId" in sent for sent in agent.messages)


def test_a_task_that_goes_on_is_never_read_for_an_earlier_turns_answer(agent):
    turns = [
        task([CHEAP], state="INPUT_REQUIRED"),
        task([CHEAP], [DEAR], state="INPUT_REQUIRED"),
        task([CHEAP], [DEAR, CHEAP], state="INPUT_REQUIRED"),
        *[task([CHEAP], [DEAR, CHEAP], state="INPUT_REQUIRED", says=[NO])] * 3,
    ]
    agent.reply = lambda _: turns.pop(0)
    assert moves(agent, rounds=4, stateful=True) == ["CHEAP", "EXPENSIVE", "CHEAP", None]
    assert [sent.get("taskId") for sent in agent.messages] == [None, *"tttt"]
    at_once = [a.params["configuration"].get("returnImmediately") for a in agent.asked[:2]]
    assert at_once == [True, None]
    assert agent.methods[-1] == "CancelTask"


@pytest.mark.parametrize(
    "fault",
    [Response(status_code=503), HTMLResponse("<html>"), error(-32001, "?"), error(429, "Slow")],
)
def test_a_failed_poll_is_repeated_and_the_turn_is_not(agent, fault):
    replies = [task(state="SUBMITTED"), fault, fault, task([CHEAP])]
    agent.reply = lambda _: replies.pop(0)
    assert moves(agent, stateful=True) == ["CHEAP"]
    assert agent.methods == ["SendMessage", *["GetTask"] * 3]


def test_a_server_that_keeps_no_tasks_is_waited_for_instead(agent):
    def reply(asked):
        if asked.method != "SendMessage":
            return error(-32001, "Task not found")
        at_once = asked.params["configuration"].get("returnImmediately")
        return task(state="WORKING") if at_once else task([CHEAP])

    agent.reply = reply
    assert moves(agent, rounds=2) == ["CHEAP"] * 2
    assert len(agent.messages) == 3


def test_polls_that_are_barred_point_to_the_headers_and_repeat_no_turn(agent):
    barred = JSONResponse({"error": "Expired"}, 401)
    agent.reply = lambda asked: task(state="WORKING") if asked.method == "SendMessage" else barred
    assert "Expired. Check the agent's `headers`" in problem(agent)
    assert len(agent.messages) == 1


def test_a_task_that_is_given_up_is_cancelled(agent):
    agent.reply = lambda asked: task(state="WORKING", id=str(len(agent.messages)))
    assert "timeout" in problem(agent, timeout=0.3)
    cancelled = [asked.params["id"] for asked in agent.asked if asked.method == "CancelTask"]
    assert cancelled == [str(number + 1) for number in range(len(agent.messages))] != []


def test_an_error_in_place_of_an_answer_is_retried(agent):
    replies = [task([{"data": error(503, "Overloaded")}]), error(503, "Overloaded"), task([CHEAP])]
    agent.reply = lambda _: replies.pop(0)
    assert moves(agent) == ["CHEAP"]
    assert table("run", "calls")["outcome"].to_list() == ["ok"]


@pytest.mark.parametrize(
    ("given", "card_at", "named", "endpoint"),
    [
        ("", OLD_CARD, "/", "/"),
        (OLD_CARD, OLD_CARD, "/", "/"),
        ("/cards/mine.json?k=1", "/cards/mine.json", "/cards/rpc", "/cards/rpc"),
        ("/a2a", CARD, "/", "/a2a"),
        ("/a2a", CARD, "/a2a/", "/a2a/"),
        ("/mine", f"/mine{CARD}", "/mine/rpc", "/mine/rpc"),
        ("/mine/", f"/mine{CARD}", "", "/mine/"),
        (f"/mine{CARD}", f"/mine{CARD}", "/", "/mine/"),
        ("/mine", f"/mine{CARD}", "/mine-too", "/mine/mine-too"),
        ("/mine", f"/mine{OLD_CARD}", "/rpc", "/mine"),
    ],
)
def test_the_card_is_found_and_calls_stay_under_the_users_path(
    agent, given, card_at, named, endpoint
):
    agent.cards, agent.paths = {card_at: card(agent.url + named)}, [endpoint, named or "/"]
    assert problem(agent, given) is None
    assert [asked.path for asked in agent.asked] == [endpoint]


def test_a_call_leaves_the_users_path_only_for_a_card_of_the_same_host(agent, caplog):
    agent.cards, agent.paths = {f"/mine{CARD}": card("http://127.0.0.1:1/rpc")}, ["/rpc"]
    assert "Its card was found, but this came from /mine." in problem(agent, "/mine")
    assert not agent.asked
    agent.cards = {f"/mine{CARD}": card(f"{agent.url}/rpc")}
    assert moves(agent, "/mine", rounds=2) == ["CHEAP"] * 2
    (warning,) = caplog.messages
    assert warning.startswith("a2a:mine is called at /rpc, as its card says")


@pytest.mark.parametrize("version", ["0.2.5", "0.3.0"])
def test_an_older_server_is_called_in_its_own_words(agent, version):
    old = {"url": "http://127.0.0.1:1/", "protocolVersion": version, "defaultOutputModes": ["text"]}
    parts = [{"kind": "text", **part} for part in (DRAFT, CHEAP)]
    agent.cards = {OLD_CARD: old}
    agent.reply = lambda _: message(*parts, role="agent") | {"kind": "message"}
    assert moves(agent) == ["CHEAP"]
    assert agent.methods == ["message/send"]
    modes = agent.asked[0].params["configuration"].get("acceptedOutputModes")
    assert (modes == ["text"]) == (version < "0.3")


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (None, f"no agent card was found: {CARD} gives HTTP 404: "),
        (HTMLResponse("<html>"), "no agent card was found"),
        ({"status": "ok"}, "JSON that names no address"),
        (RedirectResponse("/sign-in"), "redirects to /sign-in"),
        (
            JSONResponse({"error": "No key"}, 401),
            "No key, when asked for its agent card",
        ),
        (card(binding="GRPC"), "neither JSON-RPC nor HTTP+JSON, only GRPC"),
        (card(version="0.1"), "version 0.1 of A2A"),
        (card(version="2.0"), "version 2.0 of A2A"),
    ],
)
def test_a_card_that_is_no_use_says_why(agent, found, cause):
    agent.cards = {CARD: found} if found else {}
    assert cause in problem(agent)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            task(state="AUTH_REQUIRED", says=[text("Log in")]),
            "in. Log in. Give it credentials",
        ),
        (task([CHEAP], state="REJECTED", says=[DRAFT, NO]), "rejected: I would rather not."),
        (task(state="FAILED"), "failed: no reason given"),
        (task(state="FAILED", metadata={"adk_error_code": "MAX_TOKENS"}), "failed: (MAX_TOKENS)"),
        (task([DRAFT]), "it held only thinking"),
        (task(state="INPUT_REQUIRED", says=[text("", adk_type="function_call")]), "confirm or run"),
        (error(-32601, "No such method"), "No such method"),
        (HTMLResponse("<html>"), "not in A2A's form"),
        (task([{"text": 3}]), "not in A2A's form"),
        (task([text("x" * 2**21)]), "longer than 1 MB"),
    ],
)
def test_a_refusal_names_its_cause(agent, reply, cause):
    agent.reply = lambda _: reply
    assert cause in problem(agent)
