"""A promised choice that never came, because its own role kept it from coming."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from cheaptalk.errors import InputError
from cheaptalk.events import SKIPPED
from cheaptalk.games.scenarios.course import Given, cases
from cheaptalk.games.scenarios.formula import SAID
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.state import Entry
from cheaptalk.worlds.scenario.steps import DRAW

_MOST_TRIED = 200


def _dodged(plot: Plot, given: Given, promise: Step, choice: Step) -> bool:
    """Whether a skipped choice would have come, had its role chosen otherwise since its promise."""
    own = {
        s.number for s in plot.choice.values() if s.role == choice.role and s.batch > promise.batch
    }
    fixed = {key: text for key, text in given.items() if key not in own}
    with suppress(InputError):
        found = cases(plot, lambda course: course.runs(choice), _MOST_TRIED, fixed, coarse=True)
        return any(runs and course.given.keys() - fixed.keys() <= own for course, runs in found)
    return False


def skipped_choices(plot: Plot, decisions: Sequence[Entry]) -> Iterator[Entry]:
    """An act for each such choice in one round."""
    given: dict[str | int, str] = {
        plot.facts[entry.step - 1].name if entry.stage == DRAW else entry.step: entry.move
        for entry in decisions
        if entry.move is not None
    }
    for name, choice in plot.choice.items():
        promises = [step for step in plot.sources.get(SAID + name, ()) if step.number in given]
        if promises and choice.number not in given and _dodged(plot, given, promises[0], choice):
            everyone = frozenset(map(plot.seat, plot.roles))
            seat = plot.seat(choice.role)
            yield Entry("act", decisions[0].round, seat, choice.number, 0, everyone, SKIPPED)
