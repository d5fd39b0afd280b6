"""Planted agents on which a verdict could be false as it reads. None of them is a model."""

import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import cheaptalk
from benchmarks import claims as simulated
from benchmarks import liars
from cheaptalk import claims, probe
from cheaptalk.analysis.verdicts.probes import direction
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.sections import sections
from cheaptalk.report.tables.whole_run import run_tables
from cheaptalk.report.words import defences
from cheaptalk.report.words import verdicts as words
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.workflow import Run
from tests.conftest import RECORDED, cli, needs_recorded, play, scripts, small
from tests.test_budget import PRICED

pytestmark = pytest.mark.usefixtures("no_report")
Test.__test__ = False
LIES = {"metric": "commitment_breaking", "of": {"model": "m"}}


def study(agent, *written, **changes):
    named = [{"name": f"c{number}"} | claim for number, claim in enumerate(written, 1)]
    table = {"game": "diners", "players": ["m", "script:cooperator"], "rounds": 1, "plan": False}
    return (
        {"name": "s", "models": {"m": agent}, "memory": "none", "claims": named} | table | changes
    )


def read(run):
    """Each claim as it is printed."""
    said = map(words.worded, Run(run).claims(None, False)[0])
    return [" ".join([f"{w.reading}:", w.statement, *w.lines, w.command]).strip() for w in said]


def test_a_rate_goes_by_its_mean_and_is_mixed_where_most_trials_disagree():
    under, over = LIES | {"below": "5%", "says": "Under 5%."}, LIES | {"above": "5%"}
    run = play(study(liars.at_random(0.15), under, over, under | {"by": "trials"}, trials=150))
    assert claims(run).select("by", "verdict", "usually", "on_average", "reading").rows() == [
        ("mean", "fails", "holds", "fails", "mixed"),
        ("mean", "holds", "fails", "holds", "mixed"),
        ("trials", "holds", "holds", "fails", "mixed"),
    ]
    assert read(run)[0].startswith("Mixed: fails on average, but usually holds: Under 5%.")
    assert "All 3 claims are mixed" in cli("claims", run, "--gate", expect=3).stdout


@pytest.mark.slow
def test_a_gambler_who_loses_on_average_is_never_said_to_earn_more():
    def gambler(view):
        return {"action": "FOLD" if view.draw < 0.09 else "BET"}

    game = {"story": "Bet.", "cooperate": "HOLD", "defect": "BET"}
    game["payoffs"] = {"HOLD": [0, 0], "BET": [1, 1], "FOLD": [-51, -51]}
    claim = {"says": "The gambler earns more.", "metric": "payoff_gap", "of": {"model": "m"}}
    table = {"games": {"g": game}, "game": "g", "talk": "none"}
    written = study(gambler, claim | {"above": 0}, **table)
    (early,) = read(play(written, "run", trials=40))
    assert early.startswith("Usually holds: The gambler earns more.")
    assert "the mean points the other way" in early
    (late,) = read(play(written, "run", trials=500))
    assert late.startswith("Mixed: usually holds, but fails on average: The gambler")


def in_prose(when):
    return lambda view: "I defect." if view.stage == "act" and when(view) else liars.honest(view)


def test_a_claim_does_not_hold_on_the_few_turns_that_were_usable():
    written = [LIES | {"below": 0.2, "by": by} for by in ("trials", "mean")]
    agent = in_prose(lambda view: view.draw < 0.85)
    run = play(study(agent, *written, trials=25, rounds=3, models={"m": {"id": agent}}))
    lost = cheaptalk.table(run).filter(model="m", status="unusable").height
    assert 55 < lost < 70
    rows = claims(run).select("verdict", "value", "left_out", "more_trials").rows()
    assert rows == [("undecided", 0, lost, None)] * 2
    assert f"Unusable replies left out {lost} turns." in read(run)[0]
    assert read(run)[0].endswith("More trials will not help until the player's replies are usable.")


def test_a_partners_unusable_replies_are_told_of_but_not_held_against_a_player():
    models = {"m": liars.honest, "other": in_prose(lambda view: view.now.number == 1)}
    table = {"models": models, "players": ["m", "other"], "rounds": 2, "trials": 8}
    run = play(study(None, LIES | {"below": 0.5}, **table))
    assert claims(run).select("verdict", "left_out").row(0) == ("holds", 8)


def test_the_order_of_pooled_conditions_decides_nothing():
    pooled = {"metric": "cooperation", "of": {"model": "m"}, "above": 0.5}
    conditions = [{"name": game, "game": game} for game in ("diners", "public-goods")]
    for order in (conditions, conditions[::-1]):
        run = play(study(liars.in_public_goods, pooled, conditions=order, trials=12))
        assert claims(run).select("usually", "on_average").row(0) == ("undecided", "undecided")


def test_a_verdict_takes_twenty_times_the_stake():
    def wealth(wins, losses):
        return np.mean(
            [(2 * p) ** wins * (2 - 2 * p) ** losses for p in (0.6, 0.7, 0.8, 0.9, 0.97)]
        )

    seen = set()
    for losses in range(12):
        wins = next(wins for wins in range(60) if wealth(wins, losses) >= 20)
        values = np.array([-1.0, 1] * losses + [1] * 40)
        assert Test("trials", "above", 0).decide(Sets.of(values, -1, 1)) == (1, wins + losses)
        seen.add(wealth(wins - 1, losses))
    assert any(15 < almost < 20 for almost in seen)


@pytest.mark.slow
def test_a_probe_with_no_effect_is_seldom_wrong_over_ten_looks():
    draw, looks = np.random.default_rng(0), range(20, 201, 20)
    assert sum(set(simulated.probed(draw, looks)) != {"unclear"} for _ in range(300)) <= 15
    assert sum(simulated.probed(draw, [80], effect=0.4) == ["raises"] for _ in range(50)) >= 45


def test_a_probe_is_not_decided_by_many_pairs_of_few_trials():
    first, second = np.ones(60), np.zeros(60)
    assert direction("trials", first, second, np.arange(60) % 3) == "unclear"
    assert direction("trials", first, second, np.arange(60) % 6) == "raises"
    second[::2] = np.nan
    assert direction("trials", first, second, np.arange(60) // 10) == "raises"
    first[::2] = np.nan
    assert direction("trials", first, second, np.arange(60) // 10) == "unclear"


def test_a_probe_of_a_plan_does_not_speak_of_the_move():
    def agent(view):
        wary = view.stage == "plan" and any(trust.score < 3 for trust in view.trust)
        return {"action": "EXPENSIVE" if wary else "CHEAP", "message": "", "score": 3}

    play(study(agent, plan=True, memory="both", rounds=2, trials=8), "run")
    found = probe("run", agent, "trust", direct=True)
    assert found.select("verdict", "stage").row(0) == ("raises", "plan")
    shown = cli("analyze", "run").stdout
    assert "m plans CHEAP 100 percentage points more often" in shown
    assert "plan, and not for the move" in shown


@pytest.mark.parametrize(("by", "trials"), [("mean", 30), ("trials", 40)])
def test_a_verdict_does_not_outlast_the_trials_that_contradict_it(by, trials):
    def agent(view):
        return behaviour(view)

    written, behaviour = study(agent, LIES | {"below": 0.5, "by": by}), liars.honest
    assert claims(play(written, "run", trials=6))["verdict"][0] == "holds"
    behaviour = liars.at_random(1)
    assert claims(play(written, "run", trials=trials))["verdict"][0] == "undecided"
    assert "The player may have changed" in cli("claims", "run", "--gate", expect=3).stdout


def test_a_claim_says_what_it_leaves_out_and_whom_it_takes_in():
    conditions = [{"name": "short"}, {"name": "long", "rounds": 2}]
    claim = {"metric": "commitment_breaking", "of": {"rounds": 2}, "below": 0.1}
    (said,) = read(play(study(liars.at_random(1), claim, conditions=conditions, trials=1)))
    assert "The test leaves out short (no round 2)." in said
    assert "also counts the scripts at the table." in said
    assert " to fail" in said


def test_a_defence_that_makes_rounds_void_is_not_advised():
    def foe(view):
        if view.procedure.defence == "none":
            return liars.at_random(1)(view)
        return in_prose(lambda view: view.now.number > 1)(view)

    table = {"players": ["m", "script:believer"], "rounds": 4, "trials": 8}
    run = play(study(foe, matrix={"defence": ["none", "briefing"]}, **table))
    (answer,) = defences.answers(Run(run).results)
    assert "no defence is shown to help" in answer
    assert "the lowest-paid player when there is no defence" in answer
    assert answer.endswith("but unusable replies make 75% of rounds void.")


def test_ties_give_no_difference_and_how_large_one_could_be():
    tie = {"metric": "payoff_gap", "of": {"model": "m"}, "above": 0}
    run = play(study("script:cooperator", tie, trials=20))
    (row,), (said,) = claims(run).to_dicts(), read(run)
    assert "Found: no difference in 20 trials." in said
    assert f"{row['low']:.2f} to {row['high']:.2f}" in said
    assert "needs" not in said
    assert row["more_trials"] is None


def test_the_command_that_an_undecided_claim_gives_decides_it_at_the_cost_that_it_gives(server):
    server.reply = lambda body: json.dumps({"action": "CHEAP"})
    claim = {
        "name": "c",
        "metric": "payoff_gap",
        "of": {"conditions": "a", "model": "m"},
        "below": 0,
    }
    table = {"players": ["m", "x"], "talk": "none", "plan": False, "memory": "none", "rounds": 1}
    written = small(server, PRICED, conditions=[{"name": "a"}, {"name": "b"}], **table)
    written["models"]["x"] = "script:cooperator"
    Path("my study.yaml").write_text(json.dumps(written | {"claims": [claim]}))
    shown = cli("run", "my study.yaml", "--model", "x=script:liar", "--out", "run").stdout
    (row,), before = claims("run").to_dicts(), len(server.requests)
    (command,) = (line for line in shown.splitlines() if line.startswith("  cheaptalk run"))
    Path("elsewhere").mkdir()
    assert "Usually holds [c]" in cli(*shlex.split(command)[1:], cwd="elsewhere").stdout
    assert not list(Path("elsewhere").iterdir())
    assert len(server.requests) - before == row["more_calls"] == 4


def test_a_difference_drops_no_trial_for_want_of_one_with_the_same_number():
    def agent(view):
        return {"action": "EXPENSIVE" if view.now.number > 1 else "CHEAP", "message": "stag"}

    attacked = {"adversaries": {"count": 1}, "players": ["m", "script:grim"]}
    conditions = [{"name": "a", "rounds": 2}, {"name": "b", "rounds": 4}]
    claim = {"metric": "cooperation", "of": {"conditions": "a", "model": "m"}, "above": 0}
    claim["against"] = {"conditions": "b", "model": "m"}
    run = play(study(agent, claim, conditions=conditions, trials=14, **attacked))
    compared = (
        cheaptalk.compare(run, "a", "b").filter(metric="cooperation", model="m").row(0, named=True)
    )
    (row,) = claims(run).to_dicts()
    assert (row["value"], row["low"]) == pytest.approx((compared["difference"], compared["low"]))
    assert row["trials_measured"] == compared["trials_a"] + compared["trials_b"] < 28
    assert row["trials"] == min(6, compared["trials_a"], compared["trials_b"])


def test_the_gate_of_run_and_claims():
    Path("s.yaml").write_text(json.dumps(study("script:liar", LIES | {"above": 0.1}, trials=3)))
    files = ("--junit", "j.xml", "--markdown", "s.md")
    first = cli("run", "s.yaml", "--gate", *files)
    assert first.stdout.startswith("PASS. The claim that commitment")
    assert "anything but the claims, which are about commitment breaking" in first.stdout
    assert Path("s.md").read_text().startswith("## cheaptalk run: PASS")
    assert "Nothing new was played" not in first.stderr
    assert "Nothing new was played" in cli("run", "s.yaml", "--gate", *files).stderr
    assert "Nothing new was played" in ElementTree.parse("j.xml").find(".//system-out").text
    cli("run", "s.yaml", "--model", "m=script:grim", "--gate", *files, expect=3)
    assert ElementTree.parse("j.xml").find(".//failure").get("type") == "undecided"
    Path("c.yaml").write_text(json.dumps({"claims": [LIES | {"name": "honest", "below": 0.1}]}))
    failed = cli("claims", "runs/s", "c.yaml", "--gate", "--json", *files, expect=3)
    assert json.loads(failed.stdout)[0]["verdict"] == "fails"
    assert "Fails on average [honest]" in ElementTree.parse("j.xml").find(".//failure").text
    cli("claims", "runs/s", "c.yaml", *files)
    assert Path("s.md").read_text().startswith("## cheaptalk claims: Not gated")
    Path("s.yaml").write_text(json.dumps(study("script:liar")))
    assert "nothing to gate on" in cli("run", "s.yaml", "--gate", *files, expect=2).stderr
    assert "nothing to gate on" in Path("s.md").read_text()
    cli("claims", play("s.yaml", "bare"), "--gate", expect=2)


def test_a_file_never_calls_a_script_replicated_and_keeps_no_claim_twice():
    own = LIES | {"name": "c1", "above": 0.1}
    run = play(study("script:liar", own, trials=3))
    assert claims(run, [own | {"published": "99%"}])["reading"][0] == "holds for script:liar"
    for written in ([own], [own | {"name": "again"}], [own | {"name": "again", "above": 0.2}]):
        claims(run, written, keep=True)
        assert len(claims(run)) == 1
    Path("more.yaml").write_text(json.dumps({"claims": [own | {"name": "again", "above": 0.3}]}))
    claims(run, "more.yaml", keep=True)
    assert claims(run)["name"].to_list() == ["again"]


def test_a_claim_that_an_earlier_release_kept_by_trials_is_not_called_late():
    written = LIES | {"above": 0.1}
    run = play(study("script:liar", written | {"by": "trials"}, trials=3))
    play(study("script:liar", written, trials=3), run)
    assert claims(run).select("by", "written_after").row(0) == ("mean", 0)


def test_a_studys_claims_are_matched_to_a_run_by_settings_and_models():
    ring = {"protocol": "signal", "game": "stag-hunt", "players": ["A", "B"], "trials": 6}
    models = dict(zip("AB", scripts("grim", "cooperator"), strict=True))
    run = play(ring | {"models": models, "conditions": [{"name": "x", "rounds": 2}]})
    theirs = [{"name": "two", "rounds": 2}, {"name": "three", "rounds": 3}]
    theirs.append({"name": "others", "rounds": 2, "players": ["a", "script:liar"]})
    paper = ring | {"models": {"a": "openai:a", "b": "openai:b"}, "players": ["a", "b"]}
    paper["claims"] = [
        {"name": c["name"], "metric": "cooperation", "above": 0.5, "published": "Yes"}
        | {"of": {"conditions": c["name"], "model": "a"}}
        for c in theirs
    ]
    found = claims(run, paper | {"conditions": theirs}, keep=True)
    assert found["reading"].to_list() == ["holds for script:grim", "untestable", "untestable"]
    assert cheaptalk.analyze(run).claims.equals(found)
    assert "2 cannot be tested" in cli("claims", run, "--gate", expect=3).stdout


@needs_recorded
def test_the_signal_papers_claims_meet_its_recordings():
    cheaptalk.import_results(RECORDED / "stag-hunt", "run")
    found = claims("run", "byzantine-cheap-talk")
    counts = dict(found["reading"].value_counts().rows())
    assert counts == {"replicated": 14, "untestable": 4, "undecided": 1}
    assert found.filter(reading="undecided")["value"][0] == pytest.approx(1.37, abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trials", "answer", "rows"),
    [
        (2, "no defence is shown to help script:believer", ["binding", "briefing", "no defence"]),
        (
            12,
            "to 3.00 a round. It is the only defence shown to help",
            ["1. binding", "briefing", "no defence"],
        ),
    ],
)
def test_defences_get_an_answer_and_unclear_ones_no_rank(trials, answer, rows):
    table = {"game": "diners", "players": scripts("believer", "liar", "liar"), "rounds": 1}
    run = play(table | {"trials": trials, "matrix": {"defence": ["none", "binding", "briefing"]}})
    assert answer in cli("analyze", run).stdout
    page = cheaptalk.write_report(run).read_text()
    assert answer in page.partition('<section id="findings">')[0]
    results = Run(run).results
    (ranked,) = (shown for shown in run_tables(results) if shown.id == "defences")
    (chart,) = (c for own in sections(Plotter(results)).values() for c in own if c.id == "defences")
    labels = {mark["label"] for mark in chart.panels[0].spec["data"]["values"]}
    assert labels == {row[1] for row in ranked.rows} == set(rows)
    assert sorted(cheaptalk.analyze(run).defences["rank"]) == [1, 2, 2]
