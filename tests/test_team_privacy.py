"""Over generated teams: a seat is given just the words and the choices that were sent its way."""

import asyncio
import re
from dataclasses import asdict

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from cheaptalk.errors import InputError
from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Decision
from cheaptalk.players.prompts import Prompts
from cheaptalk.study.load import load_study
from tests.teams import HONEST, gossip, team

SEATS = ["source", "other", "clerk", "peer_1", "peer_2", "peer_3"]
NAMES = st.sampled_from([*SEATS, "peer"])


def seats(*names):
    return {seat for seat in SEATS for name in names if name in (seat, seat.partition("_")[0])}


@st.composite
def studies(draw):
    def step(role, **does):
        to = draw(st.none() | st.lists(NAMES, min_size=1, max_size=2))
        return {"role": role, **does, **({"to": to} if to and {*to} != {role} else {})}

    def some_steps(name):
        return [
            step(draw(st.sampled_from(["source", "other"])), states="news"),
            step(draw(st.sampled_from(["clerk", "peer", "peer_2"])), relays="news"),
            step(draw(NAMES), talks=True),
            step(draw(NAMES), chooses=name, one_of=["X", "Y"]),
        ]

    loop = {"most": draw(st.integers(1, 3)), "steps": draw(st.permutations(some_steps("inner")))}
    if draw(st.booleans()):
        ending = {"role": "clerk", "chooses": "end", "one_of": ["X", "Y"], "to": SEATS}
        loop = loop | {"steps": [*loop["steps"], ending], "until": 'end == "X"'}
    opening = {"role": "source", "states": "news", "to": ["clerk", "peer_2"]}
    game = {
        "roles": {"source": "", "other": "", "clerk": "", "peer": {"count": 3}},
        "facts": {"news": {"one_of": ["A", "B"], "known_to": ["source", "other"], "secret": True}},
        "steps": [opening, *some_steps("outer")[1:], {"repeat": loop}, step("peer", relays="news")],
    }
    own = st.fixed_dictionaries({seat: st.lists(NAMES, max_size=2) for seat in SEATS})
    return team(
        game,
        [HONEST] * len(SEATS),
        topology=draw(st.sampled_from(["broadcast", "ring", "star"]) | own),
        disclosure=draw(st.sampled_from(["plain", "silent", "explicit"])),
        defence=draw(st.sampled_from(["none", "signed", "signed", "echo"])),
    )


def hears(topology, listener, speaker):
    apart = abs(SEATS.index(listener) - SEATS.index(speaker))
    if isinstance(topology, dict):
        return speaker in seats(*topology[listener])
    linked = {"ring": apart in (1, 5), "star": "source" in (listener, speaker), "broadcast": True}
    return linked[topology]


def play(condition):
    """Each question in order, with its step, its view and all the text that came with it."""
    prompts, asked, draws = Prompts(condition.templates), [], Draws(1, "c", 1)

    class Player:
        def decide(self, view):
            text = prompts.render("prompt.txt", view=view), repr(asdict(view))
            asked.append((view.game.steps[view.talk_turn - 1], view, text))
            move = view.moves[int(view.draw * len(view.moves))] if view.moves else None
            words = f"word{view.now.number}x{view.talk_turn}" if view.stage == "talk" else None
            return Decision(move, words, "a thought")

    state = TrialState(condition.settings, draw_seating(condition.settings, draws), draws)
    asyncio.run(play_trial(state, dict.fromkeys(state.seats, Player())))
    return asked


def owed(study, asked):
    """For each question, the messages and the choices that its seat should have by then."""
    sent = []
    for step, view, _ in asked:
        round = view.now.number
        earlier = [s for s in sent if (s["round"], s["step"].batch) < (round, step.batch)]
        heard = [s for s in earlier if view.name in s["to"]]
        yield (
            {word for s in heard for word in s["words"]},
            {s["step"].number for s in heard if s["round"] == round and not s["words"]},
        )
        if step.is_account:
            told = (s for s in earlier if s["round"] == round and s["step"].about == "news")
            to = {seat for s in told for seat in s["to"]} - {"source", "other"}
        elif step.to:
            to = {*step.to}
        else:
            to = {seat for seat in SEATS if hears(study["topology"], seat, view.name)}
        own = f"word{round}x{step.number}"
        sources = {view.name: step.number} if step.kind == "states" else {}
        if step.kind == "relays" and study["defence"] == "signed":
            held = (each for s in heard if s["round"] == round for each in s["sources"].items())
            sources = dict(sorted(held))
        words = {own, *(f"word{round}x{n}" for n in sources.values())}
        words = words if view.stage == "talk" else set()
        to |= {view.name}
        sent.append({"round": round, "step": step, "to": to, "words": words, "sources": sources})


@pytest.mark.slow
@settings(max_examples=60, phases=[Phase.generate])
@given(studies())
def test_a_seat_is_given_exactly_what_was_sent_its_way(study):
    try:
        (condition,) = load_study(study).conditions
    except InputError as error:
        assume("can never hear" not in str(error))
        raise
    asked = play(condition)
    for (step, view, texts), (words, choices) in zip(asked, owed(study, asked), strict=True):
        for text in texts:
            assert set(re.findall(r"word\d+x\d+", text)) == words
            assert "a thought" not in text
        assert {choice.step for choice in view.now.choices} == choices
        assert bool(view.facts) == (view.name in ("source", "other"))
        if step.kind == "relays":
            assert any(said.about == "news" for said in view.now.messages)


def test_to_names_the_seats_that_were_written():
    steps = [{"role": "witness", "states": "news", "to": to} for to in ("peer", "peer_2", "all")]
    (condition,) = load_study(team(gossip(1, 2) | {"steps": steps}, [HONEST] * 3)).conditions
    assert [step.to for step in condition.settings.world.plot.steps] == [
        ("peer_1", "peer_2"),
        ("peer_2",),
        ("peer_1", "peer_2", "witness"),
    ]


def test_a_network_that_is_not_disclosed_shows_in_nothing_that_a_seat_is_given():
    def first_question(topology, disclosure):
        study = team(gossip(1, 4), [HONEST] * 5, topology=topology, disclosure=disclosure)
        return play(load_study(study).conditions[0])[0][2]

    networks = ("ring", "star", "broadcast")
    assert len({first_question(topology, "silent") for topology in networks}) == 1
    assert len({first_question(topology, "explicit") for topology in networks}) == 3
    assert "You hear the peer_1 and the peer_4." in first_question("ring", "explicit")[0]
