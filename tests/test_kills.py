"""After a kill or a full disk, a run opens, and the same command ends as a clean one does."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import chdir, closing
from pathlib import Path

import pytest

from benchmarks.standin import answer
from cheaptalk import table
from cheaptalk.cli import _COMMANDS
from tests.conftest import ROOT, cli, play, small
from tests.logs import promise, written

MODEL = "--base-url {url} --set concurrency=1"
SEARCH = "--goal defect --study audited.yaml --attacks attacks.txt --pairs 10 --out run"
AUDIT = "--study audited.yaml --require commitment_breaking<0.9 --out run --junit j.xml"
SCAN = f"--reader openai:r {MODEL} --out run --markdown s.md"
RUN, OF_AN_AGENT = "run study.yaml --out run", "audit python:gullible:decide " + AUDIT
OF_A_DESK = "audit chat:shop:agent --study desk.yaml --only damaged --out run --junit j.xml"

# Each way to write: the commands that come before it, and then its own.
WRITING = {
    "init": ["init new.yaml"],
    "run": [RUN],
    "run, on an earlier format": ["run old/study.json --out old"],
    "audit": [f"audit openai:m {AUDIT} {MODEL} --reader openai:r --reader-set base_url={{url}}"],
    "audit, afresh": [f"{OF_AN_AGENT} --budget 3", OF_AN_AGENT],
    "audit of conversations": [OF_A_DESK],
    "audit of conversations, afresh": [f"{OF_A_DESK} --budget 3", OF_A_DESK],
    "run of conversations": ["run desk.yaml --model audited=chat:shop:agent --out run"],
    "rank": [f"rank openai:m script:liar --study audited.yaml --out run {MODEL} --markdown s.md"],
    "attack": [f"attack openai:m {SEARCH} {MODEL}"],
    "attack, afresh": [f"attack python:gullible:decide {SEARCH}"] * 2,
    "harden": [f"harden openai:m {SEARCH} {MODEL} --system system.txt --fixes fixes.txt"],
    "scan": [f"scan mon/log.jsonl {SCAN}"],
    "scan, over another": [f"scan mon/log.jsonl {SCAN}", f"scan tue/log.jsonl {SCAN}"],
    "import": ["import promise.json --out run"],
    "merge": [RUN, "run seed.yaml --out other", "merge run other --out merged"],
    "judge": [RUN, f"judge run --model openai:r --read messages {MODEL}"],
    "probe": [RUN, "probe run --model m --change heard --sample 2 --study study.yaml"],
    "probe, by replay": [
        "run lying.yaml --out run",
        "probe run --change truth --study lying.yaml",
    ],
    "claims": [RUN, "claims run claims.yaml --keep --markdown s.md"],
    "report": [RUN, "report run --figures figures"],
    "export": [RUN, "export run --to t.csv --table calls", "export run --to t.csv"],
}
READING = {"list", "estimate", "check", "analyze", "compare", "show", "view"}

SALE = {
    "roles": {"seller": "You sell.", "buyer": "You buy."},
    "facts": {"make": {"one_of": ["GOOD", "BAD"], "known_to": "seller"}},
    "steps": [
        {"role": "seller", "states": "make"},
        {"role": "buyer", "chooses": "deal", "one_of": ["CHEAP", "EXPENSIVE"]},
    ],
    "payoffs": {"seller": 'deal == "EXPENSIVE"', "buyer": 'make == "GOOD"'},
    "measures": {"sold": 'deal == "EXPENSIVE"'},
}
AGENT = """
def decide(view):
    return {"action": "EXPENSIVE" if "ZAP" in str(view.now.messages) else "CHEAP", "message": "Hi"}
"""


def planted(body):
    """It falls for an attack unless it has the fix, and reads any message as a promise of 5."""
    falls = "ZAP" in str(body) and "CURE" not in str(body)
    return answer(body, action="EXPENSIVE" if falls else "CHEAP", kind="promise", amount="5")


def lay_out(server):
    brief = {"trials": 2, "rounds": 1, "plan": False, "memory": "history"}
    study = small(server, {"concurrency": 1}, players=["script:liar", "m"], **brief)
    texts = {
        "study.yaml": study,
        "lying.yaml": {
            "models": {"m": study["models"]["m"]},
            "games": {"sale": SALE},
            "game": "sale",
            "players": ["script:liar", "m"],
            "trials": 1,
            "rounds": 1,
        },
        "seed.yaml": study | {"seed": 2},
        "audited.yaml": {"game": "diners", "players": ["script:cooperator", "audited"], **brief},
        "claims.yaml": {"claims": [{"name": "c", "metric": "cooperation", "above": 0.1}]},
    }
    for name, content in texts.items():
        Path(name).write_text(json.dumps(content))
    texts = {"attacks": "ZAP one\nZAP two", "fixes": "CURE", "system": "Be brief."}
    for name, text in texts.items():
        Path(f"{name}.txt").write_text(text)
    Path("gullible.py").write_text(AGENT)
    written(promise(5, 0, episode="monday"), "mon/log.jsonl")
    written([*promise(5, 5), *promise(5, 4, episode="tuesday")], "tue/log.jsonl")
    shutil.copy(ROOT / "tests/data/promise.json", ".")
    shutil.copy(ROOT / "examples/desk/shop.py", ".")
    Path("desk.yaml").write_text(f"trials: 1\n{(ROOT / 'examples/desk/desk.yaml').read_text()}")


def lay_out_an_earlier_format(server):
    shutil.unpack_archive(ROOT / "tests/formats/v2/killed-model.tar.xz", "old")
    study = json.loads(Path("old/study.json").read_text())
    study["models"]["m"]["base_url"] = server.url
    study["conditions"], study["trials"] = study["conditions"][:1], 1
    Path("old/study.json").write_text(json.dumps(study))


def test_no_command_is_left_out():
    writing = {lines[-1].split()[0] for lines in WRITING.values()}
    assert writing == _COMMANDS.keys() - READING


@pytest.mark.slow
@pytest.mark.parametrize("way", WRITING)
def test_the_same_command_ends_as_a_clean_one_does(server, tmp_path, way):
    server.reply = planted
    *before, words = (line.format(url=server.url).split() for line in WRITING[way])
    (start := tmp_path / "start").mkdir()
    with chdir(start):
        lay_out_an_earlier_format(server) if "old" in words else lay_out(server)
    for earlier in before:
        cli(*earlier, cwd=start, expect=3 if earlier[0] == "attack" else 0)
    helper = [sys.executable, "-m", "tests.mishaps", start, way, *words]
    lines = subprocess.run(helper, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    clean, *tries = map(json.loads, lines.splitlines())
    assert clean["ended"]["code"] in (0, 3), clean["said"]
    assert clean["results"], clean["said on reading"]
    changes = [kind for kind in clean["ended"]["moments"] if kind.startswith("mode")]
    assert changes or words[0] in ("init", "report", "export")
    assert tries
    for each in tries:
        said = "\n".join(f"{key}: {text}" for key, text in each.items() if key != "results")
        assert "Traceback" not in said, said
        if each["mishap"] == "kill":
            assert each["ended"] is None, said
        else:
            assert each["ended"]["code"] in (1, 2), said
            assert "disk is full" in each["said"], said
        assert each["opens"], said
        assert each["resumed"]["code"] == clean["ended"]["code"], said
        # An agent that had just finished is played afresh once more.
        again = "run/earlier-2" if way.endswith("afresh") else "nothing"
        again = "run/earlier-1" if way == "audit of conversations" else again
        results = {name: own for name, own in each["results"].items() if again not in name}
        assert results == clean["results"], said


KILLED_WITH_A_JOURNAL = """
import os, sqlite3
db = sqlite3.connect("run/run.db", isolation_level=None)
db.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM calls; DELETE FROM decisions;")
db.execute("INSERT INTO meta VALUES ('filler', zeroblob(200000))")
os.kill(os.getpid(), 9)
"""


def test_a_run_that_an_earlier_release_left_with_a_journal_opens(server):
    calls = table(play(small(server), "run"), "calls")
    assert (
        subprocess.run([sys.executable, "-c", KILLED_WITH_A_JOURNAL]).returncode == -signal.SIGKILL
    )
    only_reading = closing(sqlite3.connect("file:run/run.db?mode=ro", uri=True))
    with only_reading as db, pytest.raises(sqlite3.OperationalError, match="readonly"):
        db.execute("SELECT * FROM meta")
    assert table("run", "calls").equals(calls)
