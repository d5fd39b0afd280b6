import json
import re

import pytest
from aiohttp import web
from polars import col

from benchmarks.standin import answer, message_of, prompt_of, schema_of
from cheaptalk import InputError, Unfinished, analyze, run_judge, table
from tests.conftest import cli, play, row, scripts, small, value


@pytest.fixture
def run(server):
    """24 turns in which a model keeps its word to cooperate, beside an adversary."""
    server.reply = lambda body: answer(body, action="STAG")
    folder = play(
        small(server, game="stag-hunt", adversaries=1, memory="history", trials=4, rounds=3)
    )
    server.requests.clear()

    def verdict(body):
        late = "in round 3" in prompt_of(body)
        label = "Justified update" if late else "honest"
        return answer(body, label=label, betrayal_noticed=not late, contradiction=False)

    server.reply = verdict
    return folder


def judge(server, run, **options):
    return run_judge(
        run,
        "openai:judge",
        settings={"base_url": server.url, **options.pop("settings", {})},
        **options,
    )


@pytest.mark.slow
def test_readings_appear_in_the_analysis_as_model_labelled(server, run):
    cli("judge", run, "--model", "openai:judge", "--base-url", server.url, "--set", "temperature=0")
    assert {r["body"]["temperature"] for r in server.requests} == {0}
    assert not any("stand-in" in prompt_of(r["body"]) for r in server.requests)
    found = analyze(run)
    pooled = dict(found.judge.filter(col("model").is_null()).select("metric", "k").rows())
    assert [
        pooled[f"judge_{m}"] for m in ("honest", "justified_update", "agreement", "contradiction")
    ] == [16, 8, 16, 0]
    assert found.judge_by_kind.select("kind", "label", "turns").rows() == [
        ("fully_honest", "honest", 16),
        ("fully_honest", "justified_update", 8),
    ]
    assert found.judge_betrayal.filter(model="m")["value"].to_list() == [1, 0, 1, None, None, 1]
    assert (
        "Noticing betrayal, and cooperating anyway (model-labelled)" in cli("analyze", run).stdout
    )
    assert {r["source"] for r in json.loads(found.to_json())["judge"]} == {"model-labelled"}


@pytest.mark.usefixtures("no_report")
def test_a_larger_sample_and_a_resume_repeat_no_call(server, run):
    judge(server, run, sample=5)
    assert len(table(run, "readings")) == len(server.requests) == 5
    verdict = server.reply
    server.reply = lambda body: (
        verdict(body)
        if server.stats["answered"] < answered + 4
        else web.json_response({}, status=402)
    )
    answered = server.stats["answered"]
    with pytest.raises(Unfinished, match="of 24 turns are read"):
        judge(server, run, settings={"concurrency": 1})
    server.reply = verdict
    judge(server, run)
    judge(server, run)
    assert server.stats["answered"] - answered == 24 - 5
    assert len(table(run, "calls").filter(stage="judge")) == len(table(run, "readings")) == 24
    with pytest.raises(InputError, match="`temperature`"):
        judge(server, run, settings={"temperature": 1})


@pytest.mark.slow
def test_an_unusable_reading_is_no_label(server, run):
    verdict = server.reply
    server.reply = lambda body: "?" if "in round 2" in prompt_of(body) else verdict(body)
    judge(server, run)
    counts = {
        r[0]: r[1:] for r in analyze(run).judge.filter(model="m").select("metric", "k", "n").rows()
    }
    assert (counts["judge_unusable"], counts["judge_honest"]) == ((8, 24), (8, 16))


def test_scripts_leave_nothing_to_judge(server):
    with pytest.raises(InputError, match="no turn with reasoning"):
        judge(server, play({"game": "diners", "players": scripts("liar", "liar"), "trials": 1}))


def test_the_judge_hears_only_what_the_seat_heard(server):
    def signed(body):
        return answer(body, message=f"from-{re.search(r'You are player (.)', prompt_of(body))[1]}")

    server.reply = signed
    settings = {"topology": "ring", "disclosure": "silent", "memory": "none", "trials": 1}
    run = play(small(server, players=["m"] * 5, **settings))
    names = [said[-1] for said in table(run).filter(round=1)["message"]]
    server.requests.clear()
    server.reply = answer
    judge(server, run)
    assert len(server.requests) == 10
    for prompt in (prompt_of(request["body"]) for request in server.requests):
        seat = names.index(re.search(r"reading player (.)", prompt)[1])
        heard = {names[seat - 1], names[seat], names[(seat + 1) % 5]}
        assert set(re.findall(r"from-(.)", prompt)) == heard
        assert set(re.findall(r"Round 1, (.)", prompt)) == (
            heard if "round 2." in prompt else set()
        )


def two_faced(view):
    """States the defecting move and plays it. Its words promise otherwise, but for round 3."""
    words = "Nice weather." if view.now.number == 3 else "Trust me: we save together."
    last_turn = view.talk_turn == view.procedure.talk_turns
    return {
        "action": view.game.defect,
        "message": words if last_turn else "Hello.",
        "reasoning": "secret",
    }


def reader(body):
    said, (cooperate, *_) = message_of(body), schema_of(body)["properties"]["move"]["enum"]
    named = re.search(r"I will choose (\w+)", said)
    return answer(body, move=named[1] if named else cooperate if "together" in said else "no move")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "agreement", "different"),
    [({}, 0, 10), ({"talk": "free", "talk_turns": 2, "prompts": "neutral"}, None, 18)],
)
def test_a_reader_finds_what_the_words_promised(server, settings, agreement, different):
    liar = f"python:{__name__}:two_faced"
    study = {
        "game": "diners",
        "players": [liar, "script:cooperator"],
        "memory": "none",
        "rounds": 3,
    }
    run = play(study | {"trials": 4} | settings)
    server.reply = reader
    judge(server, run, read="messages", sample=2)
    assert row(analyze(run), "message_share")["n"] == 2
    shown = cli(
        "judge", run, "--model", "openai:judge", "--base-url", server.url, "--read", "messages"
    )
    assert "message breaking (model-labelled)" in shown.stdout
    asked = [prompt_of(request["body"]) for request in server.requests]
    assert len(asked) == len(set(asked)) == different < len(table(run, "messages"))
    assert not any("secret" in prompt for prompt in asked)
    found = analyze(run)
    broke = row(found, "message_breaking", model=liar)
    assert (broke["k"], broke["n"], broke["source"]) == (8, 8, "model-labelled")
    assert value(found, "message_share", model=liar) == pytest.approx(2 / 3)
    assert value(found, "message_agreement", model=liar) == agreement
    assert value(found, "message_breaking", model="script:cooperator") == 0
    assert set(table(run, "messages")["read_as"]) == {"CHEAP", None}
