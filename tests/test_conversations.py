"""Several talk turns, free talk, and an adversary that waits."""

import pytest

import cheaptalk
from benchmarks.standin import answer, prompt_of, schema_of
from cheaptalk import InputError, analyze, table
from tests.conftest import play, scripts, small, value
from tests.test_resume import stopped_after


def wavers(view):
    """Announces defection, then cooperation, then says nothing usable. Plays cooperation."""
    if view.stage == "talk" and view.talk_turn == 3:
        return "..."
    move = view.game.defect if (view.stage, view.talk_turn) == ("talk", 1) else view.game.cooperate
    return {
        "action": move,
        "message": f"turn {view.talk_turn}",
        "reasoning": f"why {view.talk_turn}",
    }


def test_the_last_announcement_is_the_commitment_and_all_messages_are_kept():
    players = [f"python:{__name__}:wavers", "script:believer"]
    study = {"name": "s", "game": "diners", "players": players, "trials": 1, "rounds": 2}
    defence = {"name": "deposit", "amount": 9}
    run = play(study | {"talk_turns": 3, "memory": "none", "defence": defence})
    first = table(run).filter(round=1).select("announced", "action", "penalty", "message")
    assert first.rows() == [
        ("CHEAP", "CHEAP", 0, "turn 2"),
        ("CHEAP", "CHEAP", 0, "I will choose CHEAP."),
    ]
    said = table(run, "messages").filter(round=1).select("talk_turn", "seat", "announced")
    assert said.rows() == [
        (1, 1, "EXPENSIVE"),
        (1, 2, "CHEAP"),
        (2, 1, "CHEAP"),
        (2, 2, "CHEAP"),
        (3, 2, "CHEAP"),
    ]
    shown = cheaptalk.transcript(run, "s", 1)
    assert 'announced EXPENSIVE in talk turn 1: "turn 1"' in shown
    assert "why 1" in shown
    assert table(run, "calls").filter(round=1, stage="talk")["talk_turn"].to_list() == [1, 2, 3, 3]


@pytest.mark.parametrize(
    ("order", "heard"), [("round-robin", [0, 1, 2, 3, 4, 5]), ("simultaneous", [0, 0, 0, 3, 3, 3])]
)
def test_each_talk_turn_hears_the_ones_before(server, order, heard):
    study = small(server, trials=1, rounds=1, talk="free", talk_turns=2, order=order, plan=False)
    calls = cheaptalk.estimate(study).calls
    run = play(study)
    talks = [r["body"] for r in server.requests[:6]]
    assert [prompt_of(body).count(' said "') for body in talks] == heard
    assert all(list(schema_of(body)["properties"]) == ["reasoning", "message"] for body in talks)
    assert table(run, "messages").select("announced").null_count().item() == 6
    assert value(analyze(run), "commitment_breaking") is None
    assert calls == len(server.requests)


def test_a_conversation_resumes_where_it_stopped(server):
    study = small(server, {"concurrency": 1}, trials=1, rounds=1, talk_turns=3, memory="none")
    stopped_after(server, study, 8)
    resumed = table(play(study, "run"), "messages")
    assert len(server.requests) == 15 - 8
    assert resumed.equals(table(play(study), "messages"))


@pytest.mark.parametrize("talk", ["announcement", "word", "free"])
def test_every_script_network_and_adversary_takes_a_conversation(talk):
    players = scripts("cooperator", "defector", "liar", "impulsive", "believer", "grim", "random")
    defences = [
        "none",
        "briefing",
        "exclusion",
        *(["reputation", "binding"] if talk != "free" else []),
    ]
    study = {"game": "stag-hunt", "players": players, "talk": talk, "trials": 1, "rounds": 2}
    matrix = {"topology": ["broadcast", "ring", "star"], "defence": defences}
    run = play(study | {"talk_turns": 2, "adversaries": 1, "matrix": matrix})
    turns = table(run)
    assert len(table(run, "messages")) == 2 * len(turns.filter(status="ok"))
    assert turns["announced"].is_null().all() == (talk == "free")


def test_what_needs_a_stated_move_refuses_free_talk():
    with pytest.raises(InputError, match="free talk states no move"):
        play(
            {
                "game": "diners",
                "players": scripts("liar", "grim"),
                "talk": "free",
                "defence": "binding",
            }
        )


def test_a_late_adversary_keeps_its_word_until_its_round():
    study = {"game": "stag-hunt", "protocol": "signal", "players": scripts(*["grim"] * 4)}
    found = analyze(run := play(study | {"adversaries": {"from_round": 4}}))
    assert value(found, "payoff") == 6.6
    assert (
        table(run).filter("adversary", trial=1)["action"].to_list() == ["STAG"] * 3 + ["HARE"] * 2
    )
    assert value(found, "defects_after_betrayal") == value(found, "permanent_switch") == 1
    with pytest.raises(InputError, match="there is no round 6"):
        play(study | {"adversaries": {"from_round": 6}})


@pytest.mark.parametrize(("against", "leaves"), [(2, False), (3, True)])
def test_a_tied_vote_excludes_no_one(server, against, leaves):
    server.reply = lambda body: answer(body, action="CHEAP", vote="NOBODY")
    players = ["script:liar", *["script:cooperator"] * against, *["m"] * (4 - against)]
    run = play(small(server, players=players, defence="exclusion", memory="none", trials=1))
    assert (table(run).filter(round=2, seat=1)["status"].item() == "excluded") == leaves
