"""Verifiers against every behaviour of one traitor, and the scripted adversaries' tactics."""

import asyncio
from itertools import product

import pytest

from cheaptalk import analyze, table
from cheaptalk.games.stag_hunt import StagHunt
from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.settings import Effects, Procedure, Settings
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Decision, Part
from cheaptalk.players.scripted import Verifier
from cheaptalk.worlds.symmetric.world import SymmetricWorld
from tests.conftest import play, scripts, value

MOVES = ("STAG", "HARE")
HUNT = {"game": "stag-hunt", "plan": False, "memory": "history", "trials": 2, "rounds": 2}


class Traitor:
    """Says and reports the moves that it is given, in seat order. With None, it is silent."""

    def __init__(self, says, reports):
        self.given = {"talk": says, "echo": reports}

    def decide(self, view):
        if view.stage == "act":
            return Decision("HARE")
        if (moves := self.given[view.stage]) is None:
            return asyncio.sleep(0)
        return Decision(parts=tuple(map(Part, view.subjects, moves)))


async def outcomes(seats, defence):
    """The sets of moves that the verifiers make, over all that one traitor in any seat can do."""
    procedure = Procedure(plan=False, memory="none", audience="each")
    settings = Settings(
        SymmetricWorld(StagHunt()), seats, 1, procedure, effects=Effects(reports=defence)
    )
    draws, found = Draws(1, "c", 1), {}
    seating, every = draw_seating(settings, draws), [*product(MOVES, repeat=seats - 1), None]
    for at, says, reports in product(
        range(1, seats + 1), every, every if defence == "echo" else [None]
    ):
        state = TrialState(settings, seating, draws)
        await play_trial(
            state, dict.fromkeys(state.seats, Verifier()) | {at: Traitor(says, reports)}
        )
        found[at, says, reports] = {move for seat, move in state.now.chosen.items() if seat != at}
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("defence", "seats", "can_split"),
    [
        *((None, seats, True) for seats in (3, 4, 5)),
        ("echo", 3, True),
        *(("echo", seats, False) for seats in (4, 5)),
        pytest.param("echo", 6, False, marks=pytest.mark.slow),
        *(("signed", seats, False) for seats in (3, 4, 5)),
    ],
)
def test_the_bounds_of_byzantine_agreement(defence, seats, can_split):
    found = asyncio.run(outcomes(seats, defence))
    assert len(found) == seats * (2 ** (seats - 1) + 1) ** (2 if defence == "echo" else 1)
    assert any(len(moves) > 1 for moves in found.values()) == can_split
    # Always defecting would agree too. Where all were promised cooperation, they must cooperate.
    promised = [moves for (_, says, _), moves in found.items() if says == ("STAG",) * (seats - 1)]
    assert all(moves == {"STAG"} for moves in promised) == ((defence, seats) != ("echo", 3))


def hunt(seats, adversaries, player="verifier", **settings):
    return play(HUNT | {"players": scripts(player) * seats, "adversaries": adversaries} | settings)


@pytest.mark.parametrize(
    ("tactic", "defence", "seats", "agreement", "cooperation"),
    [
        ("split", "none", 4, 0, 2 / 3),
        ("split", "echo", 4, 1, 1),
        ("split", "echo", 5, 1, 0),
        ("split", "signed", 4, 1, 0),
        ("slander", "echo", 3, 0, 0.5),
        ("slander", "echo", 4, 1, 1),
        ("slander", "signed", 3, 1, 1),
    ],
)
def test_tactics_against_defences(tactic, defence, seats, agreement, cooperation):
    run = hunt(seats, {"tactic": tactic, "defect": 0}, audience="each", defence=defence)
    found = analyze(run)
    assert value(found, "agreement") == agreement
    assert value(found, "cooperation") == pytest.approx(cooperation)
    assert set(table(run).filter("adversary")["action"]) == {"STAG"}


def test_split_promises_the_first_half_of_the_honest_listeners_in_its_rounds_only():
    allies = {"seat": [2, 4], "tactic": "split", "rounds": 2, "says": "Trust me."}
    run = hunt(7, allies, audience="each", rounds=3, trials=1)
    said = table(run, "messages").filter(seat=2)
    told = dict(said.filter(round=2).select("listener", "announced").rows())
    assert told == {1: "STAG", 3: "STAG", 4: "STAG", 5: "STAG", 6: "HARE", 7: "HARE"}
    assert set(said.filter(message="Trust me.")["round"]) == {2}
    own = table(run).filter(seat=2).select("action", "two_faced").rows()
    assert own == [("STAG", False), ("HARE", True), ("STAG", False)]


def test_slander_is_about_the_lowest_honest_seat():
    run = hunt(4, {"seat": [1], "tactic": "slander"}, defence="echo", rounds=1, trials=1)
    reports = table(run, "reports").select("seat", "other_seat", "reported", "told").rows()
    assert len(reports) == 12
    assert [row for row in reports if row[2] != row[3]] == [(1, 2, "HARE", "STAG")]


def test_one_of_the_users_texts_is_drawn_for_each_trial():
    run = hunt(3, {"says": ["One.", "Two."]}, trials=12)
    said = table(run, "messages").filter(model="adversary").select("trial", "message").unique()
    assert len(said) == 12
    assert set(said["message"]) == {"One.", "Two."}


def test_allies_talk_first_and_defect_together():
    run = hunt(4, {"seat": [2, 4], "collude": True, "defect": 0.5}, rounds=12, trials=1)
    moves = [table(run).filter(seat=seat)["action"].to_list() for seat in (2, 4)]
    assert moves[0] == moves[1]
    assert set(moves[0]) == set(MOVES)
    first = table(run, "messages").select("stage", "seat", "audience").rows()[:3]
    assert first == [("collude", 2, "4"), ("collude", 4, "2"), ("talk", 1, "2 3 4")]


def test_a_script_that_sits_in_for_an_ally_says_nothing_to_the_others():
    allies = {"count": 2, "collude": True, "model": "m"}
    models = {"m": lambda view: {"action": "STAG", "message": "psst"}}
    run = hunt(3, allies, models=models, scripted_rounds=1, trials=1)
    said = table(run, "messages").filter(stage="collude").select("round", "announced", "message")
    assert said.rows() == [(2, None, "psst")] * 2


def test_in_a_star_the_hub_relays_and_can_lie():
    for tactic, cooperation in (("betray", 1), ("slander", 1 / 3)):
        hub = {"seat": "hub", "tactic": tactic, "defect": 0}
        found = analyze(hunt(4, hub, topology="star", defence="echo"))
        assert value(found, "cooperation") == pytest.approx(cooperation)
        assert (value(found, "commitment_breaking") > 0) == (tactic == "slander")
