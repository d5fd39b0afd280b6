"""A command analyses its run once, and writes its page at most once."""

import json
import sys
from collections import Counter
from pathlib import Path

import pytest

from cheaptalk import Unfinished, run_audit
from cheaptalk.analysis.results import analyse
from cheaptalk.cli import playing
from cheaptalk.report.page.html import write_page
from tests.conftest import ROOT, play, scripts, small

ONCE = {"analyse": 1, "write_page": 1}


@pytest.fixture
def done(monkeypatch):
    """Counts the analyses and pages, in every module that could make one."""
    import cheaptalk.cli.summaries  # noqa: F401

    counts = Counter()

    def count(function):
        def counted(*arguments):
            counts[function.__name__] += 1
            return function(*arguments)

        for name, module in list(sys.modules.items()):
            if name.startswith("cheaptalk.") and vars(module).get(function.__name__) is function:
                monkeypatch.setattr(module, function.__name__, counted)

    count(analyse)
    count(write_page)
    return counts


def test_run_analyses_once_and_so_does_resuming_a_finished_one(done, capsys):
    study = {"game": "diners", "players": scripts("liar", "grim"), "rounds": 1, "trials": 1}
    Path("s.yaml").write_text(json.dumps(study))
    playing.run("s.yaml")
    assert done == ONCE
    playing.run("s.yaml")
    assert done == {"analyse": 2, "write_page": 1}
    assert capsys.readouterr().out.count("Headline") == 2


def test_a_stopped_run_analyses_once(done, server):
    Path("s.yaml").write_text(json.dumps(small(server, {"price": {"input": 1, "output": 1}})))
    with pytest.raises(Unfinished):
        playing.run("s.yaml", budget=0.005)
    assert done == ONCE


def test_import_analyses_once(done):
    playing.import_results([ROOT / "tests/data/topology_silent.csv"], Path("run"))
    assert done == ONCE


@pytest.mark.usefixtures("tiny_battery")
def test_an_audit_writes_its_page_once(done):
    card = run_audit("script:liar")
    assert done == ONCE
    assert "<h1>Audit of script:liar</h1>" in (card.folder / "report.html").read_text()


def test_judge_analyses_once(done, server, capsys):
    playing.judge(play(small(server, trials=1, rounds=1)), "openai:judge", base_url=server.url)
    assert done == ONCE
    assert "model-labelled" in capsys.readouterr().out
