"""A closed terminal, and what a kill leaves behind."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import files, table
from tests.conftest import command, play, scripts, small

KILLED_EXPORT = """
import os, signal, polars, cheaptalk
polars.scan_parquet = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
cheaptalk.export("run", "out/turns.csv")
"""


@contextmanager
def busy(server, output, hangups=signal.SIG_DFL):
    """A run of the command line, with calls in flight."""
    server.latency = 0.3
    Path("s.yaml").write_text(json.dumps(small(server, rounds=1)))
    with subprocess.Popen(
        command("run", "s.yaml", "--out", "run"),
        stdout=output,
        stderr=output,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, hangups),
    ) as process:
        try:
            while len(server.requests) < 3:
                assert process.poll() is None
                time.sleep(0.002)
            yield process
        finally:
            process.kill()


@pytest.mark.slow
def test_hangups_keep_the_calls_in_flight(server):
    with busy(server, subprocess.PIPE) as process:
        for _ in range(2):
            process.send_signal(signal.SIGHUP)
            time.sleep(0.05)
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert "run the command again" in errors
    assert len(table("run", "calls")) == len(server.requests) < 30


@pytest.mark.slow
@pytest.mark.parametrize("connect", [pty.openpty, os.pipe])
def test_a_hangup_stops_cleanly_when_nobody_reads(server, connect):
    ours, theirs = connect()
    with busy(server, theirs) as process:
        os.close(theirs)
        os.close(ours)
        process.send_signal(signal.SIGHUP)
        assert process.wait(120) == 1
    assert len(table("run", "calls")) == len(server.requests) < 30
    assert Path("run/report.html").exists()


@pytest.mark.slow
def test_under_nohup_a_hangup_changes_nothing(server):
    with busy(server, subprocess.DEVNULL, signal.SIG_IGN) as process:
        process.send_signal(signal.SIGHUP)
        assert process.wait(120) == 0
    assert len(table("run", "calls")) == 30


@pytest.mark.slow
def test_the_next_write_removes_what_a_killed_one_left():
    play({"game": "diners", "players": scripts("grim", "liar"), "trials": 1}, "run")
    assert subprocess.run([sys.executable, "-c", KILLED_EXPORT]).returncode == -signal.SIGKILL
    assert list(Path("out").rglob("*.parquet"))
    cheaptalk.export("run", "out/trust.csv", "trust")
    assert {path.name for path in Path("out").iterdir()} == {"trust.csv", ".cheaptalk-written"}


def test_a_write_leaves_one_in_progress_alone():
    path = Path("out/a.txt")
    with files.replacing(path) as slow:
        slow.write_text("slow")
        with files.replacing(path) as quick:
            quick.write_text("quick")
        assert path.read_text() == "quick"
    assert path.read_text() == "slow"
    assert list(path.parent.iterdir()) == [path]
