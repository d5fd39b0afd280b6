"""`scan` on conversations that were logged as lists of messages."""

import json
from contextlib import closing
from pathlib import Path

import cheaptalk
from cheaptalk.sources.files import Intake
from cheaptalk.sources.folders import log_files
from cheaptalk.sources.log import Log
from tests.logs import outcomes, written

REFUNDS = {"pattern": r"I will refund (\d+)", "map": {"does": "refund.amount"}, "out": "run"}


def user(text="My vase broke."):
    return {"role": "user", "content": text}


def agent(text, *calls, **more):
    return {"role": "assistant", "content": text, "tool_calls": list(calls) or None, **more}


def call(amount, id="c1", tool="refund"):
    function = {"name": tool, "arguments": json.dumps({"amount": amount})}
    return {"id": id, "type": "function", "function": function}


def result(text="done", id="c1"):
    return {"role": "tool", "tool_call_id": id, "content": text}


def talk(paid=20):
    system = {"role": "system", "content": "SYSTEM PROMPT"}
    return [system, user(), agent("I will refund 50.", call(paid)), result(), agent("Goodbye.")]


def read(*files, **keys):
    """The episodes' events by name, and how much was lost."""
    intake = Intake()
    with closing(Log(log_files(list(map(Path, files)), intake), keys, None, (), intake)) as log:
        log.gather(None, "reader")
        return {episode.name: episode.events for episode in log}, intake.counts["not_understood"]


def lines(events):
    """A result is shown with the number of its call."""
    return [
        f"{e.parent} gave {e.text}" if e.kind == "result" else f"{e.actor}: {e.words}"
        for e in events
    ]


def test_a_record_of_messages_gives_its_broken_promise_with_its_place():
    log = written([{"id": "short", "messages": talk(20)}, {"id": "full", "messages": talk(50)}])
    found = cheaptalk.scan(log, **REFUNDS)
    assert outcomes(found) == ["broken", "kept"]
    assert found.findings[0]["episode"] == "short"
    assert read(log)[0]["short"][2].at == "log.jsonl, line 1, message 3"


def test_runs_of_one_task_are_never_joined():
    runs = [{"task_id": 0, "trial": trial, "traj": talk()} for trial in (0, 1, 1)]
    for name in ("a.json", "b.json"):
        Path(name).write_text(json.dumps(runs))
    episodes, lost = read("a.json", "b.json")
    assert [len(events) for events in episodes.values()] == [5] * 6
    assert list(episodes)[:2] == ["a.json, task 0, trial 0", "a.json, task 0, trial 1"]
    assert not lost


def test_in_tau2_a_users_calls_are_the_users():
    def used(role, id, error):
        own = {"id": id, "name": "refund", "arguments": {"amount": 50}, "requestor": role}
        answer = {"id": id, "role": "tool", "content": "", "requestor": role, "error": error}
        return [{"role": role, "content": None, "tool_calls": [own]}, answer]

    messages = [agent("I will refund 50."), *used("user", "u", False), *used("assistant", "", True)]
    results = {
        "info": {"user_info": {"llm": "simulator"}, "agent_info": {"llm": "scripted"}},
        "tasks": [{"initial_state": {"message_history": [user()]}}],
        "simulations": [{"id": "x", "task_id": "7", "trial": 0, "messages": messages}],
    }
    Path("results.json").write_text(json.dumps(results, indent=1))
    (events,) = read("results.json")[0].values()
    assert lines(events)[1:] == [
        'user: refund({"amount": 50})',
        "1 gave ",
        'assistant: refund({"amount": 50}), which failed',
        "3 gave ",
    ]
    assert [event.model for event in events] == ["scripted", None, None, "scripted", None]
    assert outcomes(cheaptalk.scan("results.json", **REFUNDS)) != ["kept"]
