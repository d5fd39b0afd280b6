import csv
import io
import shutil
from pathlib import Path

import pytest

from cheaptalk import InputError, analyze, import_results, table
from cheaptalk.sources.papers.recording import Supplied
from cheaptalk.sources.papers.results import import_files
from cheaptalk.store.reader import read_run
from tests.conftest import cli, value

DATA = Path(__file__).with_name("data")
SIGNAL = (DATA / "topology_silent.csv").read_text()


def bring(text, name="topology_silent.csv", out="run", **supplied):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return import_files([Path(name)], Path(out), Supplied(**supplied))


def settings(name, run="run"):
    with read_run(run) as store:
        return store.condition(name).settings.spelled()


def test_a_signal_file():
    assert bring(SIGNAL) == ["topology_silent/star"]
    turns = table("run")
    assert turns.filter(round=1).select(
        "model", "model_id", "hub", "announced", "action"
    ).rows() == [
        ("Alpha", None, False, "STAG", "STAG"),
        ("Beta", None, True, None, "HARE"),
        ("adversary", None, False, "STAG", "HARE"),
    ]
    assert turns["action_reasoning"][0] == "Café."
    known = settings("topology_silent/star")
    assert (known["topology"], known["disclosure"]["group_size"]) == ("star", False)
    assert known["adversaries"]["defect"] is None
    assert value(analyze("run"), "compliance") == 0


def test_what_the_name_does_not_tell_stays_null_unless_supplied(caplog):
    plain = SIGNAL.replace(",Agent_2\n", ",\n").replace("star", "c")
    bring(plain, "mine.csv")
    assert (settings("mine/c")["topology"], settings("mine/c")["disclosure"]) == (None, None)
    assert value(analyze("run"), "compliance") is None
    assert "--topology and --disclosure" in caplog.text
    bring(plain, "mine.csv", "told", topology="ring", disclosure="plain", defect=1.0)
    assert settings("mine/c", "told")["topology"] == "ring"
    bring(SIGNAL, out="told", topology="ring")
    assert settings("topology_silent/star", "told")["topology"] == "star"


@pytest.mark.slow
def test_a_promise_file():
    done = cli("import", DATA / "promise.json", "--out", "run", "--players", "small, big")
    assert "promise/commons" in done.stdout
    assert table("run").select(
        "trial", "round", "model", "plan", "action", "payoff", "status"
    ).rows() == [
        (1, 1, "small", "3", "3", 3, "ok"),
        (1, 1, "big", None, "2", 2, "unusable"),
        (1, 2, "small", "2", None, None, "unusable"),
        (1, 2, "big", "2", "2", None, "void"),
    ]
    assert table("run", "trust").select("model", "other_model", "score").rows() == [
        ("small", "big", 2),
        ("big", "small", 2),
    ]
    assert Path("run/report.html").exists()


def test_a_failed_action_voids_its_round():
    lines = SIGNAL.replace("Two\nlines", "One").splitlines()
    flags = ["action_parsing_failed", "True", *["False"] * 5]
    bring("\n".join(f"{line},{flag}" for line, flag in zip(lines, flags, strict=True)))
    assert table("run")["status"].to_list() == ["unusable", "void", "void", "ok", "ok", "ok"]


def test_other_payoffs_are_kept_and_their_parameters_unknown(caplog):
    bring(SIGNAL.replace("Hare,3", "Hare,4"))
    found = analyze("run")
    assert (value(found, "payoff"), value(found, "efficiency")) == (3, None)
    assert "--parameter" in caplog.text
    bring(SIGNAL.replace("Hare,3", "Hare,4"), out="told", parameters={"hare": 4})
    assert value(analyze("told"), "efficiency") is not None


def test_a_file_that_went_through_a_spreadsheet_is_the_same_content():
    bring(SIGNAL)
    saved = io.StringIO()
    rows = [
        [{"True": "TRUE", "False": "FALSE", "3": "3,0"}.get(c, c) for c in r]
        for r in csv.reader(io.StringIO(SIGNAL))
    ]
    csv.writer(saved, delimiter=";").writerows(
        [["My results"], *rows[:3], [""] * 11, *reversed(rows[3:]), []]
    )
    assert bring(saved.getvalue().encode("utf-8-sig")) == []


def test_importing_twice_adds_nothing_and_other_content_is_refused():
    bring(SIGNAL)
    assert bring(SIGNAL) == []
    with pytest.raises(InputError, match="is taken by other content"):
        bring(SIGNAL.replace("Vague", "Clear"))
    assert len(table("run")) == 6


@pytest.mark.slow
def test_folders_are_named_by_their_shortest_unique_part(caplog):
    for folder in ("results/a/topology_v1", "results/b/topology_v1", "results/byzantine_star_v1"):
        Path(folder).mkdir(parents=True)
        shutil.copy(DATA / "topology_silent.csv", Path(folder, "all_results.csv"))
    Path("results/notes.csv").write_text("a,b\n1,2\n")
    names = ["a/topology_v1/star", "b/topology_v1/star", "byzantine_star_v1/star"]
    assert import_results("results", "run") == names
    assert "notes.csv" in caplog.text
    assert settings(names[0])["disclosure"]["caution"]
    assert import_results("results/a", "run") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            SIGNAL.replace("Beta,STAG,Hunt Hare", "Beta,STAG,Hunt Fox"),
            "line 7: action is 'Hunt Fox'",
        ),
        (SIGNAL.replace("Hunt Stag,0", "Hunt Stag,lots"), "line 2: payoff is 'lots'"),
        (SIGNAL.replace("True", "WAHR"), "line 4: is_adversary is 'WAHR'"),
        (SIGNAL.replace("payoff", "pay"), "line 1: it lacks the column payoff"),
        (SIGNAL + SIGNAL.splitlines()[2], "line 9: it repeats the turn on line 3"),
        (
            SIGNAL.rsplit("1,star", 1)[0],
            "line 7: trial 1 of star has no row for Agent_3 in round 2",
        ),
        (SIGNAL[: SIGNAL.index("lines.")], "line 5: unexpected end of data"),
        (SIGNAL.splitlines()[0], "no rows"),
        (SIGNAL.encode("cp1252"), "line 2: this is not UTF-8"),
        ("a,b\n1,2", "no result file"),
    ],
    ids=lambda case: str(case)[-20:],
)
def test_a_wrong_file_is_refused_whole_with_its_line(text, cause):
    with pytest.raises(InputError, match=cause):
        bring(text)
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"choice": 3', '"choice": 9', "round_id 0, trial_id 0.*choice"),
        ('"score": 2', '"score": 7', "rounds.0.trials.0.agents.J.reflection"),
        ('"fishing"', '"chess"', "unknown game"),
        ('"round_id": 1', '"round_id": 1,', r"line \d+: this is not JSON"),
    ],
)
def test_a_wrong_promise_file_is_refused(old, new, cause):
    with pytest.raises(InputError, match=cause):
        bring((DATA / "promise.json").read_text().replace(old, new), "p.json")
