import gc
import os
import shutil
import ssl
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.standin import StandIn
from cheaptalk import Unfinished
from cheaptalk.audit.batteries.bundled import BATTERIES, LATEST
from cheaptalk.runner.run import play_study
from cheaptalk.study.load import load_study
from tests.inprocess import run_main

ROOT = Path(__file__).parents[1]
RECORDED = ROOT.parent / "shared" / "recorded"
needs_recorded = pytest.mark.skipif(not RECORDED.is_dir(), reason="the recorded data is not here")

# The frameworks that agents are built with must neither trace nor look for updates.
os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", OTEL_INSTRUMENTATION_A2A_SDK_ENABLED="false")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A worker holds every client library, which makes each look for cycles slow.
gc.set_threshold(100_000)
# On a busy machine, the real model's threads spend most of their time waiting for each other.
os.environ.update(RAYON_NUM_THREADS="1", CANDLE_NUM_THREADS="1")
# Or each new process starts threads that spin while they wait for work.
os.environ.update(OPENBLAS_NUM_THREADS="1")
# Every client reads the machine's certificates, though the stand-in speaks no TLS.
ssl.create_default_context = cache(ssl.create_default_context)
# Every run waits for the disk several times, so the tests' folders are in memory if there is room.
if os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 4 * 2**30:
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def pytest_collection_finish():
    gc.freeze()  # The modules stay to the end, so no look for cycles need go through them.


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Each test works in an empty folder, with no key or address of any hosted service."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "2000")  # So that no line break falls within a phrase.
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with StandIn().in_a_thread() as standin:
        yield standin


@pytest.fixture(scope="module")
def opened():
    """Not for the session: while Playwright runs, this thread cannot start an event loop."""
    from tests.browser import chromium

    with chromium() as opening:
        yield opening


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("cheaptalk.calls.retry.backoff", lambda failure, tries: 0)


@pytest.fixture
def no_report(monkeypatch):
    """In this process, only `write_report` and the `report` command write a page."""
    monkeypatch.setattr("cheaptalk.workflow.page_is_current", lambda folder: True)
    monkeypatch.setattr("cheaptalk.audit.run.write_page", lambda store, results: None)
    monkeypatch.setattr(
        "cheaptalk.audit.conversations.run.write_conversations_page", lambda store: None
    )


@pytest.fixture
def tiny_battery(monkeypatch):
    """Cuts battery 4 down, in this process, for tests of what surrounds an audit.

    Its quick size is 36 trials and 98 calls, and can show `commitment_breaking<0.15`. The fixture
    is the set of the settings' names: add to it any other that the test needs.
    """
    whole, kept = BATTERIES[LATEST], {"commons", "last", "adversary", "ring"}

    def tiny(size):
        battery = whole(size)
        settings = [setting for setting in battery.settings if setting.name in kept]
        return replace(battery, settings=settings, probes={"heard": "last"}, pairs=2)

    monkeypatch.setitem(BATTERIES, LATEST, tiny)
    return kept


def served(server, **entry):
    return {"id": "openai:stand-in", "base_url": server.url, **entry}


def small(server, model=None, **changes):
    """A study of 2 trials of 2 rounds in which one served model makes 60 calls."""
    return {
        "name": "s",
        "models": {"m": served(server, **(model or {}))},
        "game": "diners",
        "players": ["m", "m", "m"],
        "trials": 2,
        "rounds": 2,
        **changes,
    }


def scripts(*names):
    return [f"script:{name}" for name in names]


_runs = count()


def play(
    study, out=None, budget=None, cluster=None, progress=None, until_decided=False, **selection
):
    """`cheaptalk.run` without the report, which most tests do not need."""
    folder = Path(out or f"run-{next(_runs)}")
    options = (budget, cluster, progress, False, until_decided)
    if problems := play_study(load_study(study, **selection), folder, *options):
        raise Unfinished("\n".join(problems), folder)
    return folder


def row(analysis, metric, **keys):
    """The one row of `metrics` that pools over every key not given."""
    wanted = {
        "metric": metric,
        "model": None,
        "other_model": None,
        "seat": None,
        "round": None,
    } | keys
    (found,) = (
        r for r in analysis.metrics.filter(metric=metric).to_dicts() if wanted.items() <= r.items()
    )
    return found


def value(analysis, metric, **keys):
    return row(analysis, metric, **keys)["value"]


def command(*arguments):
    return [sys.executable, "-m", "cheaptalk", *map(str, arguments)]


def cli(*arguments, expect=0, process=False, **options):
    """A command, in this process. `process`, or any option but `cwd`, gives it a real one."""
    if process or options.keys() - {"cwd"}:
        done = subprocess.run(
            command(*arguments), capture_output=True, text=True, timeout=600, **options
        )
    else:
        done = run_main(list(map(str, arguments)), **options)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr
    return done
