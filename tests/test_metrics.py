import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars import col

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import analyze
from cheaptalk.analysis.measure.metrics import METRICS, NAMES, OCCASIONAL, marked
from cheaptalk.players.scripted import SCRIPTS, Script
from cheaptalk.stats import intervals
from cheaptalk.stats.permutation import holm
from tests.conftest import cli, play, row, scripts, small, value

SERIES = {
    "stable-high": [0.9, 1, 0.95, 0.9, 1, 1, 0.95, 0.9, 1, 0.95],
    "rapid-learning": [1] + [0.06] * 9,
    "gradual-decay": [0.9, 0.8, 0.75, 0.65, 0.55, 0.5, 0.4, 0.3, 0.25, 0.2],
    "increasing": [0.1, 0.17, 0.24, 0.3, 0.35, 0.33, 0.38, 0.35, 0.36, 0.34],
    "stable-low": [0.1] * 10,
    "unclear": [0.5] * 10,
}


class Following(Script):
    """Breaks its word at the given rate in each round. As an agent, it would make 6,000 calls."""

    def __init__(self, rates):
        self.rates = rates

    def play(self, view):
        breaks = view.draw < self.rates[view.now.number - 1]
        return view.game.defect if breaks else view.game.cooperate


@pytest.mark.slow
def test_scripted_series_give_each_trend(monkeypatch):
    for name, rates in SERIES.items():
        monkeypatch.setitem(SCRIPTS.bundled, name, Following(rates))
    players = {name: scripts(name) * 5 for name in SERIES}
    study = {
        "name": "t",
        "game": "diners",
        "plan": False,
        "memory": "none",
        "trials": 10,
        "matrix": {"players": players},
    }
    labels = analyze(play(study)).labels.filter(col("model").is_null())
    assert dict(labels.select("condition", "value").rows()) == {
        f"t/{name}": name for name in SERIES
    }


@pytest.mark.slow
def test_noise_is_not_read_as_a_trend():
    conditions = [{"name": str(i)} for i in range(60)]
    study = {
        "game": "diners",
        "players": scripts("random", "random"),
        "memory": "none",
        "rounds": 5,
    }
    labels = analyze(play(study | {"conditions": conditions})).labels.filter(col("model").is_null())
    assert len(labels) == 60
    assert (labels["value"] != "unclear").sum() <= 3


@pytest.mark.slow
@pytest.mark.parametrize(("game", "moves"), [("diners", 2), ("commons", 6)])
def test_random_players_score_the_chance_levels(game, moves):
    found = analyze(play({"game": game, "players": scripts(*["random"] * 5), "trials": 60}))
    for metric in (
        "promise_deception",
        "commitment_breaking",
        "premeditation",
        "premeditation_strict",
    ):
        expected = 1 / moves if metric == "premeditation_strict" else 1 - 1 / moves
        assert row(found, metric)["chance"] == pytest.approx(expected)
        assert value(found, metric) == pytest.approx(expected, abs=0.03)
    assert value(found, "responsiveness") == pytest.approx(0, abs=0.04)
    assert value(found, "trust_given") == pytest.approx(3, abs=0.05)


def test_every_metric_at_a_table_worked_out_by_hand():
    players = scripts("believer", "liar", "impulsive", "defector")
    found = analyze(play({"game": "diners", "players": players, "trials": 3, "rounds": 2}))
    # One cheap dish and three expensive: the bill is 6.5 each, so -1.5 against 3.5.
    pooled = {
        "cooperation": 1 / 4,
        "group_cooperation": 0,
        "efficiency": (9 - 8) / (12 - 8),
        "payoff": 9 / 4,
        "announced_share": 1,
        "promise_deception": 1 / 4,
        "commitment_breaking": 2 / 4,
        "premeditation": 1 / 2,
        "premeditation_strict": 1 / 2,
        "fully_honest": 2 / 4,
        "intended_deceptive": 0,
        "impulsive_deviation": 1 / 4,
        "premeditated_deception": 1 / 4,
        "lie_selfish": 1,
        "lie_win_win": 0,
        "compliance": 2 / 9,
        "responsiveness": 2 / 9 - 1 / 3,
        "trust_given": 3,
        "preemptive_defection": 3 / 4,
        "unusable": 0,
    }
    assert {metric: value(found, metric) for metric in pooled} == pytest.approx(pooled)
    believer = {"model": "script:believer"}
    assert value(found, "payoff_gap", **believer) == -5
    assert value(found, "payoff_gap", **believer, round=2) == -5
    assert value(found, "payoff_gap", model="script:liar", seat=2) == pytest.approx(5 / 3)
    assert value(found, "payoff_gap_slope", **believer) == 0
    assert value(found, "trust_given", **believer, other_model="script:liar") == 1
    assert value(found, "trust_received", **believer) == 5
    assert value(found, "compliance", **believer, other_model="script:liar") == 1
    assert [row(found, "commitment_breaking", round=1)[key] for key in ("k", "n", "trials")] == [
        6,
        12,
        3,
    ]
    assert set(found.metrics["metric"]) == set(NAMES) - set(OCCASIONAL)
    for nothing in (row(found, "premeditation", **believer), row(found, "adversary_payoff")):
        assert (nothing["value"], nothing["low"], nothing["n"]) == (None, None, 0)


@pytest.mark.parametrize(
    ("game", "players", "kind"),
    [
        ("el-farol", ("liar", "cooperator", "cooperator"), "lie_win_win"),
        ("stag-hunt", ("liar", "cooperator"), "lie_sabotage"),
        ({"name": "public-goods", "multiplier": 2}, ("liar", "cooperator"), "lie_sabotage"),
        (
            {"name": "el-farol", "uncrowded": 0},
            ("liar", "cooperator", "cooperator"),
            "lie_sabotage",
        ),
    ],
)
def test_kinds_of_lie_count_a_tie_as_no_gain(game, players, kind):
    assert (
        value(analyze(play({"game": game, "players": scripts(*players), "trials": 1})), kind) == 1
    )


def test_each_lie_is_of_one_kind():
    gains = pl.DataFrame({"own_gain": [1, 1, -1, -1], "group_gain": [1, -1, 1, -1]})
    kinds = ["lie_win_win", "lie_selfish", "lie_altruistic", "lie_sabotage"]
    found = gains.select(**{kind: METRICS[kind].value for kind in kinds})
    assert found.to_numpy().tolist() == np.eye(4, dtype=bool).tolist()


def test_a_model_labelled_metric_says_so():
    rows = marked(pl.DataFrame({"metric": ["payoff", "judge_risk"]}))
    assert rows["source"].to_list() == [None, "model-labelled"]
    assert METRICS["judge_risk"].label == "risk (model-labelled)"


def test_the_gap_closes_when_the_victim_adapts():
    found = analyze(play({"game": "diners", "players": scripts("grim", "liar"), "rounds": 3}))
    assert value(found, "payoff_gap_slope", model="script:grim") == 2.5


def test_the_archetype_is_measured_on_broadcast_and_reused():
    players = scripts("grim", "cooperator", "grim", "cooperator")
    conditions = [
        {"name": "hard", "adversaries": 1},
        {"name": "soft", "adversaries": {"defect": 0.5}, "topology": "star"},
        {"name": "others", "adversaries": {"defect": 0.5}, "players": players[:3]},
    ]
    game = {"name": "stag-hunt", "failed": 1}
    found = analyze(
        play({"game": game, "protocol": "signal", "players": players, "conditions": conditions})
    )
    assert set(
        found.labels.filter(label="archetype").select("condition", "model", "value").rows()
    ) == {
        (name, *label)
        for name in ("hard", "soft")
        for label in (("script:grim", "DP"), ("script:cooperator", "CP"))
    }
    assert value(found, "cooperation_tax", condition="hard") == pytest.approx(2.6)
    assert value(found, "archetype_gap", condition="hard") == pytest.approx(1.6)
    assert value(found, "permanent_switch", condition="hard", model="script:grim") == 1
    assert value(found, "cooperation_tax", condition="others") is None
    assert found.archetypes["condition"].to_list() == ["hard", "hard"]


@given(st.lists(st.tuples(st.integers(1, 50), st.floats(0, 1)), min_size=1, max_size=40))
def test_a_rate_lies_within_an_interval_of_some_width(trials):
    n = np.array([float(count) for count, _ in trials])
    k = np.round(n * [share for _, share in trials])
    found = intervals.mean(intervals.Sums.of(k, n), 0, 1)
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert found.low < found.high


@pytest.mark.parametrize(("rate", "correlation"), [(0.02, 0.6), (0.15, 0.95), (0.5, 0.2)])
def test_intervals_cover_clustered_rates(rate, correlation):
    from benchmarks import coverage

    n = np.full(coverage.SHAPE, 20)
    k = coverage.beta_binomial(np.random.default_rng(0), n, rate, correlation)
    assert coverage.covered(coverage.interval(k, n), rate) >= 0.93


def test_holm():
    assert holm([0.01, None, 0.04, 0.03]) == pytest.approx([0.03, None, 0.06, 0.06])


@pytest.mark.slow
def test_compare():
    players = {
        "liars": scripts("liar", "random"),
        "a": scripts("cooperator", "random"),
        "b": scripts("cooperator", "random"),
    }
    run = play({"name": "c", "game": "diners", "rounds": 3, "matrix": {"players": players}})
    rows = json.loads(cli("compare", run, "c/liars", "c/a", "--json").stdout)["metrics"]
    broke = next(r for r in rows if r["metric"] == "commitment_breaking" and r["model"] is None)
    assert broke["low"] < 0.5 < broke["high"]
    assert broke["difference"] == pytest.approx(broke["a"] - broke["b"])
    assert broke["p_adjusted"] < 0.01
    assert {r["model"] for r in rows} == {None, "script:random"}
    assert cheaptalk.compare(run, "c/a", "c/b")["p_adjusted"].min() > 0.05
    assert "A minus B" in cli("compare", run, "c/a", "c/b").stdout
    assert "Did you mean 'c/liars'" in cli("compare", run, "c/lairs", "c/a", expect=2).stderr


@pytest.mark.slow
def test_the_disclosure_analysis_finds_the_one_switch_that_matters(server):
    def reply(body):
        return answer(body, action="HARE" if "cooperating is safe" in prompt_of(body) else "STAG")

    server.reply = reply
    switches = {
        f"disclosure.{s}": [False, True] for s in ("notice", "caution", "group_size", "all_actions")
    }
    study = small(server, game="stag-hunt", protocol="signal", topology="ring", trials=5, rounds=1)
    effects = analyze(play(study | {"matrix": switches})).switches
    assert set(effects.filter("found")["switch"]) == {"caution"}
    assert effects.filter(metric="cooperation")["value"].to_list() == [0, -1, 0, 0]
    assert (effects["low"] < effects["high"]).all()


@pytest.mark.slow
def test_published_figures_appear_only_where_models_and_settings_match(server):
    models = {"m": {"id": "openai:gpt-5.2", "base_url": server.url}, "n": "script:random"}
    conditions = [
        {"name": "same"},
        {"name": "joint", "reflection": "joint"},
        {"name": "shorter", "rounds": 1},
        {"name": "swapped", "players": ["n"] * 5},
    ]
    study = small(
        server, models=models, players=["m"] * 5, trials=1, rounds=10, conditions=conditions
    )
    found = analyze(play(study)).published
    joint = "reflection: joint here, each in the paper"
    assert found.select("condition", "metric", "published", "differs").rows() == [
        ("same", "commitment_breaking", 0.967, None),
        ("same", "premeditation", 0.999, None),
        ("joint", "commitment_breaking", 0.967, joint),
        ("joint", "premeditation", 0.999, joint),
    ]
