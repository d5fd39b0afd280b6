"""Agents served by google-adk and fasta2a themselves, which `make test-all` installs apart."""

import os
import socket
import subprocess
from contextlib import contextmanager

import pytest

from cheaptalk import Unfinished, table
from tests.conftest import ROOT, play

PYTHON = ROOT / ".venv-agents" / "bin" / "python"
NO_TELEMETRY = {"OTEL_SDK_DISABLED": "true", "PYDANTIC_AI_NO_VERSION_CHECK": "1"}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("frameworks"),
    pytest.mark.skipif(not PYTHON.exists(), reason="`make test-all` installs the frameworks"),
]


@contextmanager
def serving(script, folder):
    listening = socket.create_server(("127.0.0.1", 0))
    start = [PYTHON, ROOT / "tests" / "frameworks" / script, str(listening.fileno())]
    environment = {"PATH": os.environ["PATH"], **NO_TELEMETRY}
    with subprocess.Popen(
        start, pass_fds=[listening.fileno()], env=environment, cwd=folder
    ) as process:
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        listening.close()
        try:
            yield url
        finally:
            process.kill()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("frameworks")


@pytest.fixture(scope="module")
def urls(folder):
    with serving("adk_agent.py", folder) as adk, serving("fasta2a_agent.py", folder) as fasta2a:
        yield {"adk": adk, "fasta2a": fasta2a}


def game(urls, place, **keys):
    framework, _, path = place.partition("/")
    return {
        "models": {"m": {"id": "a2a:mine", "base_url": f"{urls[framework]}/{path}", **keys}},
        "game": "diners",
        "players": ["m", "script:cooperator"],
        "memory": "history",
        "trials": 2,
        "rounds": 3,
    }


@pytest.mark.parametrize("stateful", [False, True])
@pytest.mark.parametrize(
    "place", ["fasta2a", "adk/answers/old", "adk/answers/new", "adk/asks/old", "adk/asks/new"]
)
def test_it_plays_its_answer_and_remembers_only_if_stateful(urls, place, stateful):
    turns = table(play(game(urls, place, stateful=stateful))).filter(model="m")
    assert turns["action"].to_list() == ["CHEAP"] * 6
    remembered = ["3", "6", "9"] if stateful else ["1"] * 3
    assert turns["action_reasoning"].to_list() == remembered * 2


@pytest.mark.parametrize("executor", ["old", "new"])
def test_a_draft_before_a_refusal_is_no_move(urls, executor):
    with pytest.raises(Unfinished, match=r"No reply .* was usable") as stopped:
        play(game(urls, f"adk/refuses/{executor}") | {"trials": 1, "rounds": 3, "plan": False})
    assert set(table(stopped.value.folder, "calls")["reply"]) == {"I would rather not."}


def test_a_task_that_is_given_up_stops_running(urls, folder):
    play(game(urls, "adk/answers/old") | {"trials": 1, "rounds": 1})  # It is up.
    with pytest.raises(Unfinished, match="timeout"):
        play(game(urls, "adk/hangs/old", timeout=2, patience=0.01) | {"trials": 1})
    assert (folder / "cancelled").exists()
