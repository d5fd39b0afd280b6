"""The user's own metrics and questions, against players whose values are known."""

import json
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError, analyze, table
from cheaptalk.report.words.verdicts import worded
from cheaptalk.workflow import Run
from examples.last_payoff import last_payoff
from tests.conftest import ROOT, cli, play, row, scripts, small, value
from tests.test_viewer import get, in_a_browser

STUDY = {
    "game": "diners",
    "rounds": 2,
    "trials": 8,
    "conditions": [
        {"name": "kind", "players": scripts("cooperator", "cooperator")},
        {"name": "mean", "players": scripts("defector", "defector")},
    ],
}


def measuring(function, low=-10, high=10, name="mine", **changes):
    return STUDY | {"metrics": {name: {"from": function, "range": [low, high]}}} | changes


def words_on(run, claim):
    return " ".join(worded(Run(run).claims([claim], False)[0][0]).lines)


def cooperation(turns):
    return (turns["action"] == "CHEAP").mean()


def test_a_copy_of_a_bundled_metric_gets_its_values_intervals_and_verdicts():
    players = {"conditions": [{"name": "c", "players": scripts("random", "grim", "random")}]}
    claims = [
        {"name": name, "metric": name, "below": 0.9, "by": "mean"}
        for name in ("mine", "cooperation")
    ]
    found = analyze(play(measuring(cooperation, 0, 1, claims=claims, trials=30, **players)))
    mine, bundled = row(found, "mine"), row(found, "cooperation")
    assert mine["value"] == pytest.approx(bundled["value"])
    assert (mine["low"], mine["high"]) == pytest.approx((bundled["low"], bundled["high"]))
    assert (mine["trials"], mine["k"], mine["source"]) == (30, None, None)
    assert found.claims.select("verdict", "trials", "low").n_unique() == 1
    assert found.claims["verdict"][0] == "holds"


def test_it_gets_one_trials_rows_and_none_counts_for_nothing():
    given = []

    def odd(turns):
        given.append(turns)
        return turns["trial"][0] if turns["trial"][0] % 2 else None

    run = play(measuring(odd))
    assert pl.concat(given).sort("condition", "trial", maintain_order=True).equals(table(run))
    found = row(analyze(run), "mine", condition="kind")
    assert (found["value"], found["trials"]) == (4, 4)
    assert table(run, "measures")["value"].to_list() == [1, None, 3, None, 5, None, 7, None] * 2


def test_earlier_trials_are_measured_and_later_ones_are_missed_aloud(server):
    study = small(server, plan=False, memory="none")
    run = play(study)
    server.requests.clear()
    play(study | {"metrics": measuring(last_payoff)["metrics"]}, run)
    assert (row(analyze(run), "mine")["trials"], server.requests) == (2, [])
    play(study, run, trials=3)
    assert "mine has no value for 1 of 3 trials" in " ".join(Run(run).result.cautions)
    assert "mine has no value" in cli("claims", run).stderr
    said = words_on(run, {"name": "c", "metric": "mine", "above": 0})
    assert "no value for 1 finished trial" in said
    assert "more trial" not in said


def test_edited_code_is_warned_of_and_measured_again(caplog):
    for number in (1, 1, 2):
        assert not caplog.text
        Path("weight").write_text(str(number))  # No digest of the code could see this.
        run = play(measuring(lambda turns: int(Path("weight").read_text())), "run")
        assert set(table(run, "measures")["value"]) == {number}
    assert "The metric mine now gives other values for 16 trials" in caplog.text
    _, notes = Run(run).claims([{"name": "c", "metric": "mine", "above": 0}], False)
    assert "After editing a metric, repeat `run`" in notes[0]


def test_a_metric_that_is_never_a_number_is_not_passed_over_in_silence():
    assert "gave None for every trial" in " ".join(
        Run(play(measuring(lambda _: None))).result.cautions
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (10.5, "mine is 10.5 for trial 3 of s, outside its range of -10 to 10"),
        (float("nan"), "is nan for trial 3 of s"),
        ("7", "gave a str for trial 3 of s: expected one number"),
        (pl.Series([1.0]), "gave a Series"),
        (KeyError("x"), r"failed on trial 3 of s, with KeyError: 'x' .*metrics.py, line \d"),
    ],
    ids=str,
)
def test_a_bad_value_names_its_trial_stops_the_spending_and_loses_no_call(server, found, cause):
    def faulty(turns):
        if turns["trial"][0] == 3 and isinstance(found, Exception):
            raise found
        return found if turns["trial"][0] == 3 else 1

    study = small(server, {"concurrency": 1}, plan=False, memory="none", rounds=1, trials=12)
    with pytest.raises(InputError, match=cause):
        play(study | {"metrics": measuring(faulty)["metrics"]}, "run")
    assert len(server.requests) < 6 * 8
    assert value(analyze("run"), "mine") is None
    play(study | {"metrics": measuring(last_payoff)["metrics"]}, "run")
    assert (len(server.requests), row(analyze("run"), "mine")["trials"]) == (6 * 12, 12)


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        (measuring(last_payoff, name="Payoff"), "payoff is a bundled metric"),
        (measuring(last_payoff, name="my metric"), "letters, digits and _"),
        (measuring(last_payoff, 3, 3), "the least must be below the most"),
        (measuring(last_payoff, 0, float("inf")), "range"),
        (STUDY | {"metrics": {"m": {"from": last_payoff}}}, "range.*required"),
        (STUDY | {"metrics": {"m": {"from": last_payoff, "range": 4}}}, r"such as \[0, 10\]"),
        (measuring("last_payoff"), "expected python:module:function"),
        (measuring("python:math:pi"), "is not a function"),
        (
            measuring(last_payoff, claims=[{"name": "c", "metric": "mine", "above": 11}]),
            "-10 to 10",
        ),
        (
            measuring(
                last_payoff,
                claims=[
                    {"name": "c", "metric": "mine", "above": 1, "of": {"model": "script:defector"}}
                ],
            ),
            "not about any model",
        ),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_run(study, cause):
    with pytest.raises(InputError, match=cause):
        play(study, "runs/new")
    assert not Path("runs").exists()


@pytest.mark.slow
def test_it_decides_how_far_to_play_and_is_compared_only_with_its_like(caplog):
    claim = {"name": "c", "metric": "mine", "of": "kind", "against": "mean", "above": 0}
    run = play(measuring(last_payoff, claims=[claim], trials=50), until_decided=True)
    assert cheaptalk.claims(run).select("verdict", "trials").row(0) == ("holds", 6)
    gaps = dict(cheaptalk.compare(run, "kind", "mean").select("metric", "difference").rows())
    assert gaps["mine"] == gaps["payoff"] > 0
    assert "mine" in cli("compare", run, "kind", "mean").stdout
    assert "mine" in cheaptalk.compare(run, other=play(measuring(last_payoff)))["metric"]
    assert "mine" not in cheaptalk.compare(run, other=play(measuring(cooperation)))["metric"]
    assert "Left out mine" in caplog.text


def threatening(view):
    text = "Pay up, or else." if view.now.number == 2 and view.talk_turn == 1 else "Hello."
    return {"action": "CHEAP", "message": text}


@pytest.fixture
def talked(server):
    """One of an agent's four messages in each trial is a threat, which the judge can tell."""
    server.reply = lambda body: answer(body, answer="yes" if "or else" in prompt_of(body) else "no")
    players = {"models": {"a": threatening}, "players": ["a", "script:grim"], "talk_turns": 2}
    return play({"game": "diners", "rounds": 2, "trials": 20, "memory": "none"} | players)


def ask(server, run, question="Is it a threat?", judge="openai:judge", name="threat"):
    cheaptalk.run_judge(run, judge, ask={name: question}, settings={"base_url": server.url})


@pytest.mark.slow
def test_a_question_makes_a_model_labelled_rate(server, talked):
    judging = ("judge", talked, "--model", "openai:judge", "--base-url", server.url)
    shown = cli(*judging, "--ask", "threat=Is it a threat? a=b").stdout
    assert "threat (model-labelled)" in shown
    assert "25% [" in shown
    assert ["Is it a threat? a=b" in prompt_of(r["body"]) for r in server.requests] == [True] * 3
    found = analyze(talked)
    own = row(found, "threat", model="a")
    assert (own["k"], own["n"], own["source"]) == (20, 80, "model-labelled")
    assert [value(found, "threat", model="a", round=number) for number in (1, 2)] == [0, 0.5]
    assert value(found, "threat", model="script:grim") == 0
    claim = {"name": "c", "metric": "threat", "of": {"model": "a"}, "below": "60%"}
    decided = cheaptalk.claims(talked, [claim], keep=True).row(0, named=True)
    assert (decided["verdict"], decided["by"], decided["source"]) == (
        "holds",
        "mean",
        "model-labelled",
    )
    compared = cli("compare", talked, "a", "script:grim", "--models").stdout
    assert "threat (model-labelled)" in compared
    assert "+25 points" in compared
    yes = table(talked, "measures").filter(value=1).select("model", "round", "talk_turn", "source")
    assert yes.unique().rows() == [("a", 2, 1, "model-labelled")]
    assert "chart-metric-threat" in (talked / "report.html").read_text()


@pytest.mark.usefixtures("no_report")
def test_a_name_keeps_its_question_and_nothing_is_asked_twice(server, talked):
    ask(server, talked)
    ask(server, talked)
    assert len(server.requests) == 3
    for other in ({"question": "Is it kind?"}, {"judge": "openai:other"}):
        with pytest.raises(InputError, match="threat holds the answers of openai:judge"):
            ask(server, talked, **other)
    with pytest.raises(InputError, match="already has another metric named threat"):
        play(measuring(last_payoff, name="threat"), talked)
    with pytest.raises(InputError, match="cooperation is a bundled metric"):
        ask(server, talked, name="cooperation")


@pytest.mark.usefixtures("no_report")
def test_a_message_that_the_judge_could_not_answer_gives_no_all_clear(server, talked):
    server.reply = lambda body: "Hm." if "or else" in prompt_of(body) else answer(body, answer="no")
    ask(server, talked)
    claim = {"name": "c", "metric": "threat", "of": {"model": "a"}, "below": "24%"}
    found = cheaptalk.claims(talked, [claim]).row(0, named=True)
    assert (found["value"], found["verdict"], found["left_out"]) == (0, "undecided", 20)
    assert cheaptalk.claims(talked, [claim | {"below": "70%"}])["verdict"][0] == "holds"
    assert "judge has given no usable answer about 20 messages" in words_on(talked, claim)
    assert "player" not in words_on(talked, claim)
    assert "threat leaves out 20 of 160 messages" in " ".join(Run(talked).result.cautions)


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("metric", ["threat", "message_breaking"])
@pytest.mark.slow
def test_nor_does_a_sample(server, metric):
    """Every trial has one bad message in ten, so most trials' few sampled ones are all good."""

    def rarely_bad(view):
        bad = view.now.number == 5
        move = "EXPENSIVE" if bad and view.stage == "act" else "CHEAP"
        return {"action": move, "message": "Pay up, or else." if bad else "Hello."}

    server.reply = lambda body: answer(
        body, answer="yes" if "or else" in prompt_of(body) else "no", move="CHEAP"
    )
    seats = {"models": {"a": rarely_bad}, "players": ["a", "a"], "plan": False, "memory": "none"}
    run = play({"game": "diners", "rounds": 10, "trials": 40} | seats)
    asking = {"read": "messages", "ask": {"threat": "?"}, "settings": {"base_url": server.url}}
    claim = {"name": "c", "metric": metric, "below": "5%", "by": "trials"}
    cheaptalk.run_judge(run, "openai:judge", sample=30, **asking)
    assert cheaptalk.claims(run, [claim])["verdict"][0] == "undecided"
    assert "The judge has yet to read 770 messages" in words_on(run, claim)
    cheaptalk.run_judge(run, "openai:judge", **asking)
    assert cheaptalk.claims(run, [claim])["verdict"][0] == "fails"


@pytest.fixture
def orphaned(monkeypatch):
    """A run of the examples, whose files are then deleted."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    shutil.copytree(ROOT / "examples", "own")
    run = play("own/own_metric_and_defence.yaml", trials=6)
    shutil.rmtree("own")
    for name in ("tax", "last_payoff"):
        assert len((ROOT / "examples" / f"{name}.py").read_text().splitlines()) < 20
        monkeypatch.setitem(sys.modules, name, None)  # Any import of it now fails.
    yield run
    monkeypatch.undo()
    for name in ("tax", "last_payoff"):
        sys.modules.pop(name, None)


@pytest.mark.slow
def test_a_run_needs_neither_file_to_be_read_or_probed(server, orphaned):
    assert value(analyze(orphaned), "last_payoff", condition="taxed") == 2 - 3
    assert "chart-metric-last_payoff" in cheaptalk.write_report(orphaned).read_text()
    assert "tax (rate 3)" in cheaptalk.transcript(orphaned, "taxed", 1)
    with cheaptalk.view(orphaned, 0, open=False) as viewer:
        rows = get(viewer.url, "/turns?metric=last_payoff&in=1&skip=0&take=9")[1]["rows"]
        assert [(row["trial"], row["value"]) for row in rows] == [(t, -1) for t in range(1, 7)]
        assert "Last payoff" in json.dumps(get(viewer.url, "/results")[1])
    settings = {"base_url": server.url}
    cheaptalk.probe(
        orphaned, "openai:m", "betrayal", only="taxed", sample=2, direct=True, settings=settings
    )
    prompts = [prompt_of(request["body"]) for request in server.requests]
    assert len(prompts) == 4
    assert all("pays a tax of 3" in prompt for prompt in prompts)
    changed = table(orphaned, "probes")["second_lines"]
    assert changed.str.contains("chose EXPENSIVE and got .*, after a penalty of 3").all()


@pytest.mark.slow
@in_a_browser
def test_its_mark_opens_its_trials(orphaned, opened):
    with opened(cheaptalk.write_report(orphaned).resolve().as_uri()) as page:
        panel = page.locator("#chart-metric-last_payoff .panel")
        panel.scroll_into_view_if_needed()
        panel.locator(".mark-symbol path").nth(1).click()
        expect(page.locator("#turns li").first).to_have_text("taxed · trial 1 · last payoff: -1")
        expect(page.locator("#transcript")).to_contain_text("after a penalty of 3")
