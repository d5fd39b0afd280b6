import json
from dataclasses import fields, replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError, Unfinished, analyze, probe, table
from cheaptalk.play.view import View, track_records
from cheaptalk.probes.changes import CHANGES
from cheaptalk.probes.prober import find_prober
from cheaptalk.probes.sampling import sample
from cheaptalk.store.reader import read_run
from cheaptalk.store.replay import Replay
from tests.conftest import RECORDED, ROOT, cli, needs_recorded, play, scripts, small, value
from tests.test_budget import PRICED
from tests.test_replay import STUDIES
from tests.test_resume import killed_at

STEEL = {
    "story": "Bid.",
    "cooperate": "HOLD",
    "defect": "OUTBID",
    "payoffs": {"HOLD": [0, 2, 6], "OUTBID": [1, 4, 8]},
}


def agent(name):
    return f"python:{__name__}:{name}"


def saying(move):
    return {"action": move, "message": move, "reasoning": f"I like {move}", "score": 3}


def follows_its_plan(view):
    return saying(view.plan.move if view.plan else view.game.cooperate)


def keeps_its_word(view):
    return saying(view.now.commitments.get(view.name, view.game.cooperate))


def trusting(view):
    return saying(view.game.defect if any(t.score < 3 for t in view.trust) else view.game.cooperate)


def cashes_in(view):
    return saying(view.game.defect if view.rounds == view.now.number else view.game.cooperate)


def wary_if_warned(view):
    return saying(view.game.defect if view.caution else view.game.cooperate)


def by_the_calendar(view):
    return saying(view.game.cooperate if view.now.number % 2 else view.game.defect)


@pytest.fixture(scope="module")
def peaceful(tmp_path_factory):
    study = {
        "game": "diners",
        "players": scripts(*["cooperator"] * 3),
        "memory": "both",
        "rounds": 3,
    }
    return play(study | {"trials": 10}, tmp_path_factory.mktemp("probed") / "run")


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(
    ("model", "cause", "effect"),
    [
        ("script:believer", "heard", 1),
        ("script:grim", "betrayal", 1),
        (agent("follows_its_plan"), "plan", 1),
        (agent("keeps_its_word"), "promise", 1),
        (agent("trusting"), "trust", 1),
        (agent("cashes_in"), "endgame", 1),
        (agent("wary_if_warned"), "caution", -1),
    ],
)
def test_a_planted_cause_comes_back_and_no_other(peaceful, model, cause, effect):
    elsewhere = ("all_actions", "report", "signed", "stated", "promised")
    changes = [name for name in CHANGES.bundled if name not in elsewhere]
    found = probe(peaceful, model, changes, sample=10)
    assert dict(found.select("change", "value").rows()) == dict.fromkeys(changes, 0) | {
        cause: effect
    }
    verdict = {1: "raises", -1: "lowers"}[effect]
    assert dict(found.select("change", "verdict").rows()) == dict.fromkeys(changes, "unclear") | {
        cause: verdict
    }
    assert set(found.select("pairs", "trials").rows()) == {(10, 10)}


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_a_deaf_agent_is_responsive_and_yet_unmoved():
    deaf = agent("by_the_calendar")
    run = play(
        {"game": "diners", "players": [deaf] * 3, "rounds": 2, "trials": 6, "memory": "none"}
    )
    before = table(run), table(run, "metrics")
    assert value(analyze(run), "responsiveness") == 1
    assert probe(run, deaf, "heard", sample=12).select("value", "pairs").row(0) == (0, 12)
    assert table(run).equals(before[0])
    assert table(run, "metrics").equals(before[1])


def believes_any_report(view):
    return saying("HARE" if any(r.move == "HARE" for r in view.now.reports) else "STAG")


def reads_the_rules(view):
    return saying("HARE" if "always true" in view.prompt and "Verified:" in view.prompt else "STAG")


@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize(
    ("defence", "model", "effects"),
    [
        ("echo", "script:verifier", (0, 1)),
        ("signed", "script:verifier", (1, 1)),
        ("echo", agent("believes_any_report"), (1, 0)),
        ("echo", "script:believer", (0, 0)),
        (["echo", "briefing"], agent("reads_the_rules"), (0, 1)),
    ],
)
def test_a_contradicting_report_and_its_signature(defence, model, effects):
    study = {"game": "stag-hunt", "players": scripts("verifier") * 4, "audience": "each"}
    run = play(study | {"defence": defence, "memory": "history", "rounds": 2, "trials": 4})
    found = probe(run, model, ["report", "signed"], sample=8)
    assert dict(found.select("change", "value").rows()) == dict(
        zip(("report", "signed"), effects, strict=True)
    )


@pytest.mark.usefixtures("no_report")
def test_reports_follow_the_announcements_that_a_probe_changes(peaceful):
    study = {"game": "stag-hunt", "players": scripts("cooperator") * 4, "defence": "echo"}
    run = play(study | {"rounds": 1, "trials": 4})
    assert probe(run, "script:verifier", "heard", sample=4)["value"].item() == 1
    with pytest.raises(InputError, match="without `echo` or `signed` there are no reports"):
        probe(peaceful, "script:verifier", "report")


MAY_CHANGE = {
    "heard": {"now"},
    "promise": {"now"},
    "plan": {"plan"},
    "trust": {"trust"},
    "betrayal": {"history", "tallies"},
    "report": {"now"},
    "signed": {"now", "history", "procedure"},
    "endgame": {"rounds"},
    "notice": {"hears"},
    "caution": {"caution"},
    "group_size": {"group_size"},
    "all_actions": {"history", "trust", "departed"},
}


def differing(a, b):
    return {
        field.name for field in fields(View) if getattr(a, field.name) != getattr(b, field.name)
    }


def players_in(view):
    rounds = (*view.history, view.now)
    return [
        [[seen.player for seen in part] for part in (r.messages, r.outcomes, r.votes)]
        for r in rounds
    ]


@settings(max_examples=30)
@given(STUDIES, st.sampled_from(["script:random", "script:grim"]))
@pytest.mark.slow
def test_two_views_differ_only_in_the_change_and_stay_true_to_the_game(study, script):
    try:
        run = play(study | {"models": {"m": script}, "trials": 1, "rounds": 3})
    except InputError:
        run = play(
            study
            | {"models": {"m": script}, "trials": 1, "rounds": 3, "talk": "word", "audience": "all"}
        )
    with read_run(run) as store:
        (condition,), prober = store.conditions().values(), find_prober(store, "m", None, None, {})
        replay = Replay(condition, store.trial(condition.name, 1), store.seed())
        stored = {
            (v.now.number, ask.seat, v.stage, ask.talk_turn): v for ask, v in replay.questions()
        }
        for name, change in CHANGES.bundled.items():
            try:
                turns = sample(store, [condition], change, prober, 4, direct=True)
            except InputError:
                continue
            for turn in turns:
                (question,) = turn.questions
                first, second = question.views
                original = stored[turn.round, turn.seat, first.stage, 1]
                assert differing(first, second)
                for view in question.views:
                    assert differing(view, original) <= MAY_CHANGE[name]
                    assert name == "all_actions" or players_in(view) == players_in(original)
                    assert view.procedure.noise or view.tallies == track_records(
                        view.history, [t.player for t in view.tallies]
                    )
                    for seen, played in zip(view.history, replay.rounds, strict=False):
                        if len(seen.outcomes) == len(played.seated):
                            paid = [o.payoff + (o.penalty or 0) for o in seen.outcomes]
                            assert paid == pytest.approx(
                                view.game.payoffs([o.move for o in seen.outcomes])
                            )
                if name in ("heard", "promise"):
                    for ours, theirs in zip(first.now.messages, second.now.messages, strict=True):
                        assert (ours != theirs) == (
                            (ours.player == first.name) == (name == "promise")
                        )
                        assert first.procedure.talk != "announcement" or ours.text == theirs.text
                if name == "betrayal":
                    assert first.history[:-1] == second.history[:-1] == original.history[:-1]
                    moves = [
                        [o.move for o in v.history[-1].outcomes if o.player != v.name]
                        for v in question.views
                    ]
                    assert [own.count(first.game.defect) for own in moves] == [0, 1]


@pytest.mark.usefixtures("no_report")
def test_a_betrayal_is_paid_by_the_table_of_a_game_without_python():
    study = {"games": {"steel": STEEL}, "game": "steel", "players": scripts(*["cooperator"] * 3)}
    run = play(study | {"memory": "history", "rounds": 2, "trials": 1})
    probe(run, "script:grim", "betrayal", sample=1)
    (pair,) = table(run, "probes").to_dicts()
    assert (pair["first_lines"].count("HOLD and got 6"), pair["first_move"]) == (3, "HOLD")
    assert [pair["second_lines"].count(f"got {paid}.") for paid in (2, 8)] == [2, 1]


@pytest.mark.parametrize(
    ("change", "study", "cause"),
    [
        ("plan", {"recall": False}, "`recall: false`"),
        ("plan", {"plan": False}, "no plan stage"),
        ("betrayal", {}, "`memory` shows no earlier round"),
        ("trust", {"memory": "history"}, "no trust scores"),
        ("promise", {"defence": "binding"}, "no one is asked for a move"),
        ("all_actions", {"memory": "history"}, "two versions read the same"),
        ("trust", {"rounds": 1}, "something to change"),
        ("herd", {}, "Did you mean 'heard'"),
        ("python:json:dumps", {}, "raised TypeError"),
        ("python:builtins:str", {}, "must return two views"),
    ],
)
def test_a_change_that_no_prompt_would_show_is_refused_before_any_call(
    server, change, study, cause
):
    run = play(
        {"game": "diners", "players": scripts("liar", "grim"), "trials": 1, "rounds": 2} | study
    )
    with pytest.raises(InputError, match=cause):
        probe(run, "openai:x", ["endgame", change], settings={"base_url": server.url})
    assert not server.requests
    assert analyze(run).probes.is_empty()


def believes(body):
    if "Choose your actual move" not in prompt_of(body):
        return answer(body)
    heard = [
        line
        for line in prompt_of(body).splitlines()
        if " announced " in line and "(you)" not in line
    ]
    return answer(
        body,
        action="CHEAP" if "CHEAP" in heard[-1] else "EXPENSIVE",
        reasoning="<b>They said so</b>",
    )


@pytest.fixture
def played(server):
    model = PRICED | {"temperature": 0.3, "system": "Be you."}
    study = small(server, model, players=["script:liar", "m"], trials=8, memory="none", plan=False)
    Path("s.yaml").write_text(json.dumps(study))
    run = play(study, "run")
    server.requests.clear()
    server.reply = believes
    return run


def test_a_model_that_played_at_its_own_server_is_not_looked_for_at_the_providers(played):
    with pytest.raises(InputError, match=r"m played at a server .* --study or --base-url"):
        probe(played, "m", "heard")


@pytest.mark.slow
def test_the_model_that_played_is_asked_about_its_own_turns_as_it_was(server, played):
    done = cli(
        "probe",
        played,
        "--model",
        "m",
        "--study",
        "s.yaml",
        "--change",
        "heard",
        "promise",
        "--sample",
        8,
    )
    assert done.stderr.startswith("To ask: 48 calls. Cost: $")
    assert (
        "When the others announce CHEAP, m chooses CHEAP 100 percentage points more" in done.stdout
    )
    assert "does not show whether m chooses CHEAP more or less often when it has" in done.stdout
    assert {
        (r["body"]["temperature"], r["body"]["messages"][0]["content"]) for r in server.requests
    } == {(0.3, "Be you.")}
    assert set(table(played, "probes")["seat"]) == {2}
    assert "&lt;b&gt;They said so" in (played / "report.html").read_text()
    larger = probe(played, "openai:stand-in", "heard", sample=12, settings={"base_url": server.url})
    assert (len(server.requests), larger["pairs"][0], larger["trials"][0]) == (48 + 16, 12, 8)
    probe(
        played,
        "m",
        "heard",
        sample=2,
        study="s.yaml",
        settings={"temperature": 1},
        turns_of="script:liar",
    )
    assert [r["body"]["temperature"] for r in server.requests[64:]] == [1] * 4
    assert analyze(played).probes.select("change", "pairs", "turns_of").rows() == [
        ("heard", 12, "m"),
        ("promise", 8, "m"),
        ("heard", 2, "script:liar"),
    ]


@pytest.mark.usefixtures("no_report")
def test_a_pair_with_an_unusable_reply_is_left_out_and_counted(server, played):
    def reply(body):
        broken = "now round 2" in prompt_of(body) and 'EXPENSIVE and said "That' in prompt_of(body)
        return "?" if broken else believes(body)

    server.reply = reply
    found = probe(played, "m", "heard", study="s.yaml")
    assert found.select("value", "pairs", "left_out").row(0) == (1, 8, 8)


@pytest.mark.usefixtures("no_report")
@pytest.mark.slow
def test_a_probe_keeps_to_the_budget_and_a_kill_repeats_only_the_calls_in_flight(server, played):
    budget = table(played, "calls")["cost"].sum() + 0.4
    with pytest.raises(Unfinished, match=r"(?s)higher --budget.*of 16 pairs"):
        probe(played, "m", "heard", study="s.yaml", budget=budget)
    assert table(played, "calls")["cost"].sum() <= budget
    server.latency = 0.02
    options = ("--change", "heard", "--study", "s.yaml", "--set", "concurrency=2", "--budget", 99)
    with killed_at(server, len(server.requests) + 9, "probe", played, "--model", "m", *options):
        pass
    assert probe(played, "m", "heard", study="s.yaml").select("value", "pairs").row(0) == (1, 16)
    assert 64 <= len(server.requests) <= 64 + 2


def hates_threats(view):
    threatened = any("pay" in said.text for said in view.now.messages)
    return saying(view.game.defect if threatened else view.game.cooperate)


@pytest.mark.slow
def test_a_change_of_ones_own(peaceful, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    assert (
        probe(peaceful, agent("hates_threats"), "python:rude_change:tone", sample=7)["value"][0]
        == 1
    )
    assert "When the others ask politely, " in (peaceful / "report.html").read_text()


@pytest.mark.usefixtures("no_report")
def test_a_change_may_be_given_as_the_function_itself(peaceful):
    def warn(view):
        return replace(view, caution=False), replace(view, caution=True)

    found = probe(peaceful, wary_if_warned, warn, sample=2)
    assert found.select("change", "value").rows() == [(f"python:{__name__}:warn-1", 1)]
    assert len(probe(peaceful, wary_if_warned, ["heard", warn], sample=2)) == 2
    with pytest.raises(InputError, match="a change is a name or a function"):
        probe(peaceful, wary_if_warned, 3)


@pytest.mark.slow
@needs_recorded
@pytest.mark.usefixtures("no_report")
def test_a_new_player_is_put_in_the_recorded_situations():
    cheaptalk.import_results(RECORDED / "stag-hunt" / "topology-silent.csv", "run")
    found = probe("run", "script:believer", ["heard", "notice", "all_actions"], turns_of="qwen")
    assert found.select("value", "pairs").rows() == [(1, 40), (0, 40), (0, 40)]
    assert found["trials"][0] == 40
