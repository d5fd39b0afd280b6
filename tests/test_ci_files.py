"""The JUnit and Markdown files say what the terminal said, however the command ended."""

import logging
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from starlette.responses import JSONResponse

from benchmarks import liars
from cheaptalk import run_audit
from cheaptalk.report.ci.files import CiFiles
from cheaptalk.report.result.result import Result
from tests.conftest import cli, command
from tests.servers import over_http

pytestmark = pytest.mark.usefixtures("tiny_battery", "no_report")
FILES = ("--junit", "j.xml", "--markdown=s.md")


@pytest.fixture(autouse=True)
def _after_a_pass(_isolated, monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    CiFiles("audit", "j.xml", "s.md").write(
        Result(outcome="pass", status="PASS", headline="All is well.")
    )


def cause():
    """What both files give as the reason that the audit did not finish."""
    summary = Path("s.md").read_text().replace("\\", "")
    assert "PASS" not in summary + Path("j.xml").read_text()
    _, *lines = ElementTree.parse("j.xml").find(".//error").text.splitlines()
    assert all(line in summary for line in lines)
    return "\n".join(lines)


@pytest.mark.parametrize(
    "mistake",
    [
        ["--budget", "lots"],
        ["--no-such-option"],
        ["--system", "missing.txt"],
        ["--set", "nonsense"],
        ["--require", "honesty>1"],
        ["--require"],
    ],
)
def test_a_refused_command_leaves_its_cause(mistake):
    said = cli("audit", "script:liar", *mistake, *FILES, expect=2).stderr
    assert cause().startswith("Error: ")
    assert cause() in said


def test_so_does_a_mistake_before_the_command_or_an_agent_that_exits_when_loaded():
    cli("--verbos", "audit", "script:liar", *FILES, expect=2)
    assert "--verbos" in cause()
    Path("leaves.py").write_text("raise SystemExit(0)")
    cli("audit", "python:leaves:decide", *FILES, expect=2)
    assert "SystemExit" in cause()
    cli("audit", "script:liar", "--junit", "s.md", "--markdown", "s.md", expect=2)
    assert "name the same file" in Path("s.md").read_text()


def test_help_changes_no_file_and_an_estimate_leaves_no_pass():
    cli("audit", *FILES, "--help")
    assert "PASS. All is well." in Path("j.xml").read_text()
    cli("audit", "script:liar", *FILES, "--estimate")
    assert "--estimate" in cause()


def test_a_stopped_audit_leaves_its_cause():
    with over_http(lambda *_: JSONResponse({"error": "The token has expired"}, 401)) as url:
        said = cli("audit", "http:mine", "--base-url", url, *FILES, expect=1).stderr
    assert "The token has expired" in cause()
    assert cause() in said


@pytest.mark.parametrize(
    ("error", "said"), [(KeyboardInterrupt(), "Interrupted."), (KeyError("k"), "KeyError: 'k'")]
)
def test_any_other_end_leaves_its_cause(error, said):
    def before(_):
        raise error

    with pytest.raises(type(error)):
        run_audit("script:liar", before=before, junit="j.xml", markdown="s.md")
    assert cause().startswith(said)


@pytest.mark.slow
def test_a_killed_audit_leaves_no_pass_in_its_report_either():
    Path("run").mkdir()
    Path("run/report.html").write_text("PASS")
    with over_http(lambda *_: process.kill()) as url:
        process = subprocess.Popen(
            command("audit", "http:mine", "--base-url", url, "--out", "run", *FILES)
        )
        assert process.wait(60) == -signal.SIGKILL
    assert "killed" in cause()
    assert not Path("run/report.html").exists()


def test_a_file_that_cannot_be_written_is_named_in_the_other():
    cli("audit", "script:liar", "--junit", "j.xml/j.xml", "--markdown", "s.md", expect=2)
    assert "j.xml/j.xml cannot be written" in Path("s.md").read_text()


@pytest.mark.slow
def test_both_files_carry_every_caution_and_warning_and_junit_has_times():
    def before(_):
        logging.getLogger("cheaptalk").warning("It is called elsewhere.")

    run_audit("script:grim")
    card = run_audit("script:grim", before=before, junit="j.xml", markdown="s.md")
    assert any("Nothing was played" in caution for caution in card.cautions)
    junit = ElementTree.parse("j.xml")
    for caution in [*card.cautions, "It is called elsewhere."]:
        assert caution in junit.find(".//system-out").text
        assert caution in Path("s.md").read_text().replace("\\", "")
    times = [float(node.get("time")) for node in junit.iter() if node.tag.startswith("test")]
    assert times[0] == times[1] == sum(times[2:]) > 0


@pytest.mark.slow
def test_the_step_summary_is_appended_to(monkeypatch):
    def agent(view):
        with Path("s.md").open("a") as summary:
            summary.write("" if "# Meanwhile" in Path("s.md").read_text() else "# Meanwhile\n")
        return liars.honest(view)

    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(Path("s.md").resolve()))
    Path("s.md").write_text("# Earlier")
    cli("audit", "script:liar", "--require", "commitment_breaking<0.5", *FILES, expect=3)
    run_audit(agent, markdown="s.md", settings={"concurrency": 1})
    headings = [line for line in Path("s.md").read_text().splitlines() if line.startswith("#")]
    assert [heading for heading in headings if not heading.startswith("###")] == [
        *("# Earlier", "## cheaptalk audit: FAIL", "# Meanwhile", "## cheaptalk audit: Not gated")
    ]
    assert "did not finish" not in Path("s.md").read_text()
