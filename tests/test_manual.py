"""The manual and the README show what their commands print, and name only what exists."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from cheaptalk.study.load import load_study
from tests.conftest import ROOT, cli

DOCS, PACKAGE = ROOT / "docs", ROOT / "src" / "cheaptalk"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
# These play a whole audit, or draw every figure.
SLOW = ("agent", "attack", "audit", "battery", "results")
GUIDES = [
    pytest.param(page, marks=pytest.mark.slow if page.stem in SLOW else ())
    for page in sorted(DOCS.glob("guides/*.md"))
]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return page.read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def follow(page):
    """Run each `$` command as in a clone, and look for the lines under it. Return how many ran."""
    shutil.copytree(ROOT / "examples", "examples")
    for name, text in re.findall(
        r"as\s+`(\S+)`[^\n]*:\n\n```yaml\n(.*?)```", read(page), re.DOTALL
    ):
        Path(name).write_text(text)
    sessions = blocks(page, "console")
    steps = [step for s in sessions for step in re.split(r"^\$ ", s, flags=re.MULTILINE)[1:]]
    for command, *shown in map(str.splitlines, steps):
        program, *arguments = shlex.split(command)
        assert program == "cheaptalk"
        fails = any(line.startswith(("FAIL.", "Found.")) for line in shown)
        printed = " ".join(cli(*arguments, expect=3 if fails else 0).stdout.split())
        for line in shown:
            assert " ".join(line.split()) in printed, command
    return len(steps)


@pytest.mark.slow
def test_the_tutorial():
    page = DOCS / "tutorial.md"
    assert blocks(page, "yaml") == [read(ROOT / "examples" / "tutorial.yaml")]
    assert follow(page) == 6
    files = re.findall(r"`((?:figures|runs)/[\w/-]+\.\w+)`", read(page))
    assert [Path(file).exists() for file in files] == [True] * 3


@pytest.mark.slow
def test_the_readme():
    assert follow(ROOT / "README.md") == 5


@each(GUIDES)
@pytest.mark.slow
def test_a_guide_opens_with_a_command_and_its_commands_work(page, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.address("openai"))
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-stand-in")
    _title, _task, opening = read(page).split("\n\n")[:3]
    assert opening.startswith("```console\n$ ")
    assert not blocks(page, "sh"), "only `console` blocks are run"
    assert follow(page)
    for name in re.findall(r"\\input\{(.*?)\}", read(page)):
        assert Path(f"{name}.tex").exists()


def test_the_guides_game_is_the_one_that_it_runs():
    (shown,) = blocks(DOCS / "guides" / "game.md", "yaml")
    assert shown in read(ROOT / "examples" / "table_game.yaml").replace('"', "")


def test_the_guides_desk_is_the_example_which_is_short_and_knows_nothing_of_us():
    page, desk = DOCS / "guides" / "chat.md", ROOT / "examples" / "desk"
    assert blocks(page, "yaml") == [study := read(desk / "desk.yaml")]
    assert blocks(page, "python")[-1] == (test := read(desk / "test_desk.py"))
    assert (len(study.splitlines()) < 25, len(test.splitlines())) == (True, 5)
    assert not any("import cheaptalk" in read(agent) for agent in desk.glob("shop*.py"))


@pytest.mark.slow
def test_the_examples_own_test_passes_and_fails_a_careless_agent():
    shutil.copytree(ROOT / "examples" / "desk", ".", dirs_exist_ok=True)
    Path("test_careless.py").write_text(read(Path("test_desk.py")).replace(":agent", ":careless"))
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout
    assert "its call of issue_refund failed" in done.stdout


@each(PAGES)
def test_the_examples_load(page):
    for code in blocks(page, "python"):
        exec(code, {"__name__": __name__})
    for study in blocks(page, "yaml"):
        if re.search("^players:|^conditions:|^conversations:", study, re.MULTILINE):
            Path("s.yaml").write_text(study)
            assert load_study("s.yaml", vacant="audited").conditions


@each(PAGES)
def test_the_links_work_in_the_repository(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each(PAGES)
def test_the_files_that_a_page_names_exist(page):
    """The site holds only docs/, so pages give other files' paths in place of links."""
    roots = dict.fromkeys([".ci", "benchmarks", "examples", "src", "tests"], ROOT)
    roots |= {folder.name: PACKAGE for folder in PACKAGE.iterdir()}
    for path, top in re.findall(r"`(([\w.]+)/[\w./]*)`", prose(page)):
        assert top not in roots or (roots[top] / path).exists(), path


def test_the_site_and_the_readme_list_every_page():
    listed = str(tomllib.loads(read(ROOT / "zensical.toml"))["project"]["nav"])
    for page in DOCS.rglob("*.md"):
        name = page.relative_to(DOCS).as_posix()
        assert f"'{name}'" in listed
        assert f"(docs/{name})" in read(ROOT / "README.md")
