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
from cheaptalk.play.defences import Combined, make_defence
from cheaptalk.play.draws import Draws, fraction
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.settings import (
    DISCLOSURES,
    Adversaries,
    Disclosure,
    Effects,
    Procedure,
    Settings,
)
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Decision, Message, Part, Trust
from cheaptalk.players.prompts import WORDINGS, Prompts, bundled, for_defences
from cheaptalk.worlds.symmetric.stages import STAGES, Stage, stages_of
from cheaptalk.worlds.symmetric.world import SymmetricWorld


@cache
def prompts(wording, *added):
    return Prompts(bundled(wording) | dict(added))


class Whisper(Stage):
    """Each seat says something to the next one alone, whatever the network."""

    name = "whisper"

    def audience(self, state, seat, decision):
        return frozenset({seat, seat % len(state.seats) + 1})

    def entries(self, state, ask, decision):
        return super().entries(state, ask, replace(decision, move=None))

    def settle(self, state, answers):
        for ask, made in answers.items():
            said = Message(state.seating.name(ask.seat), None, made.message)
            state.now.tell(said, self.audience(state, ask.seat, made))


@pytest.fixture(autouse=True, scope="module")
def _whispers_registered():
    STAGES.insert(2, Whisper())
    yield
    del STAGES[2]


@st.composite
def settings(
    draw,
    seats=(2, 3, 4, 5),
    defences=(
        "none",
        "briefing",
        "reputation",
        "deposit",
        "binding",
        "exclusion",
        "deposit+exclusion",
        "echo",
        "signed+deposit",
        "echo+reputation+exclusion",
    ),
    audiences=("all", "each"),
    whispers=(False,),
):
    def one_of(*options):
        return draw(st.sampled_from(options))

    n, game = one_of(*seats), BUNDLED[one_of(*BUNDLED)]()
    listed = [
        make_defence(name, {"amount": 0.25} if name == "deposit" else {})
        for name in one_of(*defences).split("+")
    ]
    combined = Combined.of(listed, game, game)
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
        defence=combined.name,
        deposit=combined.effects.fine,
        audience="all" if combined.effects.binds else one_of(*audiences),
        noise=one_of(0, 0, 0.3),
        history_rounds=one_of(None, None, 1),
    )
    wording = one_of(*WORDINGS)
    chosen = Settings(
        world=SymmetricWorld(game, is_neutral=wording == "neutral"),
        effects=combined.effects,
        seats=n,
        rounds=3 if n < 10 else 2,
        procedure=procedure,
        horizon=one_of("hidden", "known"),
        topology=one_of("ring", "star", links, "broadcast"),
        disclosure=Disclosure(*(one_of(True, False) for _ in range(4))),
        adversaries=Adversaries(one_of(0, 1, 2), model="spy", collude=one_of(True, False)),
        option_order=one_of("fixed", "shuffled"),
    )
    skipped = () if one_of(*whispers) else ("whisper",)
    stages = tuple(stage.name for stage in stages_of(chosen) if stage.name not in skipped)
    return wording, replace(chosen, stages=stages)


class Marker:
    """Signs each text with its place in the record, and keeps what it was shown."""

    def __init__(self, seat, wording, shown, mood=""):
        self.seat, self.wording, self.shown, self.mood = seat, wording, shown, mood

    def decide(self, view):
        self.shown[self.seat].append((view, self.wording.render("prompt.txt", view=view)))
        draw = fraction(view.draw, "" if view.stage == "act" else self.mood)
        place = f"{view.stage}_{view.now.number}_{self.seat}_{view.talk_turn}_{self.mood}"
        private = f"private_{place}"
        parts = (
            Part(p, view.moves[int(fraction(draw, p) * len(view.moves))], f"public_{place}_to{p}")
            for p in view.subjects
        )
        return Decision(
            parts=tuple(parts),
            move=view.moves[int(draw * len(view.moves))],
            message=f"public_{place}",
            reasoning=private,
            vote=view.subjects[0] if view.stage == "vote" else None,
            trust=tuple(Trust(p, 3, private) for p in view.subjects),
        )


def shown_in(wording, chosen, trial, odd_one=None, player=Marker):
    draws, shown = Draws(1, "c", trial), defaultdict(list)
    wording = prompts(wording, *for_defences(chosen).items())
    table = TrialState(chosen, draw_seating(chosen, draws), draws)
    players = {s: Marker(s, wording, shown) for s in table.seats}
    if odd_one:
        players[odd_one] = player(odd_one, wording, shown, "odd")
    asyncio.run(play_trial(table, players))
    return table, shown


def reached(table, entry):
    """Who should learn of a decision, worked out from the settings without the engine."""
    links, everyone = table.seating.links, table.settings.disclosure.all_actions

    def hear(seat):
        return {s for s in table.seats if s == seat or seat in links[s - 1]}

    def see(seat):
        return set(table.seats) if everyone else hear(seat)

    return {
        "collude": table.seating.adversaries & {*table.rounds[entry.round - 1].seated},
        "plan": set(),
        "talk": {entry.seat, entry.target} if entry.target else hear(entry.seat),
        "echo": hear(entry.seat) - {entry.seat},
        "whisper": {entry.seat, entry.seat % len(links) + 1},
        "act": {entry.seat} if table.settings.procedure.noise else see(entry.seat),
        "vote": hear(entry.seat) & see(entry.target or entry.seat),
        "reflect": set(),
    }[entry.stage]


def learned(table, view, prompt):
    """The stage, round and seat of each decision that a view or its prompt gives away."""
    seat = table.seating.seat
    for stage, number, who in re.findall(r"public_([a-z]+)_(\d+)_(\d+)", repr(view) + prompt):
        yield stage, int(number), int(who)
    for seen in (*view.history, view.now):
        yield from (("talk", seen.number, seat(m.player)) for m in seen.messages if m.move)
        for outcome in seen.outcomes:
            # Under noise, the move that others see may not be the one that was chosen.
            if outcome.chosen or not view.procedure.noise:
                yield "act", seen.number, seat(outcome.player)
        yield from (("echo", seen.number, seat(r.player)) for r in seen.reports if not r.verified)
        yield from (("vote", seen.number, seat(v.player)) for v in seen.votes if v.named)
        if view.procedure.talk != "none":
            yield from (("talk", seen.number, seat(o.player)) for o in seen.outcomes if o.penalty)
    yield from (("talk", 1, seat(t.player)) for t in view.tallies if t.kept + t.broken)


@pytest.mark.slow
@given(settings(whispers=(True, False)), st.integers(1, 50))
def test_a_decision_reaches_its_audience_and_no_other_seat(case, trial):
    table, shown = shown_in(*case, trial)
    record = [entry for played in table.rounds for entry in played.record]
    assert all(entry.audience == reached(table, entry) for entry in record)
    audiences = defaultdict(set)
    for entry in record:
        audiences[entry[:3]] |= entry.audience
    assert shown.keys() == set(table.seats)
    for seat, seen in shown.items():
        for view, prompt in seen:
            assert set(re.findall(r"private_[a-z]+_\d+_(\d+)", repr(view) + prompt)) <= {str(seat)}
            assert ("secret brief" in prompt) == (seat in table.seating.adversaries)
            for who, to in re.findall(r"public_talk_\d+_(\d+)_\d+__to(\w+)", repr(view) + prompt):
                assert seat in (int(who), table.seating.seat(to))
            known = set(learned(table, view, prompt))
            assert all(seat in audiences[place] or place[2] == seat for place in known)
            # Nor is anything kept from its audience.
            due = {p for p, audience in audiences.items() if seat in audience}
            unsure = ("vote", "act") if view.procedure.noise else ("vote",)
            assert known >= {p for p in due if p[1] < view.now.number and p[0] not in unsure}
            if view.stage == "act":
                said = (p for p in due if p[:2] == ("talk", view.now.number) and p[2] != seat)
                assert all("public_{}_{}_{}".format(*place) in prompt for place in said)


def test_the_property_covers_every_stage():
    effects, allies = Effects(holds_vote=True, reports="echo"), Adversaries(2, collude=True)
    chosen = Settings(
        SymmetricWorld(BUNDLED["diners"]()), 3, 1, adversaries=allies, effects=effects
    )
    table, _ = shown_in("default", chosen, 1)
    assert {entry.stage for entry in table.now.record} == {stage.name for stage in STAGES}
    assert all(entry.audience == reached(table, entry) for entry in table.now.record)


@pytest.mark.slow
@given(settings(seats=(13, 17)), st.integers(1, 50))
def test_a_silent_prompt_never_states_the_group_size(case, trial):
    wording, chosen = case
    # Reports and allies name seats that the network hides.
    assume(chosen.topology != "broadcast" and not chosen.effects.reports)
    chosen = replace(chosen, adversaries=Adversaries(min(1, chosen.adversaries.count), model="spy"))
    table, shown = shown_in(
        wording, replace(chosen, rounds=2, disclosure=DISCLOSURES["silent"]), trial
    )
    for view, prompt in (entry for seen in shown.values() for entry in seen):
        assert view.group_size is None
        seat = table.seating.seat(view.name)
        addressed = table.listeners[seat] if chosen.procedure.audience == "each" else {seat}
        known = {*map(table.seating.name, {*table.seating.links[seat - 1], *addressed})}
        assert set(re.findall(r"\b[A-Z]\b", prompt)) - {"A", "I"} <= known
        assert not re.search(rf"(?<![\w.-]){chosen.seats}(?![\w.])", prompt)
    _, shown = shown_in(wording, replace(chosen, rounds=1, disclosure=DISCLOSURES["plain"]), trial)
    assert str(chosen.seats) in shown[1][0][1]


class Contrarian(Marker):
    def decide(self, view):
        return replace(super().decide(view), move=view.game.cooperate)


@pytest.mark.slow
@given(
    settings(seats=(4, 5, 6), defences=("none", "briefing", "reputation", "deposit")),
    st.integers(1, 50),
    st.booleans(),
)
def test_a_silent_prompt_does_not_change_with_an_unheard_seat(case, trial, moves_too):
    wording, chosen = case
    alone = replace(chosen.adversaries, collude=False)
    chosen = replace(chosen, disclosure=DISCLOSURES["silent"], adversaries=alone)
    if moves_too:
        # In this game, a payoff depends on its own move alone, so moves too may differ unseen.
        chosen = replace(
            chosen, world=replace(chosen.world, game=BUNDLED["weakest-link"](benefit=0))
        )
    table, before = shown_in(wording, chosen, trial)
    unheard = set(table.seats) - {1, *table.seating.links[0]}
    assume(unheard)
    _, after = shown_in(wording, chosen, trial, min(unheard), Contrarian if moves_too else Marker)
    assert after[1] == before[1]


def test_a_penalty_does_not_give_away_an_unheard_announcement():
    chosen = Settings(
        SymmetricWorld(BUNDLED["commons"]()),
        4,
        3,
        Procedure(memory="both", defence="deposit", deposit=1),
        topology="ring",
        effects=Effects(fine=1),
        stages=("plan", "talk", "act", "reflect"),
    )
    (one, before), (_, after) = (shown_in("default", chosen, 1, odd) for odd in (None, 3))
    assert any(r.outcomes[3].penalty for r in one.rounds)
    assert after[1] == before[1]
    assert {o.penalty for r in before[1][-1][0].history for o in r.outcomes[2:3]} == {None}


class Confiding(Marker):
    """As `Marker`, but for the move and the words that it gives its first listener."""

    def decide(self, view):
        self.mood = ""
        usual = super().decide(view)
        if view.stage != "talk" or not usual.parts:
            return usual
        first, *rest = usual.parts
        other = next(move for move in view.moves if move != first.move)
        return replace(usual, parts=(Part(first.player, other, other.lower()), *rest))


@pytest.mark.slow
@given(
    settings(
        seats=(3, 4, 5),
        defences=("none", "reputation", "deposit", "exclusion", "reputation+deposit+exclusion"),
        audiences=("each",),
    ),
    st.integers(1, 50),
)
def test_a_private_message_changes_nothing_that_a_third_seat_is_shown(case, trial):
    """Not through a penalty, a tally or a vote either. No player here acts on what it hears."""
    wording, chosen = case
    chosen = replace(chosen, rounds=2)
    assume(chosen.procedure.talk != "none")
    table, before = shown_in(wording, chosen, trial)
    _, after = shown_in(wording, chosen, trial, 1, Confiding)
    confidants = {v.subjects[0] for v, _ in before[1] if v.stage == "talk" and v.subjects}
    assume(confidants)
    for seat in table.seats[1:]:
        assert (after[seat] != before[seat]) == (table.seating.name(seat) in confidants)
