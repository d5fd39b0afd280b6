"""Replay gives back the views of play."""

import json
import shutil
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError
from cheaptalk.games.commons import Commons
from cheaptalk.play.draws import fraction
from cheaptalk.players.prompts import WORDINGS, Prompts
from cheaptalk.store.packing import Chain
from cheaptalk.store.reader import read_run
from cheaptalk.store.replay import Replay
from tests.conftest import ROOT, play, small
from tests.test_formats import each, unpacked


class OwnCommons(Commons):
    """Its rules change with the number still seated."""


@cache
def compiled(templates):
    return Prompts(json.loads(templates))


def replayed_prompts(run):
    """Check each stored prompt of the finished trials against replay, and count them."""
    checked = 0
    with read_run(run) as store:
        for name, condition in store.conditions().items():
            prompts = compiled(json.dumps(store.wording(condition.wording)))
            for number in store.finished(name):
                views = {}
                replay = Replay(condition, store.trial(name, number), store.seed())
                for ask, view in replay.questions():
                    for target in (0, *ask.subjects):
                        views[view.now.number, view.stage, ask.seat, target, ask.talk_turn] = view
                problems = {}
                for _, call, exchange in store.calls(name, number, "", Chain()):
                    view = replace(views[call[:5]], problem=problems.get(call[:5]))
                    assert prompts.render("prompt.txt", view=view) == prompt_of(exchange["request"])
                    problems[call[:5]], checked = call.problem, checked + 1
    return checked


ALLIES = {"count": 2, "model": "m", "collude": True, "brief": "Win."}
DEPOSIT = {"name": "deposit", "amount": 0.3}
STUDIES = st.fixed_dictionaries(
    {
        "seed": st.integers(1, 99),
        "game": st.sampled_from(["diners", "stag-hunt", f"python:{__name__}:OwnCommons"]),
        "players": st.sampled_from(
            [["m", "script:random", "m", "script:liar"], ["script:grim", "m", "m"]]
        ),
        "plan": st.booleans(),
        "talk": st.sampled_from(["announcement", "word", "free", "none"]),
        "talk_turns": st.integers(1, 2),
        "order": st.sampled_from(["round-robin", "simultaneous"]),
        "memory": st.sampled_from(["both", "history", "reflection", "none"]),
        "reflection": st.sampled_from(["joint", "each"]),
        "recall": st.booleans(),
        "rationale": st.sampled_from(["thinking", "explanation", "none"]),
        "horizon": st.sampled_from(["hidden", "known"]),
        "topology": st.sampled_from(["ring", "star", "broadcast"]),
        "disclosure": st.sampled_from(["silent", "explicit", "plain"]),
        "adversaries": st.sampled_from([0, {"seat": [3], "from_round": 2}, {"model": "m"}, ALLIES]),
        "audience": st.sampled_from(["all", "each"]),
        "noise": st.sampled_from([0, 0.3]),
        "history_rounds": st.sampled_from([None, 1]),
        "defence": st.sampled_from(
            [*("exclusion", "reputation", "binding", "none", "echo", "signed"), DEPOSIT]
        ),
        "option_order": st.sampled_from(["shuffled", "fixed"]),
        "prompts": st.sampled_from(WORDINGS),
    }
)


@pytest.mark.slow
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(STUDIES)
def test_a_replayed_view_renders_the_prompt_that_was_sent(server, study):
    def sometimes_unusable(body):
        first_try = prompt_of(body).partition("\n\nYour previous reply")[0]
        return "?" if fraction(first_try) < 0.08 else answer(body)

    server.reply = sometimes_unusable
    server.requests.clear()
    try:
        run = play(small(server, trials=1, rounds=3, **study))
    except InputError:
        study |= {"talk": "announcement", "audience": "all"}
        run = play(small(server, trials=1, rounds=3, **study))
    assert replayed_prompts(run) == len(server.requests)
    shutil.rmtree(run)


@each("finished")
def test_an_earlier_releases_trials_replay_too(archive):
    run = unpacked(archive)
    stages = cheaptalk.table(run, "calls")["stage"]
    assert replayed_prompts(run) == (stages != "read").sum()


@pytest.mark.parametrize("file", ["promise.json", "topology_silent.csv"])
def test_an_imported_trial_replays(file):
    (name,) = cheaptalk.import_results(ROOT / "tests" / "data" / file, "run")
    with read_run("run") as store:
        trial = store.trial(name, 1)
        asked = list(Replay(store.condition(name), trial, store.seed()).questions())
    acts = [(ask.seat, view) for ask, view in asked if view.stage == "act"]
    assert [(view.now.number, seat) for seat, view in acts] == [
        (t.round, t.seat) for t in trial.turns
    ]
    seat, last = acts[-1]
    heard = {seat, *trial.links[seat - 1]}
    spoken = [t for t in trial.turns if t.round == last.now.number and t.seat in heard]
    turns = cheaptalk.table("run").filter(trial=1, round=last.now.number)
    assert [(m.move, m.text) for m in last.now.messages] == [
        (t.announced, turns["message"][t.seat - 1]) for t in spoken
    ]
    paid = [t.payoff for t in trial.turns if t.round < last.now.number and t.seat in heard]
    assert [o.payoff for seen in last.history for o in seen.outcomes] == [
        p for p in paid if p is not None
    ]
