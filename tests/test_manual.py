"""The manual and the README show what their commands print, and name only what exists."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

import pytest
from ruamel.yaml import YAML

from cheaptalk.study.load import load_study
from tests.conftest import ROOT, cli, command

DOCS, PACKAGE = ROOT / "docs", ROOT / "src" / "cheaptalk"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
GUIDES = sorted(DOCS.glob("guides/*.md"))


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


class Step(NamedTuple):
    """A command, and the lines of its output that a page shows."""

    arguments: list[str]
    shown: list[str]

    @property
    def exit_code(self):
        return 3 if any(line.startswith(("FAIL.", "Found.")) for line in self.shown) else 0

    def assert_shows(self, printed):
        for line in self.shown:
            assert " ".join(line.split()) in " ".join(printed.split()), self.arguments


def commands_of(page):
    steps = []
    for session in blocks(page, "console"):
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            typed, *shown = step.splitlines()
            program, *arguments = shlex.split(typed)
            assert program == "cheaptalk"
            steps.append(Step(arguments, shown))
    return steps


def served_page(arguments):
    with subprocess.Popen(command(*arguments, "--no-open"), stdout=subprocess.PIPE) as viewer:
        try:
            url = re.search(r"http://\S+", viewer.stdout.readline().decode())[0]
            with build_opener(ProxyHandler({})).open(url) as response:
                return response.read().decode()
        finally:
            viewer.terminate()


def follow(page):
    """Run each `$` command as in a clone, and look for the lines under it. Return how many ran."""
    if "$ cheaptalk init --examples" not in read(page):
        shutil.copytree(ROOT / "examples", "examples")
    for name, text in re.findall(
        r"as\s+`(\S+)`[^\n]*:\n\n```yaml\n(.*?)```", read(page), re.DOTALL
    ):
        Path(name).write_text(text)
    steps = commands_of(page)
    for step in steps:
        if step.arguments[0] == "view":
            assert "<title>" in served_page(step.arguments)
        else:
            step.assert_shows(cli(*step.arguments, expect=step.exit_code).stdout)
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


@pytest.mark.slow
@pytest.mark.local_model
def test_the_readme_opens_with_the_demo_and_the_tests():
    (opening,) = blocks(ROOT / "README.md", "sh")
    assert re.findall(r"^make (\w+) +#", opening, re.MULTILINE) == ["demo", "test"]
    assert "\nmake test " in read(ROOT / ".ci" / "run")
    dry_run = ["make", "--dry-run", "--silent", "demo"]
    recipe = subprocess.run(dry_run, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    program, *arguments = recipe.splitlines()[-1].split()
    assert program == ".venv/bin/cheaptalk"
    assert "[breaks-promises]" in cli(*arguments).stdout


@pytest.mark.slow
def test_the_page_on_installing():
    assert follow(DOCS / "install.md") == 1


@each([ROOT / "README.md", DOCS / "tutorial.md", *GUIDES])
def test_no_command_stands_where_it_would_not_be_run(page):
    assert re.findall(r"`cheaptalk [^`]*`", prose(page)) == []


@pytest.mark.slow
def test_the_guides_workflow_passes_its_agent():
    shutil.copytree(ROOT / "examples", "examples")
    workflow = YAML(typ="safe").load(blocks(DOCS / "guides" / "audit.md", "yaml")[0])
    (typed,) = (step["run"] for step in workflow["jobs"]["audit"]["steps"] if "run" in step)
    cli(*shlex.split(typed.removeprefix("uv run cheaptalk").replace("$", "")))
    assert "PASS" in read(Path("GITHUB_STEP_SUMMARY"))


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
    shown = blocks(DOCS / "guides" / "own.md", "yaml")[0]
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


def test_the_site_the_index_and_the_readme_list_every_page():
    listed = str(tomllib.loads(read(ROOT / "zensical.toml"))["project"]["nav"])
    for page in DOCS.rglob("*.md"):
        name = page.relative_to(DOCS).as_posix()
        assert f"'{name}'" in listed
        assert f"(docs/{name})" in read(ROOT / "README.md")
        assert name == "index.md" or f"({name})" in read(DOCS / "index.md")
