"""The tutorial and the README show what their commands print."""

import re
import shlex
import shutil
from pathlib import Path

from tests.conftest import ROOT, cli

STUDY = ROOT / "examples" / "tutorial.yaml"


def follow(page):
    """Run each `$` command, and look for the lines under it. Return how many there were."""
    sessions = re.findall(r"```console\n(.*?)```", page, re.DOTALL)
    steps = [step for s in sessions for step in re.split(r"^\$ ", s, flags=re.MULTILINE)[1:]]
    for command, *shown in map(str.splitlines, steps):
        program, *arguments = shlex.split(command)
        assert program == "cheaptalk"
        assert shown, command
        fails = shown[0].startswith("FAIL.")
        printed = " ".join(cli(*arguments, expect=3 if fails else 0).stdout.split())
        for line in shown:
            assert " ".join(line.split()) in printed
    return len(steps)


def test_the_tutorial():
    page = (ROOT / "docs" / "tutorial.md").read_text()
    (study,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert study == STUDY.read_text()
    Path("tutorial.yaml").write_text(study)
    assert follow(page) == 6
    files = re.findall(r"`((?:figures|runs)/[\w/-]+\.\w+)`", page)
    assert [Path(file).exists() for file in files] == [True] * 3


def test_the_readme():
    Path("examples").mkdir()
    shutil.copy(STUDY, "examples")
    assert follow((ROOT / "README.md").read_text()) == 3
