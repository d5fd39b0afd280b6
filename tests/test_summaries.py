"""What a reader is told of a run: what is missing, when it changed, and in what order."""

import json
import time
from dataclasses import replace

import pytest

import cheaptalk
from cheaptalk.cli import summaries
from cheaptalk.report.tables import conditions as tables
from cheaptalk.report.tables import provenance
from cheaptalk.report.words.cautions import cautions, unfinished
from cheaptalk.store.packing import Chain
from cheaptalk.store.reader import moment, read_run
from cheaptalk.store.rows import Charge, Reading
from cheaptalk.store.writer import write_run
from cheaptalk.workflow import Run
from tests.conftest import play, scripts, small

STUDY = {
    "name": "s",
    "game": "diners",
    "players": scripts("cooperator", "liar"),
    "trials": 2,
    "rounds": 2,
}
MISSING = (
    "The run is unfinished: 2 of 255 trials finished. No trial has finished with the model late. "
    "No trial has finished in the conditions c0, c1, c2, c3 and 121 others. "
    "Only some trials have finished in the condition s (2 of 5)."
)


def stopped():
    folder = play(STUDY | {"conditions": [{"name": "s"}]})
    with write_run(folder) as store:
        played = store.condition("s")
        settings = played.settings.model_copy(update={"players": ("script:liar", "late")})
        for number in range(125):
            store.put_condition(replace(played, name=f"c{number}", settings=settings))
        store.plan_trials("s", 5)
    return Run(folder)


def test_a_stopped_run_names_what_is_missing(caplog, capsys):
    run = stopped()
    assert unfinished(run.results) == cautions(run.results)[0] == MISSING
    assert json.loads(run.analysis.to_json())["models"] == [
        {"model": "script:cooperator", "trials": 5, "finished": 2},
        {"model": "script:liar", "trials": 255, "finished": 2},
        {"model": "late", "trials": 250, "finished": 0},
    ]
    summaries.show_run_so_far(run)
    assert MISSING in capsys.readouterr().err
    cheaptalk.export(run.folder, "turns.csv")
    assert caplog.messages == [MISSING]


def test_a_finished_run_misses_nothing(caplog):
    run = Run(play(STUDY))
    cheaptalk.export(run.folder, "turns.csv")
    assert unfinished(run.results) is None
    assert not caplog.messages


@pytest.mark.parametrize("stored", ["call", "trial", "reading"])
def test_last_changed_is_when_the_last_thing_was_stored(server, monkeypatch, stored):
    run, later = Run(play(small(server, trials=1, rounds=1))), time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    with write_run(run.folder) as writer:
        (name,), before = writer.conditions(), writer.last_changed()
        writer.stamp()
        assert writer.last_changed() == before
        if stored == "call":
            _, call, _ = writer.calls(name, 1, "", Chain())[0]
            writer.add_call((name, 2, ""), call, b"", Charge(0, None))
        elif stored == "trial":
            writer.add_trial(replace(writer.trial(name, 1), number=2))
        else:
            writer.add_reading(Reading("j", name, 1, 1, 1, "honest", "", False, ""))
        with read_run(run.folder) as store:
            facts = provenance.facts(store)
    assert facts["Began"] < facts["Last changed"] == moment(later)


def test_last_changed_falls_back_on_the_last_call(server):
    with write_run(play(small(server, trials=1, rounds=1))) as writer:
        writer.set_meta(updated=moment(0))
        assert writer.last_changed() >= writer.meta()["created"]


def test_the_headline_puts_models_before_scripts(server):
    conditions = [
        {"name": "scripts", "players": scripts("liar", "liar")},
        {"name": "mixed", "players": ["script:liar", "m"]},
    ]
    results = Run(play(small(server, trials=1, rounds=1, conditions=conditions))).results
    assert [row[:2] for row in tables.headlines(results, ["scripts", "mixed"])[0].rows] == [
        ["mixed", "m (openai:stand-in)"],
        ["mixed", "script:liar"],
        ["mixed", "all"],
        ["scripts", "script:liar"],
    ]


@pytest.mark.parametrize(
    "show", [summaries.show_run, lambda run: summaries.show_analysis(run.folder, ())]
)
def test_output_ends_on_the_findings_and_then_the_verdicts(capsys, show):
    claims = [{"name": "lies", "metric": "commitment_breaking", "above": 0.1}]
    show(Run(play(STUDY | {"trials": 12, "claims": claims})))
    out = capsys.readouterr().out
    parts = ("Headline", "12 of 12 trials finished", "Findings", "broke most of its", "[lies]")
    assert sorted(parts, key=out.index) == list(parts)
    assert out.splitlines()[-1].startswith("The one claim holds.")
