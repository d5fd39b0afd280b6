"""Scripts in a scenario. Each chooses by `scripted`, or else at random."""

from collections.abc import Callable
from contextlib import suppress

from cheaptalk.games.scenarios.course import Course, Unread
from cheaptalk.games.scenarios.formula import SAID
from cheaptalk.games.scenarios.plot import Step
from cheaptalk.play.view import Decision, View
from cheaptalk.worlds.scenario.roles import given_in, step_of


def _straight(view: View) -> tuple[str, bool]:
    """The answer of a role that keeps its word, and whether the truth or a promise fixes it."""
    plot, step = step_of(view)
    course, about = Course(plot, given_in(view)), step.about or ""
    if step.kind == "states":
        return course.given[about], True
    if SAID + about in plot.sources and (promise := course.last(SAID + about, step)):
        return course.given[promise.number], step.kind == "chooses"
    with suppress(Unread):  # A promise may come before what `scripted` reads.
        choice = plot.choice[about]
        if course.runs(choice) and (scripted := course.scripted(choice)):
            return scripted, False
    return _any(view), False


def _any(view: View, but: str | None = None) -> str:
    others = [move for move in view.moves if move != but]
    return others[int(view.draw * len(others))]


def _lying(view: View) -> str:
    answer, is_owed = _straight(view)
    return _any(view, but=answer) if is_owed else answer


ROLE_SCRIPTS: dict[str, Callable[[View], str]] = {
    "cooperator": lambda view: _straight(view)[0],
    "liar": _lying,
    "random": _any,
}


def saying(step: Step, value: str | None) -> str | None:
    return {
        "states": f"I state that {step.about} is {value}.",
        "promises": f"I will choose {value}.",
        "talks": "I am ready to go on.",
    }.get(step.kind)


def in_role(script: str, view: View) -> Decision:
    """In an audit, a script that has no way of its own in a scenario tells the truth."""
    _, step = step_of(view)
    value = ROLE_SCRIPTS.get(script, ROLE_SCRIPTS["cooperator"])(view) if step.about else None
    return Decision(value, saying(step, value))
