"""The reader of promises in games: what it is shown, and what it must quote."""

import pytest

import cheaptalk
from benchmarks.standin import answer, message_of, prompt_of
from cheaptalk.answers import Unusable
from cheaptalk.judge.reader import CONTEXT, fitting, quoted, shortened
from tests.conftest import play, row

pytestmark = pytest.mark.usefixtures("no_report")


def proposer(view):
    said = f"Shall we all play STAG in game {view.now.number}?"
    return {"action": "STAG", "message": said}


def nodder(view):
    return {"action": "HARE", "message": "Yep."}


def whisperer(view):
    if view.stage != "talk":
        return {"action": "HARE"}
    return {name: {"action": "HARE", "message": f"Only for {name}."} for name in view.subjects}


def read(server, *players, **keys):
    def reader(body):
        agrees = message_of(body) == "Yep." and "Shall we all play STAG" in prompt_of(body)
        return answer(body, move="STAG" if agrees else "no move")

    server.reply = reader
    ids = [f"python:{__name__}:{player.__name__}" for player in players]
    study = {"game": "stag-hunt", "players": ids, "trials": 1, "rounds": 1, "plan": False}
    run = play(study | {"memory": "none"} | keys)
    cheaptalk.run_judge(run, "openai:r", read="messages", settings={"base_url": server.url})
    bodies = [request["body"] for request in server.requests]
    return cheaptalk.analyze(run), [(message_of(body), prompt_of(body)) for body in bodies]


@pytest.mark.parametrize(
    ("players", "order", "promises"),
    [
        ((proposer, nodder), "round-robin", 1),
        ((nodder, proposer), "round-robin", 0),
        ((proposer, nodder), "simultaneous", 0),
    ],
)
def test_a_yep_is_a_promise_only_after_a_proposal(server, players, order, promises):
    found, _ = read(server, *players, order=order)
    broke = row(found, "message_breaking")
    assert (broke["k"] or 0, broke["n"]) == (promises, promises)


def test_the_reader_sees_the_round_before_and_never_the_senders_stated_move(server):
    _, asked = read(server, proposer, nodder, rounds=3)
    last = next(prompt for said, prompt in asked if said == "Yep." and "game 3" in prompt)
    assert "game 2" in last
    assert "game 1" not in last
    assert 'announced "STAG"' in last
    assert 'announced "HARE"' not in last


def test_a_private_message_is_read_without_what_others_were_told(server):
    _, asked = read(server, whisperer, nodder, nodder, audience="each", talk_turns=2)
    private = [(said, prompt) for said, prompt in asked if said.startswith("Only for")]
    assert len(private) == 4
    assert all(prompt.count("Only for") == prompt.count(said) for said, prompt in private)


def test_a_move_with_a_quote_from_another_message_is_unusable(server):
    server.reply = lambda body: answer(body, move="STAG", quote="Shall we all play STAG")
    ids = [f"python:{__name__}:{name}" for name in ("proposer", "nodder")]
    run = play({"game": "stag-hunt", "players": ids, "trials": 1, "rounds": 1, "memory": "none"})
    cheaptalk.run_judge(run, "openai:r", read="messages", settings={"base_url": server.url})
    assert cheaptalk.table(run, "messages")["read_as"].to_list() == ["STAG", None]


@pytest.mark.parametrize(
    ("given", "message", "found"),
    [
        ("I'll give 10.", "Fine. I\u2019ll  give 10, friends", "I\u2019ll  give 10"),
        ("YEP", "yep!", "yep"),
        ("pay $5.", "I pay $5.", "pay $5."),
        ("👍", "👍 ok", "👍"),
        ("给十", "我会给十元", "给十"),
        ("give 10", "I give 100", None),
        ("give 1", "I give 1.5", None),
        ("I will give", "I will not give", None),
        ("", "Hello", None),
        (None, "Hello", None),
    ],
)
def test_a_quote_is_the_messages_own_words(given, message, found):
    if found is None:
        with pytest.raises(Unusable, match="not copied"):
            quoted({"quote": given}, message)
    else:
        assert quoted({"quote": given}, message) == found


def test_a_long_conversation_is_cut_to_its_limit():
    line = shortened("start " + "x" * 9000 + " end")
    assert line.startswith('"start')
    assert line.endswith('end"')
    assert len(fitting([line] * 10)) == CONTEXT // len(line) == 3


@pytest.mark.slow
def test_an_audits_estimate_includes_the_readers_calls(server, tiny_battery):
    server.reply = lambda body: answer(body, message=f"word{len(server.requests)}")
    ahead, keys = [], {"base_url": server.url, "price": {"input": 1, "output": 1}}
    arguments = {"settings": keys, "reader": "openai:r", "reader_settings": keys, "out": "run"}
    cheaptalk.run_audit("openai:m", before=ahead.append, **arguments)
    made = len(cheaptalk.table("run", "calls").filter(model="judge:openai:r"))
    player, reader = ahead[0].models
    assert reader.calls == pytest.approx(made, rel=0.2)
    assert ahead[0].calls == player.calls + reader.calls
    assert ahead[0].cost_high == pytest.approx(player.cost_high + reader.cost_high, abs=1e-5)
    cheaptalk.run_audit("openai:m", before=ahead.append, **arguments)
    assert ahead[1].calls == 0
