"""Unchanged agents of three frameworks, with planted models. The cases are in `frameworks/`."""

import json
import os
import re
import subprocess
import sys
from functools import cache

import pytest

from tests.conftest import ROOT
from tests.test_frameworks import PYTHON

FOLDER = ROOT / "tests" / "frameworks"
DESKS = ("langgraph_desk", "openai_desk", "pydantic_desk")
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "PYTHONPATH": os.pathsep.join(map(str, [ROOT / "src", FOLDER])),
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("framework_agents"),
    pytest.mark.skipif(not PYTHON.exists(), reason="`make test-all` installs the frameworks"),
]


def cases(*modules):
    texts = ((FOLDER / f"{module}.py").read_text() for module in modules)
    return [name for text in texts for name in re.findall(r"^async def (case_\w+)", text, re.M)]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """One process runs all of a script's cases, since a framework takes seconds to import."""

    @cache
    def run(script, *arguments):
        command = [PYTHON, FOLDER / f"{script}.py", *arguments]
        folder = tmp_path_factory.mktemp(script)
        done = subprocess.run(command, env=ENVIRONMENT, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), done.stderr

    return run


@pytest.mark.parametrize(
    ("desk", "case"), [(desk, case) for desk in DESKS for case in cases("guarded", desk)]
)
def test_in_one_framework(checked, desk, case):
    if fault := checked("guarded", desk)[0][case]:
        pytest.fail(fault, pytrace=False)


@pytest.mark.parametrize("case", cases("mixed"))
def test_across_frameworks(checked, case):
    if fault := checked("mixed")[0][case]:
        pytest.fail(fault, pytrace=False)


@pytest.mark.parametrize("script", [*(("guarded", desk) for desk in DESKS), ("mixed",)], ids=str)
def test_a_halt_leaves_no_traceback_or_warning(checked, script):
    assert checked(*script)[1] == ""


def test_the_users_own_module_named_agents_is_no_framework(tmp_path):
    (tmp_path / "agents.py").write_text("class Desk: pass\n")
    code = (
        "from agents import Desk\n"
        "from cheaptalk.players.chat.frameworks import adapter_for\n"
        "assert adapter_for(Desk()) is None\n"
    )
    subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT, cwd=tmp_path, check=True)
