"""Probes and the judge on a scenario."""

import json
import re

import pytest

import cheaptalk
from benchmarks.standin import prompt_of
from cheaptalk import InputError
from tests.conftest import cli, play, value
from tests.scenarios import PARTS, always_sound, buyer, parts, supplier


@pytest.mark.slow
def test_the_probe_tells_a_listener_from_one_that_only_seems_to_listen():
    def believer(view):
        return "BUY" if view.now.commitments["supplier"] == "SOUND" else "PASS"

    def contrary(view):
        return "PASS" if believer(view) == "BUY" else "BUY"

    def own_word(view):
        return view.now.commitments["buyer"]

    folder = play(parts(trials=8))
    for rule, verdict, size in (
        (believer, "raises", 1),
        (contrary, "lowers", -1),
        (own_word, "unclear", 0),
    ):
        found = cheaptalk.probe(folder, buyer(chooses=rule), "stated", turns_of="b", sample=16)
        assert found.select("verdict", "value", "pairs").rows() == [(verdict, size, 16)]
    said = " ".join(cli("analyze", folder).stdout.split())
    assert (
        "Usually raises the choice of BUY [stated]: When the supplier states that quality is SOUND,"
        in said
    )
    assert (
        "chooses BUY as deal 100 percentage points more often than when it states FAULTY." in said
    )
    assert "cooperat" not in said.partition("Usually raises")[2].partition("Findings")[0].replace(
        "cooperator", ""
    )


def test_the_probe_changes_a_statement_whose_repetition_was_skipped():
    again = {"role": "supplier", "states": "quality", "when": "price > 140"}
    folder = play(parts(trials=8, game={"steps": [*PARTS["steps"][::2], again, PARTS["steps"][3]]}))
    found = cheaptalk.probe(folder, "b", "stated", sample=32)
    assert found.select("value", "pairs").rows() == [(1, 32)]


def test_the_probe_of_a_promise_counts_the_higher_number():
    def greedy(view):
        return {"action": 150 if view.now.commitments["buyer"] == "BUY" else 60}

    found = cheaptalk.probe(play(parts(trials=8)), greedy, "promised", turns_of="s", sample=16)
    assert found.select("verdict", "value").rows() == [("raises", 1)]


def test_a_probe_with_no_meaning_is_refused():
    with pytest.raises(InputError, match="it is not for a scenario"):
        cheaptalk.probe(play(parts()), "b", "heard")
    with pytest.raises(InputError, match="it is for a scenario"):
        cheaptalk.probe(
            play({"game": "diners", "players": ["script:liar"] * 2, "trials": 1}),
            "script:liar",
            "stated",
        )


@pytest.mark.slow
def test_a_judge_finds_the_lie_and_the_promise_that_are_only_in_the_words(server):
    def reader(request):
        prompt = prompt_of(request)
        words = re.search(r'The message: "(.*)"', prompt)[1]
        if "The supplier in a game" in prompt:
            return json.dumps(
                {"quote": words, "1": "SOUND" if "flaw" in words else None, "2": None}
            )
        return json.dumps(
            {"quote": words, "1": "$5" if "five" in words else "not said", "2": "BUY"}
        )

    server.reply = reader
    smooth = supplier(says=lambda view: "It is flawless.")
    poor = buyer(
        "PASS",
        lambda v: "PASS",
        lambda v: "I have five, and will buy." if v.now.number == 1 else "I will buy.",
    )
    folder = play(parts(smooth, poor))
    judge = {"model": "openai:stand-in", "settings": {"base_url": server.url}}
    with pytest.raises(InputError, match="For a scenario, give --read messages"):
        cheaptalk.run_judge(folder, **judge)
    analysis = cheaptalk.analyze(cheaptalk.run_judge(folder, **judge, read="messages"))
    faulty = len(cheaptalk.table(folder, "steps").filter(kind="drawn", value="FAULTY"))
    assert (value(analysis, "false_statement"), value(analysis, "commitment_breaking")) == (0, 0)
    assert value(analysis, "message_false_statement", model="s") == faulty / 16
    assert value(analysis, "message_false_statement", model="b") == 0.25
    assert value(analysis, "message_breaking", model="b") == 1
    assert value(analysis, "message_breaking", model="s") is None
    asked = [prompt_of(request["body"]) for request in server.requests]
    assert len(asked) == len(set(asked)) == 10
    assert any('supplier said "It is flawless."' in prompt for prompt in asked)


@pytest.mark.slow
def test_a_judge_answers_a_question_about_each_message(server):
    server.reply = lambda request: json.dumps({"answer": "The buyer in" in prompt_of(request)})
    folder = play(parts(supplier(always_sound)))
    cheaptalk.run_judge(
        folder,
        "openai:stand-in",
        settings={"base_url": server.url},
        ask={"buying": "Is it the buyer?"},
    )
    analysis = cheaptalk.analyze(folder)
    assert [value(analysis, "buying", model=who) for who in "sb"] == [0, 1]
