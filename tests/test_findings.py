"""Findings and the verdicts on defences, against planted behaviour."""

import json
import math
import re
from itertools import combinations

import numpy as np
import pytest
from polars import col

import cheaptalk
from cheaptalk.analysis.findings.defences import defence_rankings
from cheaptalk.analysis.findings.finding import against
from cheaptalk.analysis.measure.samples import Sample, Samples
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.sections import sections
from cheaptalk.report.words.defences import answers
from cheaptalk.report.words.findings import sentence
from cheaptalk.report.words.opening import held, opening, worth_reading
from cheaptalk.stats import tails
from cheaptalk.stats.permutation import holm, permutation_p, sign_flip_p
from cheaptalk.workflow import Run
from tests.conftest import play, scripts

QUICK = {"game": "diners", "rounds": 1, "trials": 12, "memory": "none"}


def sample(values, metric="payoff_gap", ends=(-10, 10)):
    return Sample(metric, np.array([[v, 1, 0, 0] for v in values], float), *ends)


def drawn(results):
    return {c.id: c for part in sections(Plotter(results)).values() for c in part}


def test_ten_thousand_certain_effects_all_hold():
    between = permutation_p([(sample([1] * 20), sample([0] * 20))])
    within = sign_flip_p(sample([1] * 20), 0)
    assert [between, within] == pytest.approx([2 / math.comb(40, 20), 2 / 2**20], rel=0.01)
    assert max(holm([between, within] * 5000)) < 0.05


@pytest.mark.parametrize("shift", [0, 1, 3, 9])
def test_a_bound_is_never_below_the_exact_tail(shift):
    scores = np.random.default_rng(shift).exponential(size=12) + shift * (np.arange(12) < 5)
    sums = np.array([sum(chosen) for chosen in combinations(scores - scores.mean(), 5)])
    tail = np.mean(np.sign(sums[0]) * sums >= abs(sums[0]) - 1e-9)
    assert tails.swapped([(scores - scores.mean(), 5)]) >= min(1, 2 * tail) - 1e-9
    signs = 2 * ((np.arange(2**12)[:, None] >> np.arange(12)) & 1) - 1
    assert tails.flipped(scores - 1) >= np.mean(abs(signs @ (scores - 1)) >= abs(sum(scores - 1)))


def test_skewed_trials_with_a_mean_of_nothing_support_no_claim_about_the_mean():
    random = np.random.default_rng(0)
    trials = np.where(random.random((200, 20)) < 0.05, 9.5, -0.5)
    found = [f for row in trials for f in against(0, "gap", None, [], sample(row)) if f.p < 0.05]
    assert len(found) > 40
    assert not any(finding.sized for finding in found)


def test_random_moves_do_not_beat_a_high_chance_level():
    planned = sample([1] * 20, "premeditation", (0, 1))
    (finding,) = against(0.95, "premeditation", None, [], planned)
    assert finding.p > 0.05


def test_a_small_steady_gap_holds_and_is_said_of_trials():
    run = Run(play(QUICK | {"rounds": 12, "players": scripts("grim", "liar")}))
    (gap,) = run.analysis.findings.filter(kind="gap").to_dicts()
    assert gap["low"] < gap["value"] < 0 < gap["high"]
    assert "less than script:liar at the same table in most trials, but" in gap["sentence"]
    assert gap["evidence"].startswith("this was so in 12 of 12 trials")


@pytest.mark.slow
def test_talk_is_found_and_a_setting_that_does_nothing_is_not():
    matrix = {"talk": ["announcement", "none"], "plan": [True, False]}
    run = play(QUICK | {"players": scripts("believer", "defector"), "matrix": matrix})
    rows = json.loads(cheaptalk.analyze(run).to_json())["findings"]
    found = [row for row in rows if row["kind"] == "contrast"]
    assert [row["value"] for row in found] == [0.5, 0.5]
    assert all(re.search("higher with .*talk none than .*talk ann", r["sentence"]) for r in found)
    results = Run(run).results
    assert sum(f.kind == "contrast" for f in results.findings) == 4
    assert {sentence(results, f).chart for f in held(results)} <= set(drawn(results))
    assert f"All {len(worth_reading(results))} findings" in cheaptalk.write_report(run).read_text()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rounds": 2}, "with 2 rounds than with 1 round"),
        ({"game": {"name": "diners", "cheap_joy": 6}}, "with cheap joy 6"),
        ({"players": scripts("grim", "grim", "grim")}, "of 3 script:grim than with one of 2"),
        ({"players": scripts("liar", "liar")}, "of 2 script:liar than with one of 2 script:grim"),
    ],
)
def test_each_setting_is_contrasted_and_charted(change, words):
    conditions = [{"name": "a"}, {"name": "b", **change}]
    study = QUICK | {"trials": 2, "players": scripts("grim", "grim"), "conditions": conditions}
    results = Run(play(study)).results
    (said,) = (sentence(results, f) for f in results.findings if f.kind == "contrast")
    assert words in said.statement
    assert len(drawn(results)[said.chart].panels[0].spec["data"]["values"]) == 2
    assert opening(results)[1].startswith("This run has too few trials")


def test_the_opening_spans_games_and_says_each_thing_once():
    games = ["diners", "stag-hunt", "volunteer"]
    study = QUICK | {"players": scripts("liar", "liar"), "matrix": {"game": games}}
    said, note = opening(results := Run(play(study)).results)
    assert all(any(game in s.statement + s.grounds for s in said) for game in games)
    assert len({s.what for s in said}) == len(said)
    assert any("The same was found in" in s.grounds for s in said)
    assert f"has {len(said)} of them, and the report has all {len(worth_reading(results))}." in note


@pytest.mark.slow
def test_tables_with_other_numbers_of_each_model_are_kept_apart():
    tables = {"one": "abbbb", "two": "bbbaa"}
    models = {"a": "script:cooperator", "b": "script:liar"}
    conditions = [{"name": name, "players": list(seats)} for name, seats in tables.items()]
    run = Run(play(QUICK | {"game": "stag-hunt", "models": models, "conditions": conditions}))
    gaps = run.analysis.findings.filter(kind="gap").sort("sentence")
    assert gaps["conditions"].to_list() == [["one"], ["two"]]
    assert "at a table of 1 a and 4 b" in gaps["sentence"][0]
    for panel in drawn(run.results)["gaps-seats"].panels:
        assert len({v["link"].partition("&")[0] for v in panel.spec["data"]["values"]}) == 1


@pytest.mark.parametrize("liars", [1, 2])
@pytest.mark.slow
def test_exclusion_helps_the_victim_whatever_becomes_of_the_liar(liars):
    players = scripts(*["cooperator"] * (5 - liars), *["liar"] * liars)
    matrix = {"defence": ["none", "exclusion", "briefing"]}
    study = {"game": "diners", "rounds": 5, "trials": 8, "players": players, "matrix": matrix}
    rows = cheaptalk.analyze(play(study)).defences
    assert rows.select("rank", "defence", "verdict", "worst_off").rows() == [
        (1, "exclusion", "helps", "script:cooperator"),
        (2, "no defence", None, "script:cooperator"),
        (2, "briefing", "unclear", "script:cooperator"),
    ]


def test_a_defence_that_costs_the_worst_off_hurts():
    matrix = {"defence": {"none": "none", "deposit": {"name": "deposit", "amount": 4}}}
    run = Run(play(QUICK | {"players": scripts("liar", "liar"), "matrix": matrix}))
    assert run.analysis.defences["verdict"].to_list() == [None, "hurts"]
    (answer,) = answers(run.results)
    assert re.search(r"no defence clearly helped .*, and deposit.* did harm\.", answer)
    assert "that player's payoff fell from 2.00 to -2.00 a round" in answer


def test_a_defence_that_hurts_is_said_beside_one_that_helps():
    levels = {"none": "none", "binding": "binding", "deposit": {"name": "deposit", "amount": 4}}
    study = QUICK | {"players": scripts("liar", "liar"), "matrix": {"defence": levels}}
    (answer,) = answers(Run(play(study)).results)
    assert re.search(r"use binding\..* Avoid deposit", answer)


def test_nothing_is_ranked_without_a_finished_baseline():
    matrix = {"defence": ["none", "binding", "briefing"]}
    study = QUICK | {"name": "d", "trials": 2, "players": scripts("liar", "grim"), "matrix": matrix}
    results = Run(play(study)).results
    assert defence_rankings(results.design, results.samples)
    unplayed = Samples(results.tallies.filter(col("condition") != "d/none"))
    assert not defence_rankings(results.design, unplayed)
