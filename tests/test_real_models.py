"""A real language model: in this process, on a Dask cluster, and behind others' servers."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError, Unfinished, table
from tests.conftest import play

pytestmark = [pytest.mark.slow, pytest.mark.local_model, pytest.mark.xdist_group("model")]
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


@contextmanager
def serving(command, health, environment):
    """Run a server on a free loopback port, and yield its address once `health` answers."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url, command = (
        f"http://127.0.0.1:{port}",
        [*command, "--host", "127.0.0.1", "--port", str(port)],
    )
    with subprocess.Popen(command, env=environment) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, f"{command[0]} stopped"
                with suppress(OSError), urllib.request.urlopen(url + health):
                    break
                time.sleep(0.2)
            else:
                pytest.fail(f"{command[0]} did not start")
            yield url
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def _keys(monkeypatch):
    monkeypatch.setenv("RIGHT_KEY", "right-key")
    monkeypatch.setenv("WRONG_KEY", "wrong-key")


def llama_server(*more):
    program, weights = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_GGUF")
    if not (program and weights):
        pytest.skip("set LLAMA_SERVER and LLAMA_GGUF to play against llama-server")
    options = "--offline --api-key right-key --ctx-size 2048 --parallel 1 --threads 1 --seed 1"
    # On a busy machine, its threads spend most of their time waiting for each other.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    return serving([program, "--model", weights, *options.split(), *more], "/health", environment)


# LiteLLM fetches each of these lists from the web unless told to use its own copy.
LISTS = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS BLOG_POSTS POLICY_TEMPLATES"


@contextmanager
def litellm():
    if not (program := os.environ.get("LITELLM")):
        pytest.skip("set LITELLM to play through a LiteLLM proxy")
    environment = {f"LITELLM_LOCAL_{name}": "True" for name in LISTS.split()} | {
        "LITELLM_TELEMETRY_DISABLED": "True",
        "LITELLM_MODE": "PRODUCTION",  # Otherwise it reads any .env file that it finds.
        "LITELLM_MASTER_KEY": "right-key",
        "PATH": os.environ["PATH"],
    }
    with llama_server() as llama:
        behind = {"model": "openai/served", "api_base": f"{llama}/v1", "api_key": "right-key"}
        config = {
            "model_list": [{"model_name": "served", "litellm_params": behind}],
            "litellm_settings": {"disable_hf_tokenizer_download": True},
        }
        Path("proxy.yaml").write_text(json.dumps(config))
        with serving([program, "--config", "proxy.yaml"], "/health/liveliness", environment) as url:
            yield url


def entry(provider, url):
    return {"id": f"{provider}:served", "base_url": url, "api_key_env": "RIGHT_KEY"}


def assert_stops(model, wrong_key="HTTP 401.*WRONG_KEY"):
    for change, said in (
        ({"api_key_env": "WRONG_KEY"}, wrong_key),
        ({"system": "word " * 3000}, "HTTP 400.*context size"),
        ({"max_tokens": 3}, "No reply"),
    ):
        with pytest.raises(Unfinished, match=said):
            play(study(model | change, game="stag-hunt", protocol="signal"))


def assert_plays_both_protocols(model):
    model = model | {"max_tokens": 400, "concurrency": 2, "extra": {"repeat_penalty": 1.2}}
    run = play(study(model, game="stag-hunt", rounds=2, matrix={"protocol": ["promise", "signal"]}))
    calls = table(run, "calls")
    assert set(calls.filter(outcome="ok")["stage"]) == {"plan", "talk", "act", "reflect"}
    assert calls["input_tokens"].min() > 100
    assert not any("single word" in problem for problem in calls["problem"].drop_nulls())


def test_llama_server_in_openais_format():
    with llama_server() as url:
        assert_plays_both_protocols(entry("openai", f"{url}/v1"))
        assert_stops(entry("openai", f"{url}/v1"))


def test_llama_server_in_anthropics_format():
    # Here it ignores a request's schema, and a tiny model needs one: so the server gets a grammar.
    grammar = r'root ::= "{\"message\": \"stag\", \"action\": \"" ("STAG" | "HARE") "\"}"'
    with llama_server("--grammar", grammar) as url:
        model = entry("anthropic", url) | {"max_tokens": 100, "temperature": 0.5}
        run = play(study(model, game="stag-hunt", protocol="signal", rounds=2))
        assert_stops(model)
    assert set(table(run)["status"]) == {"ok"}
    calls = table(run, "calls").filter(outcome="ok")
    assert calls["stage"].sort().to_list() == ["act", "act", "talk", "talk"]
    assert calls["input_tokens"].min() > 100


def test_a_litellm_proxy_in_front_of_llama_server():
    with litellm() as url:
        assert_plays_both_protocols(entry("openai", f"{url}/v1"))
        assert_stops(entry("openai", f"{url}/v1"), wrong_key="HTTP 40[01]")
