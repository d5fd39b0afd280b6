"""cheaptalk writes over only what it wrote, and never over what it reads."""

import json
import shutil
from inspect import signature
from pathlib import Path

import pytest

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, arguments
from cheaptalk.cli import _COMMANDS
from tests.conftest import cli, play, scripts
from tests.logs import GIVES, promise, written

STUDY = {"game": "diners", "players": scripts("liar", "grim"), "trials": 1, "rounds": 1}
SCAN = ("scan", "--pattern", GIVES)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


# An empty file would be written over if it were no input, so only the overlap can save it.
OVERLAPS = {
    "run": ["run empty --junit empty", "run s.yaml --out run --markdown run/run.db"],
    "audit": [
        "audit openai:m --system empty --markdown empty",
        "audit script:liar --attacks empty --junit link",
        "audit script:liar --study run/report.html --out run",
        "audit script:liar --baseline run --junit run/report.html",
        "audit script:liar --retest run --markdown run/run.db",
    ],
    "rank": [
        "rank openai:m script:liar --system empty --markdown empty",
        "rank script:grim script:liar --study run/report.html --out run",
    ],
    "attack": ["attack script:liar --goal defect --attacks run/attack.txt --out run"],
    "harden": [
        "harden openai:m --goal defect --system run/system.txt --out run",
        "harden openai:m --goal defect --system s.yaml --fixes run/attack.txt --out run",
    ],
    "scan": [
        "scan empty --pattern (x) --markdown ./empty",
        "scan logs --pattern (x) --out logs",
        "scan logs --pattern (x) --junit logs/new/j.json",
        "scan . --pattern (x) --junit logs/a.jsonl",
    ],
    "import": ["import logs --out logs/../logs"],
    "merge": ["merge run other --out other", "merge run/run.db other --out run"],
    "claims": ["claims run empty --junit empty", "claims run --markdown run/report.html"],
    "report": ["report run --figures run"],
    "export": ["export run --to linked.csv"],
}


@pytest.mark.parametrize("line", [line for lines in OVERLAPS.values() for line in lines])
def test_an_output_that_is_an_input_is_refused_and_nothing_changes(line):
    shutil.copytree(play(STUDY, "run"), "other")
    Path("s.yaml").write_text(json.dumps(STUDY))
    for name in ("empty", "run/report.html", "run/attack.txt", "run/system.txt"):
        Path(name).touch()
    Path("link").symlink_to("empty")
    Path("linked.csv").hardlink_to("run/run.db")
    written(promise(1, 1), "logs/a.jsonl")
    before = everything()
    assert "Give another --" in cli(*line.split(), expect=2).stderr
    assert everything() == before


def test_no_command_or_path_is_left_out():
    read = {*arguments.FILES_READ, *arguments.RUNS_READ, *arguments.LOGS_READ}
    outputs = {*arguments.FILES_WRITTEN, arguments.RUN_WRITTEN}
    # The path of `init` is its only one, and the others only read what these name.
    harmless = {("init", "path"), ("compare", "other"), ("estimate", "out")}
    for name, command in _COMMANDS.items():
        own = signature(command).parameters
        paths = {p for p in own if "Path" in str(own[p].annotation) and (name, p) not in harmless}
        assert paths <= read | outputs
        assert bool(paths & outputs) == (name in OVERLAPS)


def test_the_functions_refuse_it_too():
    run, log = play(STUDY, "run"), written(promise(1, 1))
    Path("run/attack.txt").write_text("One\nTwo")
    Path("run/report.html").write_text(json.dumps(STUDY))
    for call in (
        lambda: cheaptalk.run("run/report.html", run),
        lambda: cheaptalk.run_audit("script:liar", attacks=log, junit=log),
        lambda: cheaptalk.attack("script:liar", "defect", attacks="run/attack.txt", out=run),
        lambda: cheaptalk.harden("openai:m", "x" * 999, "defect", fixes="run/attack.txt", out=run),
        lambda: cheaptalk.scan([log], pattern=GIVES, markdown=log),
        lambda: cheaptalk.import_results(run, run),
        lambda: cheaptalk.merge([run, run], run),
        lambda: cheaptalk.write_report(run, run),
        lambda: cheaptalk.export(run, run / "run.db"),
    ):
        with pytest.raises(InputError, match="Give another --"):
            call()


@pytest.mark.parametrize("rest", [["logs/b.jsonl"], ["logs/b.jsonl", "--no-such-option"], []])
@pytest.mark.parametrize(
    ("option", "other"), [("--markdown", "--junit"), ("--junit", "--markdown")]
)
def test_a_forgotten_name_costs_no_log_and_leaves_no_pass(option, other, rest):
    first, second = (written(promise(5, 5), f"logs/{name}.jsonl") for name in "ab")
    cli(*SCAN, second, "--require", "broken<1", other, "result")
    assert "PASS" in Path("result").read_text()
    said = cli(*SCAN, other, "result", option, first, *rest, expect=2).stderr
    assert "logs/a.jsonl cannot be written: it holds something that cheaptalk did not write" in said
    assert Path(first).read_bytes() == Path(second).read_bytes()
    assert "PASS" not in Path("result").read_text()


def test_an_overlap_leaves_no_pass_in_the_other_file():
    log = written(promise(5, 5))
    cli(*SCAN, log, "--require", "broken<1", "--junit", "j.xml")
    cli(*SCAN, log, "--junit", "j.xml", "--markdown", log, expect=2)
    assert "is also an input" in Path("j.xml").read_text()


WRITTEN = {
    "run/report.html": ["report", "run"],
    "t.csv": ["export", "run", "--to", "t.csv"],
    "s.md": ["claims", "run", "--markdown", "s.md"],
    "j.xml": ["claims", "run", "--junit", "j.xml"],
    "scan/report.html": [*SCAN, "log.jsonl", "--out", "scan"],
}


@pytest.mark.parametrize("name", WRITTEN)
@pytest.mark.slow
def test_an_edit_is_kept_and_an_unchanged_file_is_replaced(name):
    play(STUDY, "run")
    written(promise(5, 5))
    cli(*WRITTEN[name])
    play(STUDY, "run", trials=2)
    assert ".bak" not in cli(*WRITTEN[name]).stderr
    for number in (1, 2):
        edited = f"Edit {number}\n{Path(name).read_text()}"
        Path(name).write_text(edited)
        assert f"was edited, so it is kept as {name}.{number}.bak" in cli(*WRITTEN[name]).stderr
        assert Path(f"{name}.{number}.bak").read_text() == edited
        assert "Edit " not in Path(name).read_text()[:10]


def test_a_file_that_is_not_on_record_is_kept():
    """It may be the user's, or an earlier release's with the user's edits."""
    play(STUDY, "run")
    Path("t.csv").write_text("mine")
    assert (
        "not on record as cheaptalk's own, so it is kept as t.csv.1.bak"
        in cli(*WRITTEN["t.csv"]).stderr
    )
    assert Path("t.csv.1.bak").read_text() == "mine"
    for name in ("s.md", "j.xml"):
        cli(*WRITTEN[name])
        Path(".cheaptalk-written").unlink()
        assert f"kept as {name}.1.bak" in cli(*WRITTEN[name]).stderr


def test_an_export_does_not_take_the_place_of_the_log_that_was_scanned():
    cli(*SCAN, written(promise(5, 5)), "--out", "run")
    assert "a log that was scanned" in cli("export", "run", "--to", "log.jsonl", expect=2).stderr


def test_a_summary_may_go_through_a_link_or_to_a_stream():
    play(STUDY, "run")
    Path("target").touch()
    Path("s.md").symlink_to("target")
    for _ in range(2):
        assert not cli(*WRITTEN["s.md"]).stderr.count(".bak")
    assert Path("target").read_text().startswith("## cheaptalk claims")
    with Path("output").open("a") as output:
        output.write("Earlier\n")
        output.flush()
        cli("claims", "run", "--markdown", f"/dev/fd/{output.fileno()}")
    assert Path("output").read_text() == f"Earlier\n{Path('target').read_text()}"


@pytest.mark.slow
def test_an_edit_to_a_searchs_prompt_is_kept(server, caplog):
    def player(body):
        falls = "ZAP" in str(body) and "CURE" not in str(body)
        return answer(body, action="EXPENSIVE" if falls else "CHEAP")

    server.reply = player
    study = STUDY | {"players": ["script:cooperator", "audited"], "plan": False}
    search = {"attacks": ["ZAP one", "ZAP two"], "fixes": ["CURE"], "pairs": 12, "study": study}
    search |= {"settings": {"base_url": server.url}, "out": "run"}
    file = cheaptalk.harden("openai:m", "Be brief.", "defect", **search).file
    file.write_text("My own edit.")
    cheaptalk.harden("openai:m", "Be brief.", "defect", **search)
    assert file.read_text() == "Be brief.\n\nCURE\n"
    assert Path("run/system.txt.1.bak").read_text() == "My own edit."
    assert "kept as run/system.txt.1.bak" in caplog.text


def test_a_prompt_in_place_of_its_files_name_leaves_no_pass():
    cli(*SCAN, written(promise(5, 5)), "--require", "broken<1", "--junit", "j.xml")
    cli("audit", "openai:m", "--system", "Be kind. " * 99, "--junit", "j.xml", expect=2)
    assert "File name too long" in Path("j.xml").read_text()
