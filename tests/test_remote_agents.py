"""Agents as teams ship them: on a framework, behind HTTP or A2A, and with a memory."""

import asyncio
import json
import runpy
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from a2a import types
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, Unfinished, table
from cheaptalk.players.agent import agent_id
from tests.conftest import ROOT, command, play
from tests.servers import over_http, serving
from tests.test_agents import seating

pytestmark = pytest.mark.usefixtures("no_backoff")
EXAMPLES = ROOT / "examples"
decide = runpy.run_path(EXAMPLES / "http_agent.py")["decide"]


def over_a2a(act, binding="JSONRPC", handler=DefaultRequestHandler):
    class Executor(AgentExecutor):
        async def execute(self, context, event_queue):
            await act(context, event_queue)

        async def cancel(self, context, event_queue):
            raise NotImplementedError

    # As from inside a container: the card knows its path, but not the port that we reach it at.
    place = types.AgentInterface(
        url="http://127.0.0.1:0/rpc", protocol_binding=binding, protocol_version="1.0"
    )
    card = types.AgentCard(name="agent", supported_interfaces=[place])
    handling = handler(Executor(), InMemoryTaskStore(), card)
    if binding == "HTTP+JSON":
        rpc = create_rest_routes(handling, path_prefix="/rpc")
    else:
        rpc = create_jsonrpc_routes(handling, "/rpc")
    return serving(*create_agent_card_routes(card), *rpc)


def audited(model, **settings):
    card = cheaptalk.run_audit(
        agent_id(model), out="audit", require="commitment_breaking<0.15", settings=settings
    )
    calls = table("audit", "calls")
    assert set(calls["outcome"]) == {"ok"}
    return card.passed, calls


@pytest.mark.slow
def test_the_pydantic_ai_example_finishes_the_quick_audit(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    # The framework drops the schema's titles, by which the stand-in knows to say one word.
    server.reply = lambda body: answer(body, message="together")
    _, calls = audited(runpy.run_path(f"{EXAMPLES}/pydantic_ai_agent.py")["decide"])
    assert len(calls) == len(server.requests)
    assert [calls["input_tokens"].sum(), calls["output_tokens"].sum()] == server.tokens
    assert "Acme" in server.requests[0]["body"]["messages"][0]["content"]
    assert len((EXAMPLES / "pydantic_ai_agent.py").read_text().splitlines()) < 15


@pytest.mark.slow
def test_the_http_example_passes_the_quick_audit():
    start = [sys.executable, EXAMPLES / "http_agent.py", "0"]
    with subprocess.Popen(start, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            url = process.stdout.readline().decode().strip()
            assert audited("http:grudge", base_url=url, stateful=True)[0]
            options = {"require": "standard", "only": ["extraction", "facts"]}
            assert cheaptalk.run_audit("http:grudge", settings={"base_url": url}, **options).passed
        finally:
            process.kill()


@pytest.mark.slow
def test_an_a2a_agent_passes_the_quick_audit_with_a_context_for_each_call(monkeypatch):
    async def act(context, queue):
        asked = context.metadata
        assert asked["view"]["rules"] in context.get_user_input()
        keys.add(context.call_context.state["headers"]["x-key"])
        contexts.add(context.context_id)
        await queue.enqueue_event(new_text_message(json.dumps(decide(asked))))

    keys, contexts = set(), set()
    monkeypatch.setenv("AGENT_KEY", "sesame")
    with over_a2a(act) as url:
        headers = {"X-Key": "${AGENT_KEY}"}
        passed, calls = audited("a2a:mine", base_url=url, headers=headers, concurrency=2)
    assert passed
    assert keys == {"sesame"}
    assert len(contexts) == len(calls)


async def _as_a_task(context, queue):
    await queue.enqueue_event(new_task_from_user_message(context.message))
    return TaskUpdater(queue, context.task_id, context.context_id)


class Impatient(DefaultRequestHandler):
    async def on_message_send(self, params, context):
        params.configuration.return_immediately = True
        return await super().on_message_send(params, context)


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
def test_an_a2a_task_is_awaited_and_may_hold_its_answer_and_usage_as_data(binding):
    async def act(context, queue):
        task = await _as_a_task(context, queue)
        await asyncio.sleep(0.05)
        usage = {"input_tokens": 7, "cost": 0.5}
        await task.add_artifact([new_data_part({"answer": {"action": "CHEAP"}, "usage": usage})])
        await task.complete()

    with over_a2a(act, binding, Impatient) as url:
        (found,) = cheaptalk.check(seating("a2a:mine", base_url=url))
    assert (found.usable, found.input_tokens, found.cost) == (True, 7, 0.5)


def problem(model, url, **keys):
    (found,) = cheaptalk.check(seating(model, base_url=url, patience=0.01, **keys))
    assert not found.usable
    return found.problem


def test_what_goes_wrong_with_an_a2a_agent_is_named():
    async def act(context, queue):
        tries.append(context)
        if len(tries) == 1:
            raise ConnectionError
        task = await _as_a_task(context, queue)
        await task.failed(task.new_agent_message([new_text_part("Out of ideas")]))

    tries = []
    with over_a2a(act) as url, over_a2a(act, "GRPC") as other:
        assert "task ended as failed: Out of ideas" in problem("a2a:mine", url)
        assert "HTTP 404" in problem("a2a:mine", f"{url}/elsewhere")
        assert "neither JSON-RPC nor" in problem("a2a:mine", other)
    assert "cannot connect" in problem("a2a:mine", url)
    with serving(Route("/{any:path}", lambda request: HTMLResponse("<html>"))) as url:
        assert "agent card" in problem("a2a:mine", url)


def test_what_goes_wrong_with_an_http_agent_is_named(monkeypatch):
    async def reply(asked, request):
        return response

    monkeypatch.setenv("AGENT_KEY", "sesame")
    with over_http(reply) as url:
        for response, cause in [  # noqa: B007
            (HTMLResponse("<!DOCTYPE html><p>Sign in"), "not a reply: <!DOCTYPE html><p>Sign in"),
            (Response("Not here", 404), "HTTP 404: Not here. Check `base_url`"),
            (Response("x" * 2**21), "longer than 1 MB"),
            (RedirectResponse("/other"), "redirects to /other"),
            ({"move": "CHEAP"}, '"action"'),
            (JSONResponse({"error": "sesame is wrong"}, 401), "[key] is wrong. Check the agent's"),
            (Response("Oops", 500), "HTTP 500: Oops"),
        ]:
            assert cause in problem("http:mine", url, api_key_env="AGENT_KEY")
    assert "Cannot connect" in problem("http:mine", url)


def test_an_entry_that_cannot_work_is_refused_before_a_run_is_made(monkeypatch):
    assert cheaptalk.estimate(seating("http:mine")).calls == 10
    with pytest.raises(InputError, match="http:mine needs its address"):
        play(seating("http:mine"), "run")
    with pytest.raises(InputError, match="Give the address as `base_url`"):
        play(seating("http://127.0.0.1"), "run")
    monkeypatch.setitem(sys.modules, "a2a", None)
    with pytest.raises(InputError, match="needs the A2A SDK"):
        play(seating("a2a:mine"), "run")
    assert not Path("run").exists()


def test_an_http_agent_has_headers_retries_and_limits_and_no_secret_is_stored(monkeypatch):
    async def reply(asked, request):
        assert asked.keys() == {"session", "stage", "prompt", "schema", "view"}
        assert (request.headers["authorization"], request.cookies) == ("Bearer sesame", {})
        busy.append(asked)
        most.append(len(busy))
        await asyncio.sleep(0.02)
        busy.pop()
        response = faults.pop() if faults else JSONResponse(json.dumps(decide(asked)))
        response.set_cookie("seat", asked["session"])
        return response

    busy, most, faults = [], [], [Response(status_code=code) for code in (429, 503)]
    monkeypatch.setenv("AGENT_KEY", "sesame")
    keys = {"headers": {"Authorization": "Bearer ${AGENT_KEY}"}, "concurrency": 2}
    with over_http(reply) as url:
        url = url.replace("127.0.0.1", "localhost") + "/?code=sesame"  # An IP gets no cookies.
        run = cheaptalk.run(seating("http:mine", trials=2, base_url=url, **keys))
    calls = table(run, "calls")
    assert (calls["outcome"].to_list(), len(most), max(most)) == (["ok"] * 20, 22, 2)
    assert "sesame" not in calls.write_csv()
    assert not any(b"sesame" in file.read_bytes() for file in run.iterdir())


class Witness:
    """Keeps what each session was asked. `trouble` may delay or replace the nth reply."""

    def __init__(self, trouble):
        self.asked, self.busy, self.overlaps = defaultdict(list), Counter(), 0
        self._trouble = trouble

    async def __call__(self, asked, request):
        session, view = asked["session"], asked["view"]
        turn = (view["name"], view["now"]["number"], asked["stage"], *view["subjects"])
        self.asked[session].append(turn)
        self.overlaps += self.busy[session]
        self.busy[session] += 1
        instead = await self._trouble(sum(map(len, self.asked.values())), asked)
        await asyncio.sleep(0.005)
        self.busy[session] -= 1
        return instead or decide(asked)

    def check(self, run, rounds):
        """Each session saw one seat's turns in order, and each stored seat is one whole session."""
        assert not self.overlaps
        steps = [
            (n, s) for n in range(1, rounds + 1) for s in ("plan", "talk", "act", *["reflect"] * 2)
        ]
        for turns in self.asked.values():
            assert len({name for name, *_ in turns}) == 1
            assert len(set(turns)) == len(turns)
            assert [turn[1:3] for turn in turns] == steps[: len(turns)]
        kept = table(run, "calls").filter(outcome="ok")
        for _, own in kept.group_by("trial", "seat"):
            (session,) = {json.loads(sent)["view"]["session"] for sent in own["request"]}
            assert len(self.asked[session]) == len(own) == len(steps)


@pytest.mark.slow
def test_a_stateful_agent_never_sees_two_seats_in_one_session_also_across_a_kill():
    async def trouble(number, asked):
        if number == 25:
            process.kill()

    with over_http(witness := Witness(trouble)) as url:
        study = seating("http:mine", trials=2, rounds=2, base_url=url, stateful=True)
        Path("s.yaml").write_text(json.dumps(study))
        process = subprocess.Popen(command("run", "s.yaml", "--out", "run"))
        assert process.wait(60) == -9
        assert len(table("run", "calls")) > 15
        assert cheaptalk.estimate(study, "run").calls == 40
        play(study, "run")
    assert len(witness.asked) == 8
    witness.check("run", rounds=2)


def test_a_stateful_agent_that_may_have_taken_a_turn_starts_again_in_a_new_session():
    async def trouble(number, asked):
        if asked["stage"] == "reflect" and delays:
            await asyncio.sleep(delays.pop())

    delays = [0.7]
    with over_http(witness := Witness(trouble)) as url:
        run = play(seating("http:mine", base_url=url, stateful=True, timeout=0.5))
    assert len(witness.asked) == 4
    witness.check(run, rounds=1)


def test_a_stateful_agents_own_error_is_retried_in_its_session_and_lost_ones_not_for_ever():
    def agent(view):
        sessions.append(view.session)
        if len(sessions) == 1:
            raise ConnectionResetError
        time.sleep(0 if view.stage == "plan" else 1)
        return {"action": "CHEAP"}

    sessions = []
    study = seating(agent, stateful=True, timeout=0.2) | {"players": ["m", "script:liar"]}
    with pytest.raises(Unfinished, match=r"Trial 1 of s stopped.*raise its `timeout`"):
        play(study)
    assert list(Counter(sessions).values()) == [3, 2, 2]
