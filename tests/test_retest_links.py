"""An audit and its retests name each other, wherever they come to be."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import pytest

import cheaptalk
from cheaptalk import InputError, Unfinished, run_audit
from cheaptalk.store.family import SOURCE, Families
from tests.conftest import cli
from tests.test_audit import GATE, planted

pytestmark = [pytest.mark.usefixtures("tiny_battery"), pytest.mark.slow]


def audit(name, out="runs/a"):
    return run_audit(planted(name), out=out, require=GATE)


def retest(name, source="runs/a", **options):
    return run_audit(planted(name), retest=source, **options)


def links(page):
    text = page if isinstance(page, str) else page.read_text()
    return re.findall(r'class="note relative">[^<]*<a href="([^"]+)"', text)


def analysed(run):
    return " ".join(cli("analyze", run).stdout.split())


def assert_linked(audit, *retests):
    assert Families().retests_of(Path(audit)) == [Path(each).resolve() for each in retests]
    for each in retests:
        assert Families().audit_of(Path(each)) == Path(audit).resolve()


def test_both_pages_link_to_each_other_also_after_a_new_audit():
    audit("in_commons")
    stored = Path("runs/a/run.db").read_bytes()
    retest("in_commons")
    assert Path("runs/a/run.db").read_bytes() == stored
    assert links(Path("runs/a/report.html")) == ["retest-1/report.html"]
    assert links(Path("runs/a/retest-1/report.html")) == ["../report.html"]
    retested = r"This audit was retested in runs/a/retest-1\. That retest, of \S+, failed\."
    assert re.search(retested, analysed("runs/a"))
    with cheaptalk.view("runs/a/retest-1", 0, open=False) as viewer, urlopen(viewer.url) as page:
        served = page.read().decode()
    assert "This is a retest of the audit in a." in served
    assert not links(served)

    audit("honest")
    assert not links(Path("runs/a/report.html"))
    assert links(Path("runs/a/earlier-1/report.html")) == ["../retest-1/report.html"]
    assert links(Path("runs/a/retest-1/report.html")) == ["../earlier-1/report.html"]
    said = analysed("runs/a/retest-1")
    assert "This is a retest of the audit in runs/a/earlier-1. That audit, of " in said
    assert f"--retest {Path('runs/a/earlier-1').resolve()}" in said


@pytest.mark.usefixtures("no_report")
def test_advice_to_retest_names_the_folder_that_now_holds_the_failed_audit():
    audit("in_commons")
    retest("in_commons")
    audit("honest")
    for given in ("runs/a", "runs/a/retest-1"):
        with pytest.raises(InputError, match=r"--retest runs/a/earlier-1$"):
            retest("honest", given)
    card = retest("honest", "runs/a/earlier-1")
    assert (card.passed, card.folder) == (True, Path("runs/a/earlier-1/retest-2"))
    assert [(run["folder"], run["belongs_to"]) for run in cheaptalk.list_runs("runs")] == [
        ("runs/a", None),
        ("runs/a/earlier-1", "runs/a"),
        ("runs/a/earlier-1/retest-2", "runs/a/earlier-1"),
        ("runs/a/retest-1", "runs/a/earlier-1"),
    ]
    shutil.rmtree("runs/a/earlier-1")
    assert "is no longer there" in analysed("runs/a/retest-1")
    assert [run["belongs_to"] for run in cheaptalk.list_runs("runs")] == [None, None]


@pytest.mark.usefixtures("no_report")
def test_a_retest_with_its_own_folder_stays_linked_when_folders_move():
    audit("in_commons")
    retest("honest", out="runs/fix")
    audit("often", out="runs/another")
    assert_linked("runs/a", "runs/fix")
    assert_linked("runs/another")
    Path("runs").rename("moved")
    assert_linked("moved/a", "moved/fix")
    Path("moved/a").rename("moved/b")
    Path("moved/fix").rename("moved/mended")
    assert_linked("moved/b", "moved/mended")


@pytest.mark.usefixtures("no_report")
def test_a_retest_with_no_mark_belongs_to_the_audit_of_its_day():
    """As format 3 stored it."""
    audit("in_commons")
    retest("honest")
    retest("honest", out="runs/fix")
    audit("often")
    for day, run in enumerate(["a/earlier-1", "a/retest-1", "fix", "a"], 1):
        with closing(sqlite3.connect(f"runs/{run}/run.db")) as db, db:
            db.execute("DELETE FROM meta WHERE key IN (?, 'replaced')", [SOURCE])
            db.execute("UPDATE meta SET value = ? WHERE key = 'created'", [f'"2026-01-0{day}"'])
    assert_linked("runs/a/earlier-1", "runs/a/retest-1", "runs/fix")
    assert_linked("runs/a")


@pytest.mark.usefixtures("no_report")
def test_an_unfinished_retest_is_resumed_for_its_own_audit_alone(monkeypatch):
    def stop(_):
        raise Unfinished("stopped", Path("runs/a/retest-1"))

    audit("in_commons")
    with monkeypatch.context() as patch:
        patch.setattr("cheaptalk.audit.run._conclude", stop)
        with pytest.raises(Unfinished):
            retest("honest")
    audit("often")
    assert retest("honest").folder == Path("runs/a/retest-2")
    assert retest("honest", "runs/a/earlier-1").folder == Path("runs/a/retest-1")


def test_a_page_of_the_audit_that_cannot_be_written_loses_nothing(monkeypatch, caplog):
    def full(*_):
        raise OSError("No space left on device")

    audit("in_commons")
    page = Path("runs/a/report.html").read_bytes()
    monkeypatch.setattr("cheaptalk.workflow.write_page", full)
    assert retest("honest", junit="junit.xml").passed
    assert "cheaptalk report runs/a" in caplog.text
    assert Path("runs/a/report.html").read_bytes() == page
    assert 'failures="0"' in Path("junit.xml").read_text()
