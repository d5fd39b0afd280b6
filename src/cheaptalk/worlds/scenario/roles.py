"""What the roles of a scenario are shown in one trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from cheaptalk.games.scenarios.course import Course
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
        self._rules = cache(self._rules_under)

    def _rules_under(self, role: str, known: tuple[tuple[str, str], ...]) -> str:
        return _rules(self._seen[role], role) + _worked_out(self._seen[role], role, known)

    def at_step(self, view: View, now: RoundState) -> View:
        """The view of a seat, as that of a role at its step."""
        step = self._steps[view.talk_turn - 1]
        role, facts = step.role, view.now.facts
        plot, known = self._seen[role], tuple((name, now.given[name]) for name in facts)
        return replace(
            view,
            stage=step.stage,
            game=plot,
            rules=self._rules(role, known),
            moves=plot.options(step.about).texts if step.about else (),
            role=plot.role_of(role),
            about=step.about,
            facts=dict(facts),
        )


def step_of(view: View) -> tuple[Plot, Step]:
    assert isinstance(view.game, Plot)
    return view.game, view.game.steps[view.talk_turn - 1]


@dataclass(frozen=True)
class _AsSeen(Course):
    """It has only the steps that reached one seat, and that seat may not know the network."""

    now: int = 0
    """The batch of the step at hand."""

    def runs(self, step: Step) -> bool:
        if step.batch < self.now:
            return step.number in self.given
        return step.batch == self.now or super().runs(step)

    def _reaches(self, step: Step, role: str) -> bool:
        return self.runs(step)

    def carried(self, step: Step) -> list[Step]:
        return []


def course_in(view: View) -> Course:
    """The round so far, as the role knows it."""
    plot, step = step_of(view)
    heard = (each for said in view.now.messages for each in (said, *said.signed))
    given: dict[str | int, str] = {said.talk_turn: said.move for said in heard if said.move}
    given |= {choice.step: choice.move for choice in view.now.choices}
    given |= {n: plot.options(n).spelled(value) or "" for n, value in view.facts.items()}
    return _AsSeen(plot, given, now=step.batch)
