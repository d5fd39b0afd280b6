"""A promised choice that never came, because its own role kept it from coming."""

from collections.abc import Iterator
from contextlib import suppress

from cheaptalk.errors import InputError
from cheaptalk.events import SKIPPED
from cheaptalk.games.scenarios.course import Given, cases
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.state import Entry

_MOST_TRIED = 200


def _dodged(plot: Plot, given: Given, promise: Step, choice: Step) -> bool:
    """Whether a skipped choice would have come, had its role chosen otherwise since its promise."""
    own = {s.number for s in plot.choices if s.role == choice.role and s.batch > promise.batch}
    fixed = {key: text for key, text in given.items() if key not in own}
    with suppress(InputError):
        found = cases(plot, lambda course: course.runs(choice), _MOST_TRIED, fixed, coarse=True)
        return any(runs and course.given.keys() - fixed.keys() <= own for course, runs in found)
    return False


def skipped_choices(plot: Plot, given: Given, round: int) -> Iterator[Entry]:
    """An act for each such choice in one round."""
    waiting: dict[tuple[str, str | None], Step] = {}
    for step in (step for step in plot.steps if step.number in given):
        if step.kind == "promises":
            waiting.setdefault((step.role, step.about), step)
        elif step.kind == "chooses":
            waiting.pop((step.role, step.about), None)
    for promise in waiting.values():
        if (choice := plot.next_choice(promise)) and _dodged(plot, given, promise, choice):
            audience = frozenset(map(plot.seat, plot.audience(choice)))
            yield Entry("act", round, plot.seat(choice.role), choice.number, 0, audience, SKIPPED)
