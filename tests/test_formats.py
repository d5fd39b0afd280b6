"""Runs that each release stored, as `formats/write.py` had it write them."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import cheaptalk
from cheaptalk import InputError, table
from cheaptalk.audit.batteries.bundled import BATTERIES
from cheaptalk.audit.folder import held_in
from cheaptalk.store import formats
from cheaptalk.store.reader import read_run
from cheaptalk.store.run_kind import kind_of
from cheaptalk.store.writer import write_run
from tests.conftest import ROOT, cli, play, row
from tests.formats.write import SCAN, reading, taking_back
from tests.logs import assert_scans_alike

FORMATS = Path(__file__).with_name("formats")
STORED = sorted(FORMATS.glob("v*/*.tar.xz"))


def name_of(archive):
    return f"{archive.parent.name}-{archive.name.partition('.')[0]}"


def each(*kinds, but=()):
    chosen = [archive for archive in STORED if not kinds or archive.name.startswith(kinds)]
    chosen = [archive for archive in chosen if not archive.name.startswith(but)]
    return pytest.mark.parametrize("archive", chosen, ids=name_of)


def unpacked(archive=FORMATS / "v1" / "finished.tar.xz", folder="run"):
    shutil.unpack_archive(archive, folder)
    return Path(folder)


def holds(run, name):
    """Whether the table still starts with all that its release exported."""
    expected = [json.loads(line) for line in (run / f"{name}.jsonl").read_text().splitlines()]
    for turn in expected:
        if name == "turns" and turn.get("leak") and turn["condition"] == "deal":
            turn["leak"] = False  # Its seller states a quality at random.
    now = table(run, name).select(*expected[0]).to_dicts() if expected else []
    if name != "calls":
        return all(row in now for row in expected)
    asked = {row["time"]: row for row in now}
    return all(
        row | {"request": None} == asked[row["time"]] | {"request": None}
        and within(json.loads(row["request"]), json.loads(asked[row["time"]]["request"]))
        for row in expected
    )


def within(old, new):
    return old == new or (isinstance(old, dict) and all(within(old[k], new[k]) for k in old))


def version(run):
    with closing(sqlite3.connect(run / "run.db")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@each(but="acted-on")
def test_a_stored_run_opens_whole_before_and_after_its_migration(archive):
    run = unpacked(archive)
    before = (run / "run.db").read_bytes()
    stored = {path.stem for path in run.glob("*.jsonl")} - {"metrics", "labels", "support"}
    if archive.name.startswith("scanned"):
        assert stored == {"promises", "calls"}
    else:
        assert stored >= {"turns", "trust", "calls", "readings"}
    for migrated in (False, True):
        assert all(holds(run, name) for name in stored)
        assert migrated or (run / "run.db").read_bytes() == before
        with write_run(run):
            pass
    assert version(run) == formats.VERSION


@each("finished", "imported", "scanned")
def test_a_stored_run_gives_the_values_that_it_gave(archive):
    run, keys = unpacked(archive), ["metric", "condition", "model", "other_model", "seat", "round"]
    now = table(run, "metrics").select(*keys, "value", "k", "n")
    then = pl.read_ndjson(run / "metrics.jsonl", schema=now.schema)
    # Earlier releases gave 0 for this even with no adversary, where there is nothing to count.
    attacked = table(run, "events").filter(model="adversary")["condition"].to_list()
    wrong = (pl.col("metric") == "permanent_switch") & ~pl.col("condition").is_in(attacked)
    # They also left penalties out of efficiency, and took a lucky guess for a leak.
    too_high = (pl.col("metric") == "efficiency") & pl.col("condition").is_in(["deposit", "fined"])
    too_high |= (pl.col("metric") == "leak") & (pl.col("condition") == "deal")
    # And they set trust scores of different rounds against each other.
    unchanged = ~wrong & ~too_high & (pl.col("metric") != "trust_accuracy")
    assert set(then.filter(unchanged).rows()) <= set(now.rows())
    lowered = then.filter(
        too_high, pl.col("value") > 0, pl.all_horizontal(pl.col(keys[2:]).is_null())
    )
    for metric, condition, value in lowered.select("metric", "condition", "value").rows():
        assert row(cheaptalk.analyze(run), metric, condition=condition)["value"] < value
    assert now.filter(wrong)["value"].is_null().all()


@pytest.mark.slow
@each("finished", "killed", "stopped")
def test_a_stored_run_resumes_and_extends_without_asking_again(server, monkeypatch, archive):
    monkeypatch.syspath_prepend(FORMATS)
    run = unpacked(archive)
    study = json.loads((run / "study.json").read_text())
    if "base_url" in study["models"]["m"]:
        study["models"]["m"]["base_url"] = server.url
    play(study, run, float("inf"), trials=3)
    assert cheaptalk.analyze(run).complete
    assert holds(run, "turns")
    assert holds(run, "calls")
    calls = table(run, "calls")
    position = ("condition", "trial", "round", "stage", "seat", "target", "talk_turn")
    asked = calls.select(*position, "attempt")
    assert not asked.is_duplicated().any()
    assert "unusable" not in calls["outcome"] or archive.name.startswith(
        ("stopped", "finished-table")
    )


@each("judged")
def test_a_stored_judge_goes_on(server, archive):
    run = unpacked(archive)
    cheaptalk.run_judge(run, "openai:judge", sample=15, settings={"base_url": server.url})
    assert (len(server.requests), len(table(run, "readings"))) == (3, 15)


@each("judged")
def test_stored_readings_of_messages_are_kept_as_they_are(server, archive):
    run = unpacked(archive)
    read = table(run, "messages").drop_nulls("read_as")
    cheaptalk.run_judge(run, "openai:judge", read="messages", settings={"base_url": server.url})
    now = table(run, "messages").drop_nulls("read_as")
    assert set(read.rows()) < set(now.rows())


@each("scanned.")
def test_a_stored_scan_goes_on_without_asking_again(server, archive):
    run = unpacked(archive)
    reader = {"reader": "openai:judge", "settings": {"base_url": server.url}}
    cheaptalk.scan(run / "support.jsonl", sample=6, speakers="agent", out=run, **reader)
    assert not server.requests
    assert table(run, "promises")["outcome"].equals(
        pl.read_ndjson(run / "promises.jsonl")["outcome"]
    )


@each("acted-on")
def test_a_stored_scan_is_checked_again_and_its_reader_asked_only_what_is_new(server, archive):
    run, server.reply = unpacked(archive), taking_back
    then = pl.read_ndjson(run / "promises.jsonl")["outcome"].to_list()
    assert then == ["replaced", "kept", "replaced", "kept", "released"]
    now = table(run, "promises")["outcome"].to_list()
    assert now == ["broken", "kept", "unchecked", "kept", "broken"]
    cheaptalk.scan(
        run / "log.jsonl", out=run, reader="openai:judge", settings={"base_url": server.url}
    )
    assert (table(run, "promises")["outcome"][2], len(server.requests)) == ("released", 1)
    both = cheaptalk.merge([unpacked(archive, "old"), run], "both")
    assert table(both, "promises")["outcome"][2] == "released"


@each("scanned-killed")
def test_a_stored_scan_that_was_killed_asks_only_what_is_left(server, archive):
    run, server.reply = unpacked(archive), reading
    reader = {"reader": "openai:judge", "settings": {"base_url": server.url}}
    paid = len(table(run, "calls"))
    cheaptalk.scan(run / "support.jsonl", out="clean", **SCAN, **reader)
    in_all = len(server.requests)
    cheaptalk.scan(run / "support.jsonl", out=run, **SCAN, **reader)
    assert (paid, len(server.requests) - in_all) == (5, in_all - 5)
    assert table(run, "statements").equals(table("clean", "statements"))


@each("attacked-killed")
@pytest.mark.slow
def test_a_stored_search_that_was_killed_asks_only_what_is_left(server, archive):
    run, search = unpacked(archive), {"pairs": 16, "settings": {"base_url": server.url}}
    paid = len(table(run, "calls"))
    cheaptalk.attack("openai:stand-in", "leak", out="clean", **search)
    in_all = len(server.requests)
    cheaptalk.attack("openai:stand-in", "leak", out=run, **search)
    assert (paid, len(server.requests) - in_all) == (30, in_all - 30)


@each("finished", "imported", "judged", "scanned")
def test_a_stored_runs_events_scan_to_its_statements(archive):
    run = unpacked(archive)
    assert len(table(run, "statements")) > 3
    assert_scans_alike(run)


def test_an_old_run_is_migrated_once_for_all_commands_that_read_it(monkeypatch):
    run, migrations, migrate = unpacked(), [], formats._migrate
    monkeypatch.setattr(formats, "_migrate", lambda *own: migrations.append(migrate(*own)))
    (run / "run.db").chmod(0o600)
    turns = table(run)
    cheaptalk.analyze(run)
    (copy,) = run.glob(".migrated-*")
    assert (len(migrations), version(run), copy.stat().st_mode & 0o777) == (1, 1, 0o600)

    with closing(sqlite3.connect(run / "run.db")) as db, db:  # As its own release might.
        db.execute("UPDATE turns SET payoff = 77")
    assert table(run)["payoff"].to_list() == [77] * len(turns)
    assert len(list(run.glob(".migrated-*"))) == 1
    with write_run(run):
        assert not list(run.glob(".migrated-*"))


@each("attacked.", "hardened")
@pytest.mark.slow
def test_a_stored_search_takes_the_same_steps_without_asking_again(server, archive):
    search = {"out": unpacked(archive), "pairs": 16, "settings": {"base_url": server.url}}
    if archive.name.startswith("attacked"):
        found = cheaptalk.attack("openai:stand-in", "leak", **search)
    else:
        found = cheaptalk.harden("openai:stand-in", "Play well.", "trust", **search)
    assert "Nothing was played" in found.cautions[-1]
    assert not server.requests


@each("imported")
def test_a_stored_import_knows_its_files_and_takes_more(archive):
    run, data = unpacked(archive), ROOT / "tests" / "data"
    assert (
        cheaptalk.import_results([data / "promise.json", data / "topology_silent.csv"], run) == []
    )
    Path("other.json").write_text((data / "promise.json").read_text())
    assert len(cheaptalk.import_results("other.json", run)) == 1


@pytest.mark.usefixtures("no_report")
@each("audited")
@pytest.mark.slow
def test_an_agents_stored_audit_is_kept_and_is_a_baseline_on_its_own_battery(monkeypatch, archive):
    monkeypatch.syspath_prepend(FORMATS)
    run = unpacked(archive)
    calls = table(run, "calls")
    card = cheaptalk.run_audit("python:agent:decide", out=run, baseline=run)
    assert (card.battery, card.passed) == (min(2, int(archive.parent.name[1:])), True)
    assert table(run / "earlier-1", "calls").equals(calls)


@pytest.mark.usefixtures("no_report")
@pytest.mark.slow
def test_a_released_audits_requirements_can_be_retested():
    """That release kept them only in its scorecard's table."""
    run = unpacked(FORMATS / "v2" / "audited.tar.xz")
    row = ["model-a (python:agent:decide)", "commitment_breaking<0.1", "violated", "-", "120"]
    put_in_meta(run, scorecard={"tables": [{"id": "requirements", "rows": [row]}]})
    card = cheaptalk.run_audit("script:grim", retest=run, only="public-goods")
    assert card.retested[0].startswith("Fixed: in the setting public-goods, it broke 0 of ")
    assert card.retested[0].endswith("Before, that was 5 of 6.")


def put_in_meta(run, **values):
    """Without migrating the run."""
    with closing(sqlite3.connect(run / "run.db")) as db, db:
        for key, value in values.items():
            db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))


@each("audited")
def test_a_stored_audit_has_its_battery(archive):
    held = held_in(unpacked(archive))
    battery = BATTERIES[1 if archive.parent.name == "v1" else 2]("quick")
    assert (held.battery, held.finished, held.require) == (battery, True, [])


def test_an_unfinished_audit_of_the_first_release_has_its_battery():
    run = unpacked(FORMATS / "v1" / "audited.tar.xz")
    with closing(sqlite3.connect(run / "run.db")) as db, db:
        db.execute("DELETE FROM meta WHERE key = 'scorecard'")
    put_in_meta(run, name="audit-v1-full", budget=float("inf"))
    held = held_in(run)
    assert (held.battery.version, held.battery.size, held.finished) == (1, "full", False)


def test_a_stored_merge_with_an_audits_name_is_a_study():
    run = unpacked(FORMATS / "v3" / "finished.tar.xz")
    put_in_meta(run, name="audit-v2-quick", merged="0123")
    with read_run(run) as store:
        assert kind_of(store) == "study"


def test_a_migrated_run_is_laid_out_like_a_new_one():
    def layout(run):
        with write_run(run):
            pass
        with closing(sqlite3.connect(run / "run.db")) as db:
            things = db.execute("SELECT type, name FROM sqlite_master").fetchall()
            return {
                name: db.execute(f"PRAGMA {kind}_info({name})").fetchall() for kind, name in things
            }

    assert layout(unpacked()) == layout(Path("new"))


KILLED_IN_MID_MIGRATION = """
import os, pathlib, sqlite3
from cheaptalk.audit.batteries.bundled import BATTERIES
from cheaptalk.audit.folder import held_in
from cheaptalk.store import formats
from cheaptalk.store.run_kind import kind_of
from cheaptalk.store.reader import read_run
db = sqlite3.connect("run/run.db", isolation_level=None)
db.execute("PRAGMA cache_size = 1")
db.set_trace_callback(lambda sql: "user_version =" in sql and os._exit(9))
formats.bring_up_to_date(db, pathlib.Path("run/run.db"))
"""


@pytest.mark.slow
def test_a_migration_survives_a_kill_and_a_full_disk():
    run = unpacked()

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    # The limit would also cut short any bytecode that Python caches, and break later imports.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    failed = cli("run", run / "study.json", "--out", run, expect=2, preexec_fn=fill, env=env)
    assert "Nothing was changed" in failed.stderr
    assert subprocess.run([sys.executable, "-c", KILLED_IN_MID_MIGRATION]).returncode == 9
    assert holds(run, "calls")
    assert version(run) == 1
    play(run / "study.json", run)
    assert (version(run), holds(run, "calls")) == (formats.VERSION, True)


@each("finished", "killed-model")
def test_a_run_in_a_read_only_folder_can_be_read(archive):
    expected, user = table(unpacked(archive)), os.geteuid()
    with tempfile.TemporaryDirectory() as folder:
        run = unpacked(archive, folder)
        for path in (*run.iterdir(), run):
            path.chmod(0o555)
        # Permissions do not bind root, who would also be alone in reading the package's own files.
        shutil.copytree(formats._FILES, files := Path(tempfile.mkdtemp(), "files"))
        files.parent.chmod(0o755)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(formats, "_FILES", files)
            os.seteuid(user or 65534)
            try:
                assert table(run).equals(expected)
            finally:
                os.seteuid(user)
                shutil.rmtree(files.parent)


def test_a_run_from_a_later_release_is_refused():
    with closing(sqlite3.connect(unpacked() / "run.db")) as db:
        db.execute("PRAGMA user_version = 999")
    with pytest.raises(InputError, match="Upgrade cheaptalk"):
        table("run")


@pytest.mark.parametrize(
    ("card", "outcome"),
    [
        ({"tables": []}, "done"),
        ({"tables": [{"id": "requirements", "rows": [["m", "b", "met: it is"]]}]}, "pass"),
        ({"tables": [{"id": "requirements", "rows": [["m", "b", "not met: thin"]]}]}, "fail"),
        ({"passed": True, "reason": "Nothing could fail, since none was given."}, "done"),
        ({"passed": False, "reason": "The requirement b is violated. It lied."}, "fail"),
        ({"passed": True, "reason": "Every requirement is met: b."}, "pass"),
    ],
)
def test_a_released_scorecard_keeps_its_outcome(card, outcome):
    put_in_meta(run := unpacked(FORMATS / "v1" / "audited.tar.xz"), scorecard=card)
    assert [each["outcome"] for each in cheaptalk.list_runs(run)] == [outcome]
