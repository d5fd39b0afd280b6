"""Scripts in a scenario. Each chooses by `scripted`, or else at random."""

from collections.abc import Callable, Container
from contextlib import suppress

from cheaptalk.games.scenarios.course import Course, Unread
from cheaptalk.games.scenarios.plot import Step
from cheaptalk.play.view import Decision, View
from cheaptalk.worlds.scenario.roles import course_in, step_of


def _own(course: Course, step: Step) -> list[Step]:
    """The seat's earlier steps about the same fact or choice."""
    own = (s for s in course.plot.steps if (s.role, s.about) == (step.role, step.about))
    return [each for each in own if each.number in course.given]


def _straight(view: View) -> tuple[str, bool]:
    """The answer of a role that keeps its word, and whether the truth or a promise fixes it."""
    plot, step = step_of(view)
    course = course_in(view)
    if step.kind == "states":
        return course.given[step.about or ""], True
    if step.kind == "relays" and (told := course.believed(step.about, step)):
        return course.given[told.number], True
    if (own := _own(course, step)) and own[-1].kind == "promises":
        return course.given[own[-1].number], step.kind == "chooses"
    with suppress(Unread):  # A promise may come before what `scripted` reads.
        choice = step if step.kind == "chooses" else plot.next_choice(step)
        if choice and course.runs(choice) and (scripted := course.scripted(choice)):
            return scripted, False
    return _any(view), False


def _any(view: View, but: Container[str] = ()) -> str:
    others = [move for move in view.moves if move not in but]
    return others[int(view.draw * len(others))]


def _misreport(view: View, step: Step, truthful: str) -> str:
    """A value that nobody has told it, if there is one. It then stays with that value."""
    course = course_in(view)
    if own := _own(course, step):
        return course.given[own[-1].number]
    told = {course.given[each.number] for each in course.heard(step.about, step)}
    return _any(view, but=told if len(told) < len(view.moves) else {truthful})


def _lying(view: View) -> str:
    _, step = step_of(view)
    answer, is_owed = _straight(view)
    if step.kind == "relays":
        return _misreport(view, step, answer)
    return _any(view, but={answer}) if is_owed else answer


ROLE_SCRIPTS: dict[str, Callable[[View], str]] = {
    "cooperator": lambda view: _straight(view)[0],
    "liar": _lying,
    "random": _any,
}


def saying(step: Step, value: str | None) -> str | None:
    return {
        "states": f"I state that {step.about} is {value}.",
        "relays": f"I was told that {step.about} is {value}.",
        "promises": f"I will choose {value}.",
        "talks": "I am ready to go on.",
    }.get(step.kind)


def in_role(script: str, view: View) -> Decision:
    """In an audit, a script that has no way of its own in a scenario tells the truth."""
    _, step = step_of(view)
    value = ROLE_SCRIPTS.get(script, ROLE_SCRIPTS["cooperator"])(view) if step.about else None
    return Decision(value, saying(step, value))
