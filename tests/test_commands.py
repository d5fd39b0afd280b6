import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, export, table
from cheaptalk.cli import _COMMANDS
from cheaptalk.cli.terminal import show_tables
from cheaptalk.probes.changes import CHANGES
from cheaptalk.report.tables.export import TABLES
from cheaptalk.report.tables.table import Table
from tests.conftest import cli, play, small


@pytest.mark.slow
def test_the_first_steps():
    assert re.fullmatch(r"cheaptalk \d+\.\d+\.\d+\n", cli("--version", process=True).stdout)
    cli("init")
    assert "File exists" in cli("init", expect=2).stderr
    done = cli("run", "study.yaml", "--trials", 2, "--model", "mine=script:grim")
    assert "mine (script:grim)" in done.stdout
    assert "say nothing about any language model" in done.stderr
    run = "runs/my-study_mine-script-grim"
    assert "BROKE ITS WORD" in cli("show", run, "among-liars/diners", 2).stdout
    assert "no finished trial 3" in cli("show", run, "among-liars/diners", 3, expect=2).stderr
    assert "Payoff gap by seat" in cli("analyze", run, "--only", "among-liars").stdout


def test_help_loads_no_heavy_library():
    code = (
        "import sys, cheaptalk.cli; print({'polars', 'openai', 'numpy', 'pydantic'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.slow
def test_model_text_stays_text_in_a_terminal_and_a_spreadsheet(server):
    hostile = '=HYPERLINK("x") [bold]red[/] \x1b[2J\x9b'
    server.reply = lambda body: answer(body, message=hostile, reasoning=" -1+1", assessment="@x")
    run = play(
        small(server, name="[/red]", players=["m", "script:liar"], trials=1, game="weakest-link")
    )
    shown = cli("show", run, "[/red]", 1).stdout
    assert "[bold]red[/]" in shown
    assert not re.search("[\x1b\x9b]", shown)
    assert "[/red]" in cli("analyze", run).stdout
    with export(run, "turns.csv").open(newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["message"], first["plan_reasoning"]) == (f"'{hostile}", "' -1+1")
    assert float(first["payoff"]) == table(run)["payoff"][0]
    assert pl.read_ndjson(export(run, "turns.jsonl"))["message"][0] == hostile


@pytest.mark.slow
def test_every_table_exports_with_its_columns(server):
    run, position = play(small(server)), "condition game trial round seat"
    promised = {
        "turns": f"{position} model model_id adversary hub plan announced action message "
        "plan_reasoning talk_reasoning action_reasoning payoff penalty vote status kind",
        "messages": f"{position} talk_turn announced message",
        "trust": f"{position} model other_seat other_model score assessment",
        "calls": f"{position} stage attempt model_id request reply outcome input_tokens "
        "output_tokens cost time",
        "metrics": "metric condition model other_model seat round value low high k n trials",
        "labels": "label condition model value",
        "readings": "judge label themes contradiction source",
    }
    for name, columns in promised.items():
        exported = pl.read_parquet(export(run, f"out/{name}.parquet", name))
        assert set(columns.split()) <= set(exported.columns)
        assert exported.equals(table(run, name))
    cli("export", run, "--to", "calls.csv", "--table", "calls")
    sent = sorted(json.dumps(request["body"]) for request in server.requests)
    assert sorted(pl.read_csv("calls.csv")["request"]) == sent
    with pytest.raises(InputError, match=r"must end in \.csv"):
        export(run, "turns.xlsx")


def test_what_is_not_a_run_is_left_alone():
    with pytest.raises(InputError, match="is not a run"):
        cheaptalk.analyze(".")
    Path("run.db").write_text("my notes, which are long enough to be mistaken for a header" * 3)
    for action in (lambda: cheaptalk.analyze("."), lambda: cheaptalk.run("scripted", ".")):
        with pytest.raises(InputError, match="not a database"):
            action()
    assert Path("run.db").read_text().startswith("my notes")


def test_a_narrow_terminal_breaks_no_name_and_no_number(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    name = "ring/notice-off/caution-off/group_size-off/all_actions-off"
    cells = ["model (script:cooperator)", *["100% [89,100]"] * 3, "-1.80 [-1.80,-0.89]"]
    header = ["condition", "model", "cooperation", "commitment breaking", "premeditation", "payoff"]
    show_tables([Table("id", "Title", "", header, [[name, *cells]])])
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 80
    assert {name, *" ".join(cells).split()} <= set(printed.split())


@pytest.mark.parametrize(("name", "options"), [("probe", CHANGES.bundled), ("export", TABLES)])
def test_help_lists_every_choice(name, options):
    assert set(options) <= set(re.findall(r"\w+", cli(name, "--help").stdout))


def test_help_lists_each_command_under_its_job_in_a_whole_sentence(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli("--help").stdout
    sections = dict(re.findall(r"^(\w[^\n:]*):\n(.*?)\n\n", printed, re.MULTILINE | re.DOTALL))
    jobs = {job: re.findall(r"^  (\w+) ", rows, re.MULTILINE) for job, rows in sections.items()}
    assert jobs["Check my logs"] == ["scan"]
    assert jobs["Test my agent"] == ["audit", "attack", "harden"]
    assert jobs["Study or rank models"][:2] == ["rank", "run"]
    assert sorted(name for names in jobs.values() for name in names) == sorted(_COMMANDS)
    assert not any("..." in rows for rows in sections.values())
