"""What an installation gives: completion in a shell, and a run where some wheels are missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cheaptalk.study import bundled_studies
from tests.conftest import cli

TAB = """
source ~/.bashrc
read -ra registered < <(complete -p cheaptalk)
for line in "$@"; do
  read -ra COMP_WORDS <<< "$line"
  [[ $line == *" " ]] && COMP_WORDS+=("")
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  "${registered[-2]}" cheaptalk
  echo "${COMPREPLY[*]}"
done
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not here")
def test_bash_completes_commands_options_and_studies(tmp_path):
    Path("demand.yaml").touch()
    offers = {
        "cheaptalk c": ["claims", "check", "compare"],
        "cheaptalk run demo --bu": ["--budget"],
        "cheaptalk estimate ": [*bundled_studies(), "demand.yaml"],
        "cheaptalk run dem": ["demo", "demand.yaml"],
        "cheaptalk run studies/": [],  # Bash then completes the path itself.
    }
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script = "cheaptalk --install-completion >&2" + TAB
    done = subprocess.run(
        ["bash", "-ec", script, "bash", *offers],
        env=os.environ | {"HOME": str(tmp_path), "PATH": path, "PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert [line.split() for line in done.stdout.splitlines()] == list(offers.values())
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"polars", "openai", "numpy", "cheaptalk.study.load"}


@pytest.mark.slow
def test_without_the_wheels_that_musl_lacks_only_charts_and_local_models_are_lost(tmp_path):
    Path("sitecustomize.py").write_text(
        "import sys; sys.modules.update(vl_convert=None, mistralrs=None)"
    )
    Path("s.yaml").write_text("{game: diners, players: ['script:liar', 'script:grim'], trials: 2}")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    cli("run", "s.yaml", "--out", "run", env=env)
    page = Path("run/report.html").read_text("utf-8")
    assert "This page has no charts" in page
    assert 'class="plot"' not in page
    assert "<table" in page
    refused = cli("report", "run", "--figures", "paper", env=env, expect=2)
    assert "figures need vl-convert-python" in refused.stderr
    assert "mistralrs" in cli("run", "demo", env=env, expect=2).stderr
