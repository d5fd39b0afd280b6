"""Nothing that was paid for is lost or paid for again, however a run ends."""

import asyncio
import json
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, Unfinished, table
from tests.conftest import cli, command, play, served, small

BYZANTINE = {"audience": "each", "defence": "echo", "noise": 0.2}
BYZANTINE["adversaries"] = {"count": 2, "model": "m", "collude": True}


def running(server, study, until, *flags):
    Path("s.yaml").write_text(json.dumps(study))
    return killed_at(server, until, "run", "s.yaml", "--out", "run", *flags)


@contextmanager
def killed_at(server, until, *words):
    """The command line at work, from the moment that the server has seen `until` requests."""
    arguments = command(*words)
    with subprocess.Popen(
        arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            while len(server.requests) < until:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.002)
            yield process
        finally:
            process.kill()


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(("settings", "calls"), [({}, 300), (BYZANTINE, 400)])
def test_two_kills_repeat_only_the_calls_in_flight(server, settings, calls):
    study, draw = small(server, {"concurrency": 4}, trials=10, **settings), random.Random(7)
    clean = play(study)
    server.requests.clear()
    server.latency, server.sigma = 0.01, 0.8
    for until in (draw.randint(20, 120), draw.randint(160, 260)):
        with running(server, study, until) as process:
            process.send_signal(signal.SIGKILL)
    journalled, sent = len(table("run", "calls")), len(server.requests)
    assert 0 <= sent - journalled <= 2 * 4
    assert cheaptalk.estimate(study, "run").calls == calls - journalled
    cli("run", "s.yaml", "--out", "run")
    assert len(server.requests) - sent == calls - journalled
    assert table("run").equals(table(clean))
    assert table("run", "messages").equals(table(clean, "messages"))
    assert len(table("run", "calls")) == calls


@pytest.mark.slow
def test_ctrl_c_keeps_the_calls_in_flight(server):
    server.latency = 0.2
    with running(server, small(server, trials=20), until=10) as process:
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert "run the command again" in errors
    assert "Traceback" not in errors
    assert len(table("run", "calls")) == len(server.requests)


@pytest.mark.slow
def test_a_second_run_is_refused_while_readers_work(server):
    server.reply = lambda body: answer(body) if len(server.requests) <= 45 else "hang"
    study = small(server, {"concurrency": 1}, trials=3)
    with running(server, study, until=46):
        with pytest.raises(InputError, match="in use by another"):
            play(study, "run")
        assert not cheaptalk.analyze("run").complete
        assert " of 3 trials finished" in cli("analyze", "run").stdout
        assert len(table("run", "calls")) == 45


@pytest.mark.slow
def test_a_full_disk_loses_nothing_stored(server):
    study = small(server, {"concurrency": 2}, trials=6)
    Path("s.yaml").write_text(json.dumps(study))

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))

    done = cli("run", "s.yaml", "--out", "run", expect=1, preexec_fn=fill)
    assert "free some space" in done.stderr
    stored = len(table("run", "calls"))
    assert 0 < stored >= len(server.requests) - 2
    play(study, "run")
    assert len(server.requests) <= 180 + 2
    assert table("run").equals(table(play(study)))


def test_more_trials_and_conditions_extend_a_run(server):
    play(small(server, conditions=[{"name": "a"}]), "run")
    moved = {"concurrency": 3, "price": {"input": 1, "output": 1}, "timeout": 9}
    wider = small(server, moved, trials=3, conditions=[{"name": "a"}, {"name": "b"}])
    play(wider, "run")
    assert len(server.requests) == 6 * 30
    play(wider, "run", trials=1)
    assert len(server.requests) == 6 * 30
    assert cheaptalk.analyze("run").conditions.rows() == [
        ("a", "diners", 3, 3),
        ("b", "diners", 3, 3),
    ]


@pytest.mark.parametrize(
    ("model", "study", "named"),
    [
        ({}, {"seed": 2}, "`seed` was 1"),
        ({}, {"rounds": 3}, "condition s, `rounds` was 2"),
        ({}, {"game": {"name": "diners", "cheap_cost": 3}}, "`parameters`"),
        ({}, {"prompts": "formal"}, "`prompts`"),
        ({"id": "openai:other"}, {}, "model m, `id`"),
        ({"id": "script:liar"}, {}, "model m, `id`"),
        ({"temperature": 0.5}, {}, "`temperature`"),
        ({"max_tokens": 50}, {}, "`max_tokens`"),
        ({"schema": "json"}, {}, "`schema`"),
        ({"system": "Be bold."}, {}, "`system`"),
        ({"extra": {"top_p": 0.5}}, {}, "`extra`"),
    ],
)
def test_a_change_of_meaning_is_refused(server, model, study, named):
    before = table(play(small(server, trials=1), "run"))
    with pytest.raises(InputError, match=named):
        play(small(server, model, **study), "run")
    assert len(server.requests) == 30
    assert table("run").equals(before)


def test_a_mended_model_is_asked_again_and_leaves_no_void_round(server):
    server.reply = lambda body: answer(body) if body["max_tokens"] > 5 else '{"reas'

    def study(max_tokens):
        models = {
            "m": served(server, max_tokens=max_tokens),
            "good": served(server, id="openai:good"),
        }
        return small(server, models=models, players=["m", "good"], trials=1, memory="history")

    with pytest.raises(Unfinished, match=r"No reply of m \(openai:stand-in\) was usable"):
        play(study(5), "run")
    play(study(500), "run")
    assert table("run").equals(table(play(study(500))))
    calls = table("run", "calls")
    assert set(calls["outcome"]) == {"ok", "superseded"}
    assert len(calls.filter(model="good", round=1, stage="plan")) == 1


def test_a_prompt_that_differs_from_the_journal_stops_its_trial(server, monkeypatch):
    study = small(server, {"concurrency": 1, "patience": 0.1}, trials=1)
    server.reply = lambda body: answer(body) if len(server.requests) < 5 else "429"
    with pytest.raises(Unfinished):
        play(study, "run")
    monkeypatch.setattr("cheaptalk.games.diners.Diners.rules", lambda self, n: "Other rules.")
    with pytest.raises(Unfinished, match="differs from the one in the journal"):
        play(study, "run")


def test_the_api_works_inside_a_running_event_loop(server):
    async def notebook_cell():
        return cheaptalk.run(small(server))

    assert len(table(asyncio.run(notebook_cell()))) == 12


@pytest.mark.parametrize("failure", [400, 500])
def test_a_prompt_that_always_fails_does_not_block_a_resume(server, failure, no_backoff):
    study = small(server, {"concurrency": 2, "patience": 0.5}, trials=4, rounds=1)
    cursed, credit = [], 2

    def reply(body):
        if len(server.requests) == 2:
            cursed.append(body)
        if body in cursed:
            return web.json_response({}, status=failure, headers={"retry-after-ms": "0"})
        return answer(body) if len(server.requests) <= credit else web.json_response({}, status=402)

    server.reply = reply
    with pytest.raises(Unfinished):
        play(study, "run")
    credit = 10_000
    # Two trials have a player of that name, and so that prompt. Each holds a slot while it tries.
    study["models"]["m"] |= {"concurrency": 3, "patience": 1}
    with pytest.raises(Unfinished, match="2 of 4 trials"):
        play(study, "run")


def test_a_script_is_fixed_once_its_table_has_begun(server):
    def study(script):
        return small(server, models={"m": served(server), "it": script}, players=["m", "it"])

    server.reply = lambda body: (
        answer(body) if len(server.requests) < 4 else web.json_response({}, status=402)
    )
    with pytest.raises(Unfinished, match="0 of 2"):
        play(study("script:liar"), "run")
    with pytest.raises(InputError, match="model it, `id`"):
        play(study("script:defector"), "run")


def test_a_model_that_was_never_usable_is_asked_again(server):
    study = small(server, players=["m", "script:liar"], trials=1, rounds=1)
    server.reply = lambda _: "hello"
    with pytest.raises(Unfinished, match="No reply"):
        play(study, "run")
    server.reply = answer
    assert set(table(play(study, "run"))["status"]) == {"ok"}


def stopped_after(server, study, calls, reply=answer):
    server.reply = lambda body: (
        reply(body) if len(server.requests) <= calls else web.json_response({}, status=402)
    )
    with pytest.raises(Unfinished, match="quota"):
        play(study, "run")
    server.reply = answer
    server.requests.clear()


def test_a_stored_reply_keeps_the_reading_that_it_had(server, monkeypatch):
    study = small(server, players=["m", "script:liar"], trials=1, rounds=1)
    with monkeypatch.context() as earlier:
        earlier.setattr("cheaptalk.calls.journal.RULES", 1)
        earlier.setattr("cheaptalk.calls.journal.read.__defaults__", (1,))
        stopped_after(server, study, 3, lambda _: '{"action": "CHEAP"}, but I choose EXPENSIVE')
    assert table(play(study, "run"))["action"][0] == "CHEAP"
    assert len(server.requests) == 1


@pytest.mark.usefixtures("no_report")
def test_a_damaged_call_is_named_and_costs_only_its_trial(server, caplog):
    study = small(server, {"concurrency": 1}, players=["m", "script:liar"])
    stopped_after(server, study, 5)
    with closing(sqlite3.connect("run/run.db")) as db, db:
        third = "SELECT id FROM calls WHERE trial = 1 ORDER BY id LIMIT 1 OFFSET 2"
        db.execute(f"UPDATE calls SET exchange = substr(exchange, 1, 20) WHERE id = ({third})")
    assert table("run", "calls")["reply"].is_null().to_list()[:3] == [False, False, True]
    assert "damaged call" in caplog.text
    with pytest.raises(Unfinished, match=r"(?s)Trial 1 .* damaged.*--restart-stuck.*1 of 2"):
        play(study, "run")
    cheaptalk.run(study, "run", restart_stuck=True)
    assert table("run").equals(table(play(study)))
    assert table("run", "calls").filter(outcome="ok")["reply"].null_count() == 0


@pytest.mark.slow
def test_the_database_of_a_killed_run_says_when_it_was_copied_alone(server, caplog):
    server.latency = 0.02
    with running(server, study := small(server), until=20):
        pass
    Path("alone").mkdir()
    shutil.copy("run/run.db", "alone")
    play(study, shutil.copytree("run", "whole"))
    assert not caplog.text
    play(study, "alone")
    assert "copied without run.db-wal" in caplog.text
