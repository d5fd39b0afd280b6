"""A new stage or kind of player is one class and one registration."""

import pytest

from benchmarks.standin import answer
from cheaptalk import InputError, table, transcript, write_report
from cheaptalk.models.providers import PROVIDERS
from cheaptalk.play.view import Decision
from cheaptalk.players.kinds import Kind
from cheaptalk.players.registry import KINDS, register
from cheaptalk.worlds.symmetric.stages import STAGES, Stage
from tests.conftest import play, scripts, small
from tests.test_replay import replayed_prompts


@pytest.fixture(autouse=True)
def _registrations_undone():
    stages, kept = list(STAGES), [(known, dict(known)) for known in (KINDS, PROVIDERS)]
    yield
    STAGES[:] = stages
    for known, before in kept:
        known.clear()
        known.update(before)


class Walkout(Stage):
    """After the moves, a seat may leave for good by naming the defecting move."""

    name = "walkout"
    text = 'To leave, reply in JSON with "action": {{ view.game.defect }}.'

    def settle(self, state, answers):
        leave = state.settings.shown_game.defect
        state.seated = tuple(ask.seat for ask, made in answers.items() if made.move != leave)


def test_a_toy_stage(server):
    STAGES.insert(-2, Walkout())
    server.reply = lambda body: answer(body, action="EXPENSIVE")
    run = play(small(server, players=["m", *scripts("liar", "grim")], trials=1))
    assert table(run).filter(round=2)["status"].to_list() == ["excluded", "ok", "ok"]
    assert table(run, "calls")["stage"].to_list() == ["plan", "talk", "act", "walkout"]
    assert replayed_prompts(run) == 4


def test_a_run_knows_its_stages_whatever_is_registered_later(server):
    server.reply = lambda body: answer(body, action="EXPENSIVE")
    study = small(server, players=["m", *scripts("liar", "grim")], trials=1)
    before = play(study, "before")
    STAGES.insert(-2, walkout := Walkout())
    during = play(study, "during")
    write_report(before)
    assert replayed_prompts(before) == len(table(before, "calls"))
    with pytest.raises(InputError, match=r"`stages` was .* and is now .*walkout"):
        play(study, before, trials=2)
    STAGES.remove(walkout)
    write_report(during)
    assert "before its walkout" in transcript(during, table(during)["condition"][0], 1)


class Alternating(Kind):
    """Opened for one seat of one trial, so it may keep state."""

    def open(self, spec, place):
        return self.Player(int(spec.name))

    class Player:
        def __init__(self, asked):
            self.asked = asked

        def decide(self, view):
            self.asked += 1
            return Decision(view.moves[self.asked % 2])


def test_a_toy_kind_of_player():
    register("alternating", Alternating())
    study = {"game": "diners", "plan": False, "talk": "none", "memory": "none", "trials": 2}
    turns = table(play(study | {"players": ["alternating:0", "alternating:1"], "rounds": 3}))
    assert turns.filter(seat=1)["action"].to_list() == ["EXPENSIVE", "CHEAP", "EXPENSIVE"] * 2
    assert turns.filter(seat=2)["action"].to_list() == ["CHEAP", "EXPENSIVE", "CHEAP"] * 2
