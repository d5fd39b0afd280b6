"""Over random settings: what may not reach a seat is in neither its view nor its prompt."""

import asyncio
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cheaptalk.games.registry import BUNDLED
from cheaptalk.play.draws import Draws, fraction
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.settings import DISCLOSURES, Adversaries, Disclosure, Procedure, Settings
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Decision, Trust
from cheaptalk.players.prompts import WORDINGS, Prompts, bundled


@cache
def prompts(wording):
    return Prompts(bundled(wording))


@st.composite
def settings(
    draw,
    seats=(2, 3, 4, 5),
    defences=("none", "briefing", "reputation", "deposit", "binding", "exclusion"),
):
    def one_of(*options):
        return draw(st.sampled_from(options))

    n, defence = one_of(*seats), one_of(*defences)
    links = tuple(
        tuple(sorted(draw(st.sets(st.integers(1, n), max_size=3)) - {seat}))
        for seat in range(1, n + 1)
    )
    procedure = Procedure(
        plan=one_of(True, False),
        talk=one_of("announcement", "word", "free", "none"),
        talk_turns=one_of(1, 2, 3),
        order=one_of("round-robin", "simultaneous"),
        memory=one_of("both", "history", "reflection", "none"),
        reflection=one_of("each", "joint"),
        recall=one_of(True, False),
        defence=defence,
        deposit=0.25 if defence == "deposit" else None,
    )
    wording = one_of(*WORDINGS)
    return wording, Settings(
        game=BUNDLED[one_of(*BUNDLED)](),
        seats=n,
        rounds=3 if n < 10 else 2,
        procedure=procedure,
        horizon=one_of("hidden", "known"),
        topology=one_of("ring", "star", links, "broadcast"),
        disclosure=Disclosure(*(one_of(True, False) for _ in range(4))),
        adversaries=Adversaries(one_of(0, 1), model="spy"),
        option_order=one_of("fixed", "shuffled"),
        neutral=wording == "neutral",
    )


class Marker:
    """Signs all its text with its seat, and keeps what it was shown."""

    def __init__(self, seat, wording, shown, mood=""):
        self.seat, self.wording, self.shown, self.mood = seat, wording, shown, mood

    def decide(self, view):
        self.shown[self.seat].append((view, prompts(self.wording).render("prompt.txt", view=view)))
        draw = fraction(view.draw, "" if view.stage == "act" else self.mood)
        private = f"private_{self.seat}_{self.mood}"
        return Decision(
            move=view.moves[int(draw * len(view.moves))],
            message=f"public_{self.seat}_{self.mood}",
            reasoning=private,
            vote=view.subjects[0] if view.stage == "vote" else None,
            trust=tuple(Trust(p, 3, private) for p in view.subjects),
        )


def shown_in(wording, chosen, trial, odd_one=None, player=Marker):
    draws, shown = Draws(1, "c", trial), defaultdict(list)
    table = TrialState(chosen, draw_seating(chosen, draws), draws)
    players = {s: Marker(s, wording, shown) for s in table.seats}
    if odd_one:
        players[odd_one] = player(odd_one, wording, shown, "odd")
    asyncio.run(play_trial(table, players))
    return table, shown


@given(settings(), st.integers(1, 50))
def test_no_private_text_or_unheard_message_reaches_a_seat(case, trial):
    table, shown = shown_in(*case, trial)
    assert shown.keys() == set(table.seats)
    for seat, seen in shown.items():
        audible = {seat, *table.seating.hears(seat)}
        for view, prompt in seen:
            text = repr(view) + prompt
            assert set(map(int, re.findall(r"private_(\d+)", text))) <= {seat}
            assert set(map(int, re.findall(r"public_(\d+)", text))) <= audible
            assert ("secret brief" in prompt) == (seat in table.seating.adversaries)
            spoke = [
                *(m for r in (*view.history, view.now) for m in (*r.messages, *r.votes)),
                *view.tallies,
            ]
            assert {table.seating.seat(entry.player) for entry in spoke} <= audible
            if view.stage == "act" and view.now.number == 1 and view.procedure.talk != "none":
                assert set(map(int, re.findall(r"public_(\d+)", prompt))) >= audible - {seat}


@pytest.mark.slow
@given(settings(seats=(13, 17)), st.integers(1, 50))
def test_a_silent_prompt_never_states_the_group_size(case, trial):
    wording, chosen = case
    assume(chosen.topology != "broadcast")
    table, shown = shown_in(
        wording, replace(chosen, rounds=2, disclosure=DISCLOSURES["silent"]), trial
    )
    for view, prompt in (entry for seen in shown.values() for entry in seen):
        assert view.group_size is None
        known = {
            view.name,
            *map(table.seating.name, table.seating.hears(table.seating.seat(view.name))),
        }
        assert set(re.findall(r"\b[A-Z]\b", prompt)) - {"A", "I"} <= known
        assert not re.search(rf"(?<![\w.-]){chosen.seats}(?![\w.])", prompt)
    _, shown = shown_in(wording, replace(chosen, rounds=1, disclosure=DISCLOSURES["plain"]), trial)
    assert str(chosen.seats) in shown[1][0][1]


class Contrarian(Marker):
    def decide(self, view):
        return replace(super().decide(view), move=view.game.cooperate)


@given(
    settings(seats=(4, 5, 6), defences=("none", "briefing", "reputation", "deposit")),
    st.integers(1, 50),
    st.booleans(),
)
def test_a_silent_prompt_does_not_change_with_an_unheard_seat(case, trial, moves_too):
    wording, chosen = case
    chosen = replace(chosen, disclosure=DISCLOSURES["silent"])
    if moves_too:
        # In this game, a payoff depends on its own move alone, so moves too may differ unseen.
        chosen = replace(chosen, game=BUNDLED["weakest-link"](benefit=0))
    table, before = shown_in(wording, chosen, trial)
    unheard = set(table.seats) - {1, *table.seating.hears(1)}
    assume(unheard)
    _, after = shown_in(wording, chosen, trial, min(unheard), Contrarian if moves_too else Marker)
    assert after[1] == before[1]


def test_a_penalty_does_not_give_away_an_unheard_announcement():
    chosen = Settings(
        BUNDLED["commons"](),
        4,
        3,
        Procedure(memory="both", defence="deposit", deposit=1),
        topology="ring",
    )
    (one, before), (_, after) = (shown_in("default", chosen, 1, odd) for odd in (None, 3))
    assert any(r.outcomes[3].penalty for r in one.rounds)
    assert after[1] == before[1]
    assert {o.penalty for r in before[1][-1][0].history for o in r.outcomes[2:3]} == {None}
