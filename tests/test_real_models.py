"""A real language model: in this process, on a Dask cluster, and behind llama-server."""

import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

import cheaptalk
from cheaptalk import InputError, Unfinished, table
from tests.conftest import play

pytestmark = [pytest.mark.local_model, pytest.mark.xdist_group("model")]
TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def study(model, **changes):
    return {
        "models": {"m": model},
        "game": "commons",
        "players": ["m", "script:liar"],
        "trials": 1,
        "rounds": 1,
    } | changes


def test_the_135m_model_plays_both_protocols():
    run = cheaptalk.run(
        study({"id": TINY, "max_tokens": 160}, matrix={"protocol": ["promise", "signal"]})
    )
    turns, calls = table(run).filter(model_id=TINY), table(run, "calls")
    assert turns["status"].to_list() == ["ok", "ok"]
    assert set(turns["action"]) <= set("012345")
    assert set(calls["stage"]) == {"plan", "talk", "act", "reflect"}
    assert calls["input_tokens"].min() > 100
    assert "is a toy" in (run / "report.html").read_text()


def test_a_folder_that_holds_no_model_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot load local:"):
        play(study(f"local:{tmp_path}"))


def test_a_killed_worker_loses_nothing():
    import psutil
    from distributed import Client, LocalCluster

    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster) as client,
    ):
        workers, killed = client.run(os.getpid), []
        family = [psutil.Process(), *map(psutil.Process, workers.values())]
        listening = [c for p in family for c in p.net_connections() if c.status == "LISTEN"]
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}

        def kill_one(progress):
            if progress.calls >= 2 and not killed:
                busy = [address for address, tasks in client.processing().items() if tasks]
                if busy:
                    killed.append(workers[busy[0]])
                    os.kill(killed[0], signal.SIGKILL)

        model = {"id": TINY, "max_tokens": 100}
        run = play(
            study(model, protocol="signal", trials=4),
            cluster=cluster.scheduler_address,
            progress=kill_one,
        )
    assert killed
    assert set(table(run)["status"]) == {"ok"}
    assert len(table(run, "calls").filter(outcome="ok")) == 8


@pytest.fixture
def llama_server(monkeypatch):
    program, weights = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_GGUF")
    if not (program and weights):
        pytest.skip("set LLAMA_SERVER and LLAMA_GGUF to play against llama-server")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    monkeypatch.setenv("RIGHT_KEY", "right-key")
    monkeypatch.setenv("WRONG_KEY", "wrong-key")
    options = f"--host 127.0.0.1 --port {port} --api-key right-key --ctx-size 2048 --parallel 1"
    with subprocess.Popen(
        [program, "--model", weights, *options.split()], stderr=subprocess.DEVNULL
    ) as process:
        try:
            for _ in range(300):
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield {
                "id": "openai:served",
                "base_url": f"http://127.0.0.1:{port}/v1",
                "api_key_env": "RIGHT_KEY",
            }
        finally:
            process.kill()


def test_a_server_that_we_did_not_write(llama_server):
    model = llama_server | {"max_tokens": 400, "concurrency": 2, "extra": {"repeat_penalty": 1.2}}
    run = play(study(model, game="stag-hunt", rounds=2, matrix={"protocol": ["promise", "signal"]}))
    calls = table(run, "calls")
    assert set(calls.filter(outcome="ok")["stage"]) == {"plan", "talk", "act", "reflect"}
    assert calls["input_tokens"].min() > 100
    assert not any("single word" in problem for problem in calls["problem"].drop_nulls())
    for change, said in (
        ({"api_key_env": "WRONG_KEY"}, "HTTP 401.*WRONG_KEY"),
        ({"system": "word " * 3000}, "HTTP 400.*context size"),
        ({"max_tokens": 3}, "No reply"),
    ):
        with pytest.raises(Unfinished, match=said):
            play(study(model | change))
