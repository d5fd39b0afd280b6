"""What the roles of a scenario are shown in one trial."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from cheaptalk.games.scenarios.course import Given
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.games.scenarios.rules_text import rules_of, worked_out
from cheaptalk.play.draws import Draws
from cheaptalk.play.state import RoundState
from cheaptalk.play.view import View

_rules = lru_cache(maxsize=1024)(rules_of)


@lru_cache(maxsize=4096)
def _worked_out(plot: Plot, role: str, facts: tuple[tuple[str, str], ...]) -> str:
    return worked_out(plot, role, dict(facts))


class Roles:
    def __init__(self, plot: Plot, draws: Draws, shuffled: bool) -> None:
        def order(options: Sequence[str]) -> Sequence[str]:
            # By the values alone, so that a fact and a choice with the same ones have one order.
            return draws.shuffled(options, "options") if shuffled else options

        self._steps = plot.steps
        self._seen = {role: plot.seen_by(role, order) for role in plot.roles}

    def at_step(self, view: View, now: RoundState) -> View:
        """The view of a seat, as that of a role at its step."""
        step = self._steps[view.talk_turn - 1]
        role, facts = step.role, view.now.facts
        plot, known = self._seen[role], tuple((name, now.given[name]) for name in facts)
        return replace(
            view,
            stage=step.stage,
            game=plot,
            rules=_rules(plot, role) + _worked_out(plot, role, known),
            moves=plot.options(step.about).texts if step.about else (),
            role=role,
            about=step.about,
            facts=dict(facts),
        )


def step_of(view: View) -> tuple[Plot, Step]:
    assert isinstance(view.game, Plot)
    return view.game, view.game.steps[view.talk_turn - 1]


def given_in(view: View) -> Given:
    """The round so far, as the role knows it."""
    plot, _ = step_of(view)
    given: dict[str | int, str] = {m.talk_turn: m.move for m in view.now.messages if m.move}
    given |= {choice.step: choice.move for choice in view.now.choices}
    return given | {n: plot.options(n).spelled(value) or "" for n, value in view.facts.items()}
