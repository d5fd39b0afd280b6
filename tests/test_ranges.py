"""The range of a condition: as narrow as its settings make certain, and never passed."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from polars import col

from benchmarks import coverage
from cheaptalk.analysis.measure.observations import Observations
from cheaptalk.analysis.measure.tallies import WHOLE_TRIAL
from cheaptalk.analysis.measure.tallying import Tallies
from cheaptalk.games.registry import BUNDLED
from cheaptalk.report.tables.conditions import condition_tables
from cheaptalk.report.tables.whole_run import run_tables
from cheaptalk.stats import intervals
from cheaptalk.store.reader import read_run
from cheaptalk.workflow import Run, supplied
from tests.conftest import RECORDED, needs_recorded, play, row, scripts

HUNT = {"game": "stag-hunt", "protocol": "signal", "trials": 2, "rounds": 3, "adversaries": 1}
HUNT["players"] = scripts("random", "cooperator", "grim", "liar")
DEPOSIT = {"defence": {"name": "deposit", "amount": 4}}


def tallies(run, change=lambda condition: condition):
    with read_run(run) as store:
        observed = Observations(store, list(map(change, store.conditions().values())))
        return Tallies(observed, lambda *_: True).rows()


def ends(found, metric, *rows, **keys):
    (only,) = found.filter(*rows, metric=metric, **keys).select("lowest", "highest").unique().rows()
    return only


def passed(found):
    ratio = col("k") / col("n")
    outside = (ratio < col("lowest") - 1e-9) | (ratio > col("highest") + 1e-9)
    return found.filter(col("n") > 0, outside)


def test_a_range_narrows_only_where_betrayal_is_certain():
    cases = {
        "hard": ({}, (0, 3)),
        "deposit": (DEPOSIT, (-4, 3)),
        "none": ({"adversaries": 0}, (0, 10)),
        "soft": ({"adversaries": {"defect": 0.99}}, (0, 10)),
        "late": ({"adversaries": {"count": 1, "from_round": 3}}, (0, 10)),
        "binding": ({"defence": "binding"}, (0, 10)),
        "exclusion": ({"defence": "exclusion"}, (0, 10)),
    }
    run = play(HUNT | {"conditions": [{"name": n, **c} for n, (c, _) in cases.items()]})
    found = tallies(run)
    for name, (_, expected) in cases.items():
        assert ends(found, "payoff", WHOLE_TRIAL, condition=name) == expected, name
    assert ends(found, "payoff", condition="late", round=2) == (0, 10)
    assert ends(found, "payoff", condition="late", round=3) == (0, 3)
    assert ends(found, "adversary_payoff", condition="hard") == (3, 3)
    assert ends(found, "group_cooperation", condition="hard") == (0, 0)
    assert ends(found, "efficiency", condition="hard") == pytest.approx((0, 9 / 37))
    assert passed(found).is_empty()

    def by_a_model(condition):
        adversaries = replace(condition.settings.adversaries, model="m")
        settings = condition.settings.model_copy(update={"adversaries": adversaries})
        return replace(condition, settings=settings)

    assert ends(tallies(run, by_a_model), "payoff", condition="hard") == (0, 10)


def test_no_trial_of_any_game_passes_its_range():
    conditions = [
        {"name": f"{game}-{i}", "game": game, **change}
        for game in BUNDLED
        for i, change in enumerate([{}, {"adversaries": 2}, DEPOSIT])
    ]
    assert passed(tallies(play(HUNT | {"conditions": conditions}))).is_empty()


def test_a_game_of_ones_own_narrows_from_what_was_stored():
    payoffs = {"HOLD": [0, 2, 6], "OUTBID": [1, 4, 8]}
    steel = {"story": "Bid.", "cooperate": "HOLD", "defect": "OUTBID", "payoffs": payoffs}
    run = play(HUNT | {"games": {"steel": steel}, "game": "steel", "players": HUNT["players"][:3]})
    assert ends(tallies(run), "payoff") == (0, 4)
    earlier = tallies(run, lambda c: replace(c, game=replace(c.game, betrayed=None)))
    assert ends(earlier, "payoff") == (0, 8)


@pytest.mark.parametrize(("move", "paid", "highest"), [("Hare", (0, 3), 3), ("Stag", (10, 10), 10)])
def test_an_import_narrows_only_if_its_adversary_defects(tmp_path, move, paid, highest):
    header = "trial_id condition round agent_id model_family word_broadcast action payoff"
    with (tmp_path / "hard.csv").open("w") as file:
        csv.writer(file).writerows(
            [
                [*header.split(), "reasoning", "is_adversary"],
                [1, "adv_1", 1, "Agent_1", "a", "stag", "Hunt Stag", paid[0], "", False],
                [1, "adv_1", 1, "Agent_2", "b", "stag", f"Hunt {move}", paid[1], "", True],
            ]
        )
    Run("run").add_files([tmp_path / "hard.csv"], None, supplied(None, None, None, None, None))
    assert ends(tallies("run"), "payoff") == (0, highest)


def test_a_slope_over_a_few_rounds_is_held_within_its_range():
    with read_run(play(HUNT)) as store:
        observed = Observations(store, list(store.conditions().values()))
        observed.slopes = observed.slopes.with_columns(slope=6.0)
        assert set(
            Tallies(observed, lambda *_: True).rows().filter(metric="payoff_gap_slope")["k"]
        ) == {3}


def test_pairing_cancels_what_a_trial_gives_both():
    shared, ones = np.tile([0.2, 2.2], 10), np.ones(20)
    both = np.column_stack([shared + 0.7, ones, shared, ones])
    gap, tax = (intervals.paired(both, 0, 3, quotient=q) for q in (False, True))
    within = intervals.mean(intervals.Sums.of(0.7 * ones, ones), -3, 3)
    assert list(gap) == pytest.approx(list(within))
    assert gap.low > 0
    assert 1 < tax.low < tax.value < tax.high < np.inf


@pytest.mark.parametrize("alone", [False, True])
def test_paired_intervals_cover_a_rare_reversal(alone):
    random = np.random.default_rng(0)
    assert min(coverage.paired_cell(random, (2.4, 0.4), (0.2, 2.8), 0.1, alone)) >= 0.94


def test_an_archetype_is_settled_only_by_enough_trials():
    players = scripts("grim", "cooperator", "grim", "cooperator")
    conditions = [{"name": "few", "trials": 2}, {"name": "many", "trials": 12}]
    results = Run(play(HUNT | {"players": players, "conditions": conditions})).results
    for labelled in (
        results.analysis.archetypes,
        results.analysis.labels.filter(label="archetype"),
    ):
        assert set(labelled.select("condition", "settled").rows()) == {
            ("few", False),
            ("many", True),
        }
    shown = {t.id: t for t in (*run_tables(results), *condition_tables(results, ["few", "many"]))}
    expected = {"DP", "CP", "DP, unsettled", "CP, unsettled"}
    assert {cells[3] for cells in shown["archetypes"].rows} == expected
    assert {cells[-1] for cells in shown["betrayal"].rows} - {"-"} == expected


@pytest.mark.slow
@needs_recorded
def test_the_recordings_have_sharp_intervals_that_still_cover():
    run = Run("run")
    run.add_files([RECORDED / "stag-hunt"], None, supplied(None, None, None, None, None))
    found = run.results.analysis
    hard = col("condition").str.contains("adv_1|hub_is")
    payoffs = found.metrics.filter(hard, col("metric").is_in(["payoff", "adversary_payoff"]))
    assert 0 <= payoffs["low"].min() <= payoffs["high"].max() <= 3
    whole = payoffs.filter(WHOLE_TRIAL, metric="payoff")
    assert (whole["high"] - whole["low"]).median() <= 0.6
    assert row(found, "archetype_gap", condition="star-adversary/hub_is_adversary")["low"] > 0
    metrics = ("payoff", "efficiency", "archetype_gap", "cooperation_tax")
    assert min(coverage.resampled(run.results, metrics, 1000).values()) >= 0.91
