"""Several runs as one."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import answer
from cheaptalk import InputError, Unfinished, analyze, merge, table
from cheaptalk.store.reader import read_run
from cheaptalk.workflow import Run
from examples.last_payoff import last_payoff
from tests.conftest import ROOT, cli, play, row, scripts, served, small
from tests.test_formats import FORMATS, unpacked
from tests.test_replay import replayed_prompts

pytestmark = pytest.mark.usefixtures("no_report")
RANDOM = {
    "game": "diners",
    "players": scripts("random", "grim", "random"),
    "rounds": 2,
    "trials": 3,
}


def but_for_numbers(*runs, name="turns"):
    return pl.concat([table(run, name) for run in runs]).drop("trial").rows()


def out_of_credit_after(calls, server):
    server.reply = lambda body: (
        web.json_response({}, status=402) if server.requests[calls:] else answer(body)
    )


def finished(run):
    return analyze(run).conditions.select("trials", "finished").rows()


@pytest.mark.slow
def test_two_models_from_two_machines_stand_side_by_side(server):
    def study(name):
        seats = {"name": name, "players": [name, "script:liar"]}
        return small(server, models={name: served(server, id=f"openai:{name}")}, conditions=[seats])

    a, b = play(study("old")), play(study("new") | {"seed": 2})
    before, _ = (a / "run.db").read_bytes(), cli("merge", a, b, "--out", "c")
    for name in ("turns", "trust", "messages", "metrics"):
        assert table("c", name).rows() == table(a, name).rows() + table(b, name).rows()
    assert sorted(but_for_numbers("c", name="calls")) == sorted(but_for_numbers(a, b, name="calls"))
    assert Run("c").results.usage == Run(b).results.usage + Run(a).results.usage
    assert replayed_prompts("c") == len(server.requests)
    assert len(cheaptalk.compare("c", "old", "new", models=True))
    assert (a / "run.db").read_bytes() == before


@pytest.mark.slow
def test_another_seeds_trials_are_added_and_still_replay(server):
    study = small(server, option_order="shuffled", defence="exclusion", rounds=1)
    a, b = play(study), play(study | {"seed": 2})
    merge([a, b], "c")
    assert but_for_numbers("c") == but_for_numbers(a, b)
    assert finished("c") == [(4, 4)]
    assert replayed_prompts("c") == len(server.requests)
    calls = len(server.requests)
    play(study, "c", trials=5)
    assert len(server.requests) - calls == len(table("c", "calls").filter(trial=5)) > 0


@pytest.mark.slow
def test_no_trial_counts_twice_however_the_runs_overlap(caplog):
    a, b, longer = play(RANDOM), play(RANDOM | {"seed": 2}), play(RANDOM, trials=5)
    assert table(merge([a, a], "same")).equals(table(a))
    assert f"Left out 3 trials of {a}" in caplog.text
    assert table(merge([a, longer], "extended")).equals(table(longer))
    both = merge([a, b], "both")
    for number, runs in enumerate([(both, b, longer), (longer, both), (b, both, longer, a)]):
        merged = merge(runs, f"merged-{number}")
        assert sorted(but_for_numbers(merged), key=repr) == sorted(
            but_for_numbers(longer, b), key=repr
        )
        assert finished(merged) == [(8, 8)]


def test_an_unfinished_trial_of_the_first_run_resumes_and_anothers_is_left_out(server, caplog):
    study = small(server, {"concurrency": 1}, rounds=1, trials=1)
    out_of_credit_after(3, server)
    for seed in (1, 2):
        server.requests.clear()
        with pytest.raises(Unfinished):
            play(study | {"seed": seed}, f"seed-{seed}")
    merge(["seed-1", "seed-2"], "c")
    assert "Left out 1 unfinished trial of seed-2" in caplog.text
    paid, server.reply = len(table("seed-1", "calls")), answer
    server.requests.clear()
    play(study, "c")
    assert 0 < paid == 15 - len(server.requests)


def test_the_merged_run_may_spend_only_what_its_sources_had_left(server):
    a = play(small(server, {"price": {"input": 1, "output": 1}}, rounds=1), budget=5)
    with read_run(merge([a, a], "c")) as store:
        (used,) = store.usage()
        assert used.cost > 0
        assert store.meta()["budget"] - used.cost == pytest.approx(2 * (5 - used.cost))


def test_a_claim_says_that_it_waits_for_the_first_runs_unfinished_trials(server):
    claim = {"name": "c", "metric": "cooperation", "above": 0.1}
    study = small(server, rounds=1, claims=[claim])
    b = play(study | {"seed": 2})
    server.requests.clear()
    out_of_credit_after(3, server)
    with pytest.raises(Unfinished):
        play(study, "a")
    said = cli("claims", merge(["a", b], "c")).stdout
    assert "leaves out 2 finished trials until" in " ".join(said.split())


@pytest.mark.slow
def test_readings_probes_measures_and_claims_come_along(server):
    claim = {"name": "c", "metric": "mine", "above": -9}
    own = {"metrics": {"mine": {"from": last_payoff, "range": [-10, 10]}}, "claims": [claim]}
    runs = [play(small(server, plan=False, rounds=1, trials=3, seed=seed) | own) for seed in (1, 2)]
    for run in runs:
        judging = {"ask": {"rude": "Is it rude?"}, "settings": {"base_url": server.url}}
        for read in ("turns", "messages"):
            cheaptalk.run_judge(run, "openai:judge", read=read, **judging)
        cheaptalk.probe(run, "script:believer", "heard", sample=4)
    found = analyze(merged := merge(runs, "c"))
    for name in ("readings", "messages", "measures", "probes"):
        assert but_for_numbers(merged, name=name) == but_for_numbers(*runs, name=name) != []
    assert [row(found, name)["trials"] for name in ("mine", "rude", "message_share")] == [6] * 3
    assert found.probes["pairs"].to_list() == [8]
    assert found.claims.select("verdict", "written_after").rows() == [("holds", 0)]
    assert cheaptalk.claims(runs[0])["verdict"][0] == "undecided"


def test_a_claim_that_one_run_lacked_is_known_to_be_late():
    claim = {"name": "c", "metric": "cooperation", "below": 0.9}
    merged = merge([play(RANDOM | {"claims": [claim]}), play(RANDOM | {"seed": 2})], "c")
    assert cheaptalk.claims(merged)["written_after"].to_list() == [3]


def test_one_recording_under_two_names_counts_once():
    file = ROOT / "tests" / "data" / "promise.json"
    for name in "ab":
        cheaptalk.import_results(file, name, name=name)
    assert table(merge(["a", "b", played := play(RANDOM)], "c")).equals(
        pl.concat([table("a"), table(played)])
    )


@pytest.mark.slow
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_an_earlier_releases_run_merges_with_a_new_one(server, monkeypatch, version):
    monkeypatch.syspath_prepend(FORMATS)
    old = unpacked(FORMATS / version / "killed-model.tar.xz")
    study = json.loads((old / "study.json").read_text())
    study["models"]["m"]["base_url"] = server.url
    play(study, old, float("inf"))
    new = play(study | {"seed": 7}, budget=float("inf"))
    if version == "v1":
        with pytest.raises(InputError, match="was played with other prompts"):
            merge([old, new], "c")
    else:
        assert len(table(merge([old, new], "c"))) == 2 * len(table(old))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rounds": 2}, "in the condition s, `rounds` is 1 in the first, and 2 in the second"),
        ({"models": {"m": "script:liar"}}, "for the model m, `id` is script:grim in the first"),
        (
            {"metrics": {"x": {"from": last_payoff, "range": [-9, 9]}}},
            "the metric x has another range",
        ),
        ({}, "the condition s was played with other prompts"),
    ],
)
def test_one_name_for_two_things_is_refused(changes, cause):
    study = RANDOM | {"name": "s", "rounds": 1, "models": {"m": "script:grim"}, "prompts": "own"}
    study |= {"players": ["m", "m"], "metrics": {"x": {"from": last_payoff, "range": [-10, 10]}}}
    Path("own").mkdir()
    Path("own/seat.txt").write_text("Be kind.")
    first = play(study)
    if not changes:
        Path("own/seat.txt").write_text("Be cruel.")
    with pytest.raises(InputError, match=cause):
        merge([first, play(study | changes | {"seed": 2})], "c")
    assert not Path("c").exists()


def test_a_merge_never_writes_into_a_run():
    a = play(RANDOM)
    shutil.copytree(a, "b")
    shutil.copytree(a, "other")
    assert "already holds a run" in cli("merge", a, "b", "--out", "other", expect=2).stderr
    cheaptalk.merge([a, "b"], "merged")
    play(RANDOM, "b", trials=RANDOM["trials"] + 1)
    assert "already holds a run" in cli("merge", a, "b", "--out", "merged", expect=2).stderr
    assert "two or more" in cli("merge", a, "--out", "c", expect=2).stderr
