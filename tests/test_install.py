"""What an installation gives, also outside a clone and where some wheels are missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cheaptalk.study import bundled_studies
from tests.conftest import ROOT, cli
from tests.test_manual import commands_of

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


def pip(*arguments):
    """It asks no index, since this environment has all that the build and the package need."""
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *offline], check=True)


def a_repository():
    for folder in ("src", "examples"):
        shutil.copytree(ROOT / folder, f"clone/{folder}", ignore=shutil.ignore_patterns("*.pyc"))
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, "clone")
    Path("clone/examples/.env").write_text("OPENAI_API_KEY=not-for-a-wheel")
    git = ["git", "-C", "clone", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--message", "All"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    return Path("clone").resolve()


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readmes_three_ways_in_work_outside_a_clone(source, tmp_path):
    pytest.importorskip("hatchling")
    clone, site = a_repository(), tmp_path / "site"
    if source == "wheel":
        pip("wheel", clone)
        pip("install", "--target", site, *Path().glob("*.whl"))
    else:
        pip("install", "--target", site, f"git+{clone.as_uri()}")
    shutil.rmtree(clone)
    assert not list(site.rglob(".env"))
    (site / "cheaptalk" / "examples" / "installed.txt").touch()
    env = os.environ | {"PYTHONPATH": str(site)}
    cli("init", "--examples", env=env)
    assert Path("examples/installed.txt").exists()
    ways = commands_of(ROOT / "README.md")[:3]
    assert [way.arguments[0] for way in ways] == ["scan", "audit", "rank"]
    for way in ways:
        way.assert_shows(cli(*way.arguments, expect=way.exit_code, env=env).stdout)
