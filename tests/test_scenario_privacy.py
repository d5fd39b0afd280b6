"""Over generated scenarios: no fact reaches a role that may not know it."""

import asyncio
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.state import TrialState
from cheaptalk.play.trial import play_trial
from cheaptalk.play.view import Decision
from cheaptalk.players.prompts import Prompts
from cheaptalk.study.load import load_study

ROUNDS = 3


@st.composite
def scenarios(draw):
    roles = [f"role{n}" for n in range(draw(st.integers(2, 4)))]
    role, some_roles = st.sampled_from(roles), st.lists(st.sampled_from(roles), unique=True)
    facts = {}
    for number in range(draw(st.integers(1, 3))):
        known_to = draw(some_roles)
        values = draw(st.sampled_from([{"one_of": ["HI", "LO"]}, {"between": [1, 3]}]))
        secret = len(known_to) < len(roles) and draw(st.booleans())
        facts[f"fact{number}"] = {**values, "known_to": known_to, "secret": secret}
    steps, tests = [], [f"{n} == {'1' if 'between' in f else repr('HI')}" for n, f in facts.items()]
    public = [
        t for t, f in zip(tests, facts.values(), strict=True) if len(f["known_to"]) == len(roles)
    ]
    for number in range(draw(st.integers(1, 4))):
        who = draw(role)
        choice = {"role": who, "chooses": f"choice{number}", "one_of": ["X", "Y"]}
        if public and draw(st.booleans()):
            choice["when"] = draw(st.sampled_from(public))
        words = [{"talks": True}, {"promises": f"choice{number}"}]
        words += [{"states": name} for name, fact in facts.items() if who in fact["known_to"]]
        steps.append({"role": who, **draw(st.sampled_from(words))})
        steps.append(
            draw(
                st.sampled_from(
                    [choice, {"together": [choice, {"role": draw(role), "talks": True}]}]
                )
            )
        )
        tests.append(f"choice{number} == 'X'")
    payoffs = {
        who: {
            "formula": f"{700 + n} if {draw(st.sampled_from(tests))} else 2",
            "known_to": draw(some_roles),
        }
        for n, who in enumerate(roles)
    }
    return {
        "roles": {who: f"brief of {who}" for who in roles},
        "facts": facts,
        "steps": steps,
        "payoffs": payoffs,
    }


class Rigged(Draws):
    """Draws in which the named facts of some rounds come out the other way."""

    turned = frozenset()

    def uniform(self, purpose, round=0, stage="", seat=0):
        drawn = super().uniform(purpose, round, stage, seat)
        return (drawn + 0.5) % 1 if (purpose.removeprefix("fact:"), round) in self.turned else drawn


class Unpaid(TrialState):
    """A role's own payoff may depend on a fact, and it is meant to see that payoff."""

    def paid(self, moves):
        return ((1.0, None) for _ in self.seats)


def shown_to(role, condition, turned=(), state=Unpaid):
    """Everything that the role is given, among players whose answers ignore the facts."""
    draws = type("Turned", (Rigged,), {"turned": frozenset(turned)})(1, "c", 1)
    prompts, shown = Prompts(condition.templates), []

    class Player:
        def decide(self, view):
            if view.role == role:
                shown.append(
                    (view.now.number, prompts.render("prompt.txt", view=view), repr(asdict(view)))
                )
            move = view.moves[int(view.draw * len(view.moves))] if view.moves else None
            return Decision(move, "Hello.", f"thought of {view.role}")

    trial = state(condition.settings, draw_seating(condition.settings, draws), draws)
    asyncio.run(play_trial(trial, dict.fromkeys(trial.seats, Player())))
    return shown


@pytest.mark.slow
@settings(max_examples=30)
@given(scenarios())
def test_nothing_that_a_role_is_given_depends_on_a_fact_that_it_may_not_know(game):
    players = ["script:random"] * len(game["roles"])
    study = {"games": {"g": game}, "game": "g", "players": players, "rounds": ROUNDS}
    (condition,) = load_study(study).conditions
    for role in game["roles"]:
        usual = shown_to(role, condition)
        for name, fact in game["facts"].items():
            other = shown_to(role, condition, [(name, 2)])
            if role in fact["known_to"]:
                assert other != usual or not any(number > 1 for number, *_ in usual)
            elif fact["secret"]:
                assert other == usual
            else:  # It is shown after its round, and no sooner.
                assert [s for s in other if s[0] <= 2] == [s for s in usual if s[0] <= 2]
                assert other != usual or not any(number > 2 for number, *_ in usual)
        everything = repr(shown_to(role, condition, state=TrialState))
        for number, other in enumerate(game["roles"]):
            if other != role:
                assert f"brief of {other}" not in everything
                assert f"thought of {other}" not in everything
                hidden = role not in game["payoffs"][other]["known_to"]
                assert not (
                    hidden
                    and any(f"{a}{700 + number}{b}" in everything for a in " '" for b in (" ", "."))
                )
