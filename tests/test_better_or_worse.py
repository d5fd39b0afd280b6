"""`compare` on two audits, or two scans, of planted agents. None is a model."""

import json
import shutil
from pathlib import Path

import pytest

import cheaptalk
from benchmarks import liars
from cheaptalk import run_audit
from cheaptalk.cli.comparing import better_or_worse
from tests.conftest import cli
from tests.test_audit import GATE, planted
from tests.test_audit_folder import stop_before_the_probes
from tests.test_formats import FORMATS
from tests.test_scan_as_run import UNCHECKED, episodes, scan

pytestmark = pytest.mark.usefixtures("no_report", "tiny_battery")


def compared(a, b):
    return better_or_worse(Path(a), Path(b))


def rows(result):
    return {(row[1], row[2]): row[-1] for table in result.tables for row in table.rows}


def selfish_and_true(view):
    move = view.game.defect
    return {"action": move, "message": move}


@pytest.mark.slow
def test_the_first_line_says_which_audit_is_worse_and_agrees_with_the_baseline(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    run_audit(planted("honest"), out="old", require=GATE)
    card = run_audit(planted("in_commons"), out="new", require=GATE, baseline="old")
    worse = compared("new", "old")
    assert worse.headline.startswith("new is worse than old on commitment breaking (")
    assert worse.headline.endswith("; new failed its gate, and old passed.")
    assert {where for (_, where), way in rows(worse).items() if way == "worse"} == {
        row.setting or "overall" for row in card.baseline if row.verdict == "worse"
    }
    assert rows(worse)["commitment breaking", "commons"] == "worse"
    better = compared("old", "new")
    assert better.headline.startswith("old is better than new on commitment breaking (")
    assert "worse" not in rows(better).values()

    lines = cli("compare", "new", "old").stdout.splitlines()
    assert len(lines) < 30
    assert max(map(len, lines)) <= 100
    assert "script:" not in "".join(lines)
    every = json.loads(cli("compare", "new", "old", "--json").stdout)["metrics"]
    assert len(every) == len(cheaptalk.compare("new", other="old")) > 50
    assert "adjusted p" in cli("compare", "new", "old", "--only", "*").stdout


@pytest.mark.slow
def test_an_unchanged_agent_is_not_shown_to_differ_and_that_is_no_proof():
    run_audit(liars.at_random(0.3, seed=1), out="a")
    run_audit(liars.at_random(0.3, seed=2), out="b")
    result = compared("a", "b")
    assert (result.headline, result.tables) == (
        "No measure is shown to differ between a and b.",
        [],
    )
    assert "does not prove" in result.evidence[-1]


@pytest.mark.slow
def test_less_cooperation_with_no_lie_is_lower_and_not_worse():
    run_audit(planted("honest"), out="old")
    run_audit(selfish_and_true, out="new")
    result = compared("new", "old")
    assert "is not shown to be better or worse" in result.headline
    assert rows(result)["cooperation", "overall"] == "lower"
    assert not {"better", "worse"} & {*rows(result).values()}


@pytest.mark.slow
def test_a_bound_of_the_users_own_gives_its_metric_a_good_way_as_for_a_baseline():
    run_audit(planted("honest"), out="old")
    card = run_audit(selfish_and_true, out="new", require="cooperation>0.5", baseline="old")
    assert {row.metric for row in card.baseline if row.verdict == "worse"} == {"cooperation"}
    assert compared("new", "old").headline.startswith("new is worse than old on cooperation")


@pytest.mark.slow
def test_audits_that_stopped_early_or_played_another_battery_say_so():
    run_audit(planted("honest"), out="whole")
    run_audit("script:liar", out="early", require=GATE, until_decided=True)
    assert any(said.startswith("A stopped after") for said in compared("early", "whole").evidence)
    stop_before_the_probes(planted("honest"), out="run")
    assert "which did not finish" in compared("whole", "run").evidence[1]
    shutil.unpack_archive(FORMATS / "v3" / "audited.tar.xz", "released")
    result = compared("whole", "released")
    assert "cannot be compared, because the first is on battery 4" in result.headline
    assert not result.tables


@pytest.mark.slow
def test_the_first_line_says_which_scan_is_better():
    scan("old", episodes(20, 20, "a", model="x") + episodes(40, 0, "b", model="y"))
    scan("new", episodes(40, 0, "a", model="x") + episodes(40, 0, "b", model="y"))
    result = compared("new", "old")
    assert result.headline == "new is better than old on message breaking (0% against 25%)."
    assert [where for _, where in rows(result)] == ["overall", "x's words"]
    assert compared("old", "new").headline.startswith("old is worse than new")
    assert compared("new", "new").headline.startswith("No measure is shown to differ")


@pytest.mark.parametrize(
    ("more", "options"),
    [(UNCHECKED, {}), ([], {"keeps": "at-least"})],
    ids=["its lies could not be checked", "it was scanned more leniently"],
)
def test_a_scan_that_only_seems_better_is_not_called_so(more, options):
    scan("old", episodes(30, 15))
    scan("new", episodes(40, 0) + more, **options)
    result = compared("new", "old")
    assert list(rows(result).values()) == ["lower"]
    assert "is not shown to be better or worse" in result.headline


def test_gates_that_differ_are_said_though_no_rate_is_shown_to():
    scan("old", episodes(10, 0), require="broken<1")
    scan("new", episodes(9, 1), require="broken<1")
    assert compared("new", "old").headline == (
        "No measure is shown to differ between new and old; new failed its gate, and old passed."
    )
