"""Answers for several listeners, what is refused before any call, and long games' prompts."""

import json
from pathlib import Path

import pytest

import cheaptalk
from benchmarks.standin import schema_of
from cheaptalk import InputError, Unfinished, table
from cheaptalk.players.prompts import WORDINGS, bundled
from tests.conftest import play, scripts, small

HUNT = {"game": "stag-hunt", "plan": False, "memory": "history", "trials": 1, "rounds": 1}
EACH = HUNT | {"audience": "each", "players": ["m", *scripts("verifier") * 2]}
STAG, HARE = ({"action": move, "message": f"secret {move}"} for move in ("STAG", "HARE"))


def speaking(*answers):
    """The messages of an agent that gives these answers in turn, and the problems with them."""
    left = iter(answers)

    def agent(view):
        return next(left)(*view.subjects) if view.stage == "talk" else STAG

    run = play(EACH | {"models": {"m": agent}})
    said = table(run, "messages").filter(seat=1).select("listener", "announced").rows()
    return said, table(run, "calls").drop_nulls("problem")["problem"].to_list()


@pytest.mark.parametrize(
    "given",
    [
        lambda a, b: {a: STAG, b: HARE},
        lambda a, b: {b.lower(): HARE, "reasoning": "Why not.", a: {"Action": "stag"}},
        lambda a, b: f"Here: {json.dumps({'1': STAG, '2': HARE})}",
    ],
)
def test_listeners_go_by_name_or_by_number(given):
    assert speaking(given) == ([(2, "STAG"), (3, "HARE")], [])


def test_one_plain_answer_goes_to_all():
    assert speaking(lambda a, b: HARE) == ([(2, "HARE"), (3, "HARE")], [])


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (lambda a, b: {a: HARE}, "no entry for"),
        (lambda a, b: {a: HARE, b: {"action": "RUN"}}, '"action" was not one of'),
        (lambda a, b: {a: HARE, b: "STAG"}, "was not one object"),
        (lambda a, b: {a: HARE, b: {"message": "hi"}}, "was not one object"),
        (lambda a, b: {a: HARE, b: HARE, "E": HARE}, "addressed someone other than"),
        (lambda a, b: {a: HARE, b: HARE, "1": STAG}, "two entries for"),
        (lambda a, b: {a: HARE, b: HARE, **STAG}, "both one answer for all and"),
        (lambda a, b: {a: HARE, b: HARE | {"message": "x" * 4001}}, "longer than 4,000"),
        (lambda a, b: json.dumps({a: HARE, b: HARE})[:-9], "no complete JSON object"),
    ],
)
def test_a_malformed_answer_is_asked_again_and_never_half_delivered(given, problem):
    said, (first,) = speaking(given, lambda a, b: STAG)
    assert said == [(2, "STAG"), (3, "STAG")]
    assert problem in first
    assert speaking(given, given)[0] == []


@pytest.mark.parametrize("wording", WORDINGS)
def test_it_is_one_call_a_speaker_and_names_make_no_new_schema(server, wording):
    settings = {"players": ["m"] * 4, "trials": 5, "defence": "echo", "prompts": wording}
    study = small(server, **EACH | settings)
    assert cheaptalk.estimate(study).calls == 5 * 4 * 3
    run = play(study)
    assert set(table(run, "calls")["outcome"]) == {"ok"}
    assert len(server.requests) == len(table(run, "messages")) == len(table(run, "reports")) == 60
    assert len({json.dumps(schema_of(request["body"])) for request in server.requests}) == 3


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("audience: each\ndefence: binding", "`binding` plays one announced move"),
        ("talk: none\naudience: each", "`audience: each` needs talk"),
        ("talk: free\ndefence: echo", "free talk states no move"),
        ("talk: word\ndefence: signed", "needs `talk: announcement`"),
        ("defence: [echo, signed]", "`echo` conflicts with `signed`"),
        ("adversaries:\n  tactic: split", "needs `audience: each`"),
        ("adversaries:\n  tactic: splitt", "Did you mean 'split'"),
        ("adversaries:\n  collude: true", "2 or more adversaries"),
        ("adversaries:\n  brief: Win.", "for an adversary that is a `model`"),
        ("adversaries:\n  model: m\n  says: Hello.", "decides for itself what to say"),
        ("adversaries:\n  rounds: 4-6", "there is no round 6"),
        ("adversaries:\n  rounds: 3-2", "expected a round such as 3"),
        ("adversaries:\n  from_round: 2\n  rounds: 3", "not both"),
        ("noise: 5", "less than or equal to 1"),
        ("history_rounds: 0", "greater than or equal to 1"),
    ],
)
def test_nonsense_is_refused_with_its_line_before_any_call(server, lines, cause):
    model = f"models: {{m: {{id: 'openai:x', base_url: '{server.url}'}}}}"
    text = f"{model}\ngame: stag-hunt\nplayers: [m, m, m]\nrounds: 5\n{lines}"
    Path("s.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"s.yaml, line {text.count(chr(10)) + 1}\b") as refused:
        play("s.yaml")
    assert cause in str(refused.value)
    assert not server.requests


@pytest.mark.parametrize(
    ("settings", "name", "cut"),
    [
        ({"audience": "each"}, "observed.txt", "{{ to(message) }}"),
        ({"defence": "signed"}, "observed.txt", "round.reports"),
        ({"noise": 0.1}, "rules.txt", "procedure.noise"),
        ({"adversaries": {"model": "m", "brief": "Win."}}, "brief.txt", "view.brief"),
    ],
)
def test_templates_that_lack_a_feature_are_refused_for_it_alone(server, settings, name, cut):
    Path("own").mkdir()
    older = bundled("default")[name].replace(cut, "" if cut.startswith("{") else "([] * 0)")
    Path("own", name).write_text(older.replace("100 * ([] * 0)", "0"))
    with pytest.raises(InputError, match=f"do not show .* in {name}"):
        play(small(server, **HUNT, prompts="own", **settings))
    assert not server.requests
    play(small(server, **HUNT, prompts="own"))


def test_a_brief_reaches_the_adversary_alone_and_stays_text(server):
    brief = {"seat": 2, "model": "m", "brief": "Say {{ 6 * 7 }}."}
    calls = table(play(small(server, **HUNT, adversaries=brief)), "calls")
    briefed = calls["request"].str.contains("Say {{ 6 * 7 }}.", literal=True)
    assert briefed.to_list() == (calls["seat"] == 2).to_list()


def test_with_history_rounds_a_prompt_stops_growing():
    longest = {}

    def agent(view):
        longest[view.stage, view.now.number] = len(view.prompt)
        return STAG

    settings = {"rounds": 60, "history_rounds": 10, "defence": ["signed", "reputation"]}
    play(EACH | settings | {"models": {"m": agent}})
    for stage in ("talk", "act"):
        assert longest[stage, 5] < longest[stage, 15] == longest[stage, 60]


def test_history_rounds_without_a_history_is_pointed_out(caplog):
    play(HUNT | {"players": scripts("grim") * 2, "history_rounds": 2, "memory": "reflection"})
    assert "`history_rounds` changes no prompt" in caplog.text


def test_an_agents_stopped_run_resumes_without_asking_again():
    asked, broken = [], [True]

    def agent(view):
        if broken[0] and (view.now.number, view.stage) == (3, "act"):
            raise ValueError("down")
        asked.append((view.now.number, view.stage))
        return dict.fromkeys(view.subjects, "HARE") if view.stage == "echo" else STAG

    study = EACH | {"models": {"m": agent}, "rounds": 3, "defence": "echo", "noise": 0.4}
    with pytest.raises(Unfinished):
        play(study, "run")
    broken[0] = False
    play(study, "run")
    assert len(asked) == len(set(asked)) == 9
