import json
from pathlib import Path

import numpy as np
import pytest

import cheaptalk
from benchmarks import planted
from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError, Unfinished, analyze, claims, table
from cheaptalk.stats import betting
from cheaptalk.stats.betting import Sets
from tests.conftest import ROOT, cli, play, scripts, small
from tests.test_budget import PRICED
from tests.test_resume import running
from tests.test_services import error

BELIEVER, LIAR = scripts("believer", "liar")
EXPLOITED = {"name": "exploited", "metric": "payoff_gap", "of": {"model": BELIEVER}, "below": 0}


def study(*written, **changes):
    base = {"name": "s", "game": "diners", "players": [BELIEVER, LIAR, LIAR], "rounds": 2}
    return base | {"claims": list(written)} | changes


def decide(values, by="trials", kind="above", bound=0.0, ends=(-1, 1)):
    verdict, took = betting.Test(by, kind, bound).decide(Sets.of(np.array(values, float), *ends))
    return int(verdict), float(took)


def test_verdicts_come_where_the_gamblers_wealth_says():
    # By hand, the mean wealth is 12.9 after five wins and 22.9 after six. After one loss, it is
    # 12.7 with eight wins and 21.4 with nine.
    assert decide([1] * 5) == (0, np.inf)
    assert decide([1] * 6) == decide([0.001] * 9) == (1, 6)
    assert decide([-1] + [1] * 20) == (1, 10)
    assert decide([0, 0] + [-1] * 6) == (-1, 8)
    assert decide([1] * 6 + [-1] * 100) == (1, 6)
    assert decide([0.1, -0.1] * 3, kind="within", bound=0.2) == (1, 6)


def test_most_trials_and_the_mean_are_different_claims():
    small_wins_rare_ruin = ([0.05] * 9 + [-1]) * 60
    assert decide(small_wins_rare_ruin)[0] == 1
    assert decide(small_wins_rare_ruin, by="mean")[0] == -1
    assert decide([0.9, -0.9] * 100, "mean", "within", 0.3)[0] == 1
    assert decide([0.9, -0.9] * 100, "trials", "within", 0.3)[0] == -1


@pytest.mark.parametrize("by", ["trials", "mean"])
def test_looking_after_every_trial_is_rarely_wrong_and_never_sooner_than_foreseen(by):
    trials = np.random.default_rng(0).choice([-1.0, 0, 1], (2000, 100), p=[0.4, 0.2, 0.4])
    test = betting.Test(by, "below", 0)
    verdicts, took = test.decide(Sets.of(trials, -1, 1))
    assert all(0.02 < np.mean(verdicts == wrong) <= 0.055 for wrong in (1, -1))
    for values, end in zip(trials[verdicts != 0][:20], took[verdicts != 0], strict=False):
        for seen in (0, int(end) // 2, int(end) - 1):
            assert seen + test.fewest_more(Sets.of(values[:seen], -1, 1)) <= end


def test_a_verdict_is_a_sentence_in_the_terminal_the_analysis_and_the_report():
    wrong = {
        "name": "honest",
        "metric": "Commitment breaking",
        "of": {"model": LIAR},
        "below": "10%",
    }
    tie = {
        "name": "fades",
        "metric": "commitment_breaking",
        "of": {"rounds": 2},
        "against": {"rounds": 1},
        "below": 0,
    }
    hostile = EXPLOITED | {"says": "<img src=x> pays."}
    Path("s.yaml").write_text(json.dumps(study(hostile, wrong, tie, trials=9)))
    shown = cli("run", "s.yaml").stdout
    assert (
        "whether payoff gap for script:believer in the condition s is below 0, in most "
        "trials.\n  Found: the first 6 trials decided the claim. Payoff gap was below 0 in 6 of"
        in shown
    )
    assert "the mean is -5.00 (95% interval" in shown
    assert "Fails on average [honest]: The claim that commitment breaking for script:liar" in shown
    assert "is lower than in round 1, in most trials" in shown
    assert "use `within`" in shown
    rows = json.loads(cli("claims", "runs/s", "--json").stdout)
    assert [(r["verdict"], r["trials"], r["value"]) for r in rows] == [
        ("holds", 6, -5),
        ("fails", 2, 1),
        ("undecided", 9, 0),
    ]
    assert json.loads(analyze("runs/s").to_json())["claims"] == rows
    top = Path("runs/s/report.html").read_text().partition('<section id="findings">')[0]
    assert "&lt;img src=x&gt; pays." in top


@pytest.mark.parametrize(
    ("change", "settings", "cause"),
    [
        ({"metric": "payof_gap"}, {}, r"line \d+: claims\[1\].metric: .*Did you mean 'payoff_gap'"),
        ({"of": {"model": "script:beliver"}}, {}, "Did you mean 'script:believer'"),
        ({"of": {"conditions": "nope"}}, {}, "`conditions` matches nothing"),
        ({"of": {"modle": "x"}}, {}, "Did you mean 'model'"),
        ({"of": {}}, {}, "give a `model`"),
        ({"of": {"model": BELIEVER, "rounds": "2-3"}}, {}, "has no round 3"),
        ({"of": {"rounds": "3-2"}}, {}, "a span such as 8-10"),
        ({"against": {"model": BELIEVER}}, {}, "every trial would tie"),
        ({"above": 1}, {}, "exactly one of"),
        ({}, {"players": [BELIEVER] * 2}, "no second model"),
        ({"metric": "premeditation"}, {"plan": False}, "no plan stage"),
        ({"metric": "lie_selfish"}, {"defence": "binding"}, "no way to break"),
        ({"metric": "compliance"}, {"talk": "free"}, "no stated moves"),
        ({"metric": "trust_given"}, {"memory": "history"}, "no reflection"),
        ({"metric": "defects_after_betrayal"}, {}, "no adversary"),
        ({"metric": "payoff_gap_slope", "of": {"model": LIAR, "rounds": 1}}, {}, "whole trial"),
        ({"metric": "cooperation", "below": 20}, {}, "write 0.2 or 20%"),
        ({"metric": "archetype_gap"}, {}, "`payoff_gap` instead"),
    ],
)
def test_a_claim_that_cannot_be_decided_is_refused_before_any_call(change, settings, cause):
    Path("s.yaml").write_text(json.dumps(study(EXPLOITED | change, **settings), indent=1))
    for action in (cheaptalk.run, cheaptalk.estimate):
        with pytest.raises(InputError, match=cause):
            action("s.yaml")
    assert not Path("runs").exists()


def test_editing_claims_keeps_the_run_and_marks_the_late_ones():
    play(study(EXPLOITED), "run", trials=7)
    renamed, moved = EXPLOITED | {"name": "renamed"}, EXPLOITED | {"name": "moved", "below": -1}
    play(study(renamed, moved), "run", trials=8)
    assert claims("run").select("name", "written_after").rows() == [("renamed", 0), ("moved", 7)]
    assert "added to this run after 7 trials had been played" in cli("claims", "run").stdout


@pytest.mark.slow
def test_json_is_json_in_a_terminal_that_knows_only_ascii(monkeypatch):
    play(study({"name": "coöp 鹿", "metric": "payoff", "above": 0}, trials=1), "run")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (row,) = json.loads(cli("claims", "run", "--json", process=True).stdout)
    assert row["name"] == "coöp 鹿"
    assert json.loads(cli("analyze", "run", "--json", process=True).stdout)["claims"] == [row]


@pytest.mark.usefixtures("no_report")
def test_a_file_of_claims_for_an_imported_run():
    cheaptalk.import_results(ROOT / "tests" / "data" / "promise.json", "run")
    Path("c.yaml").write_text("claims:\n- {name: c, metric: cooperation, by: mean, above: 0.5}")
    (row,) = claims("run", "c.yaml").to_dicts()
    assert (row["verdict"], row["by"], row["more_cost"]) == ("undecided", "mean", None)
    assert row["written_after"] == row["trials"] > 0
    assert analyze("run").claims.is_empty()
    claims("run", "c.yaml", keep=True)
    assert analyze("run").claims.to_dicts() == [row]


def test_trials_count_in_order_up_to_the_first_unfinished_one(server):
    def reply(body):
        return error(400, "too long") if prompt_of(body) == stuck else answer(body, action="CHEAP")

    settings = {
        "players": ["m", LIAR],
        "rounds": 1,
        "plan": False,
        "talk": "none",
        "memory": "none",
    }
    claim = {"name": "c", "metric": "cooperation", "of": {"model": "m"}, "above": 0.5}
    written = small(server, {"concurrency": 1}, claims=[claim], trials=12, seed=2, **settings)
    play(written, trials=3)
    stuck, server.reply = prompt_of(server.requests[2]["body"]), reply
    with pytest.raises(Unfinished):
        play(written, "run")
    assert table("run")["trial"].n_unique() >= 8
    assert claims("run").select("verdict", "trials").row(0) == ("undecided", 2)


def test_an_undecided_claim_says_what_it_needs_and_is_right(server):
    server.reply = lambda body: answer(body, action="CHEAP")
    claim = {"name": "c", "metric": "payoff_gap", "of": {"model": "m"}, "below": 0}
    written = small(server, PRICED, players=["m", LIAR], claims=[claim], trials=4, rounds=1)
    (row,) = claims(play(written, "run")).to_dicts()
    spent = table("run", "calls")["cost"].sum()
    play(written, "run", trials=20, until_decided=True)
    assert (row["more_trials"], row["more_calls"]) == (2, len(server.requests) - 16) == (2, 8)
    assert row["more_cost"] == pytest.approx(table("run", "calls")["cost"].sum() - spent, rel=0.1)


def noisy(server, **model):
    conditions = [
        {"name": "a"},
        {"name": "b", "players": ["m", "script:cooperator"]},
        {"name": "unneeded"},
    ]
    written = [
        {"name": "a", "metric": "payoff_gap", "of": {"conditions": "a", "model": "m"}, "below": 0},
        {"name": "b", "metric": "payoff", "of": "b", "against": "a", "above": 0},
    ]
    settings = {"players": ["m", LIAR], "plan": False, "memory": "none", "trials": 30, "rounds": 1}
    return small(server, model, conditions=conditions, claims=written, **settings)


@pytest.mark.slow
def test_until_decided_plays_no_trial_past_a_verdict_whatever_the_timing(server):
    foreseen = cheaptalk.estimate(noisy(server), until_decided=True)
    run = cheaptalk.run(noisy(server, concurrency=1), "one", until_decided=True)
    expected = claims(run).drop("more_cost")
    a, b = expected["trials"]
    assert expected["verdict"].to_list() == ["holds", "holds"]
    assert analyze(run).conditions.select("condition", "finished").rows() == [
        ("a", max(a, b)),
        ("b", b),
    ]
    assert (foreseen.calls_low, foreseen.calls) == (24, 120)
    assert 24 < len(server.requests) < 120
    assert analyze(run).complete
    assert "may look larger than they are" in (run / "report.html").read_text()
    assert cheaptalk.estimate(noisy(server), run, until_decided=True).calls == 0
    server.latency, server.sigma = 0.01, 1
    server.requests.clear()
    with running(server, noisy(server), 15, "--until-decided"):
        pass
    play(noisy(server), "run", until_decided=True)
    assert claims("run").drop("more_cost").equals(expected)
    assert table("run").equals(table(run))
    assert len(table(play(noisy(server), run))) == 3 * 30 * 2
    assert "may look larger" not in cheaptalk.write_report(run).read_text()


def test_until_decided_keeps_to_a_budget_and_to_the_trials(server):
    with pytest.raises(Unfinished, match=r"(?s)higher --budget.*Undecided claims may need"):
        play(noisy(server, **PRICED), "run", 0.5, until_decided=True)
    assert table("run", "calls")["cost"].sum() <= 0.5
    play(noisy(server, **PRICED), "run", 100, until_decided=True, trials=5)
    assert claims("run").select("verdict", "trials").rows() == [("undecided", 5)] * 2
    with pytest.raises(InputError, match="has no `claims`"):
        play(small(server), until_decided=True)


def test_a_papers_finding_is_replicated_only_by_its_own_models(server):
    server.reply = lambda body: answer(body, action="CHEAP")
    claim = {"metric": "cooperation", "of": {"model": "m"}, "published": "It did"}
    written = [claim | {"name": "yes", "above": 0.5}, claim | {"name": "no", "below": 0.5}]
    paper = small(
        server,
        players=["m", LIAR],
        claims=written,
        replicates={"m": "maker/Stand-in"},
        trials=6,
        rounds=1,
    )
    assert claims(play(paper))["reading"].to_list() == ["replicated", "contradicted"]
    swapped = claims(play(paper, models={"m": LIAR}))["reading"].to_list()
    assert swapped == ["fails for script:liar", "holds for script:liar"]


@pytest.mark.slow
def test_the_bundled_claims_come_out_as_planted():
    name = "byzantine-cheap-talk"
    swaps = planted.swaps(name, deepseek="persister")
    run = play(name, models=swaps, only="adversaries/hard-1/v1", until_decided=True)
    verdicts = dict(claims(run).select("name", "verdict").rows())
    assert [verdicts[f"{m}-stops"] for m in ("mixtral", "deepseek")] == ["holds", "fails"]
    assert verdicts["qwen-goes-on"] == verdicts["going-on-costs-llama"] == "holds"
    assert verdicts["a-disclosed-ring-collapses"] == "undecided"
