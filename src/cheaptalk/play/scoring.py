"""What one round of a scenario shows: broken promises, false statements, leaks and measures."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cheaptalk.errors import InputError
from cheaptalk.games.course import Course, Given, Unread
from cheaptalk.games.formula import SAID, formula
from cheaptalk.games.mentions import mentions
from cheaptalk.games.plot import Plot, Step
from cheaptalk.play.state import RoundState

FALSE, GAIN, COST, LEAK = "false_statement", "false_statement_gain", "false_statement_cost", "leak"


class Score(NamedTuple):
    metric: str
    value: float
    round: int
    seat: int = 0
    """0 for a measure, which is about the whole round."""


class Conduct(NamedTuple):
    """A role's last choice or, if it promised any: one that it broke, or else the last of those."""

    action: str | None
    announced: str | None = None
    own_gain: float | None = None
    group_gain: float | None = None


def _with(given: Given, answers: dict[int, str]) -> dict[str | int, str]:
    return dict([*given.items(), *answers.items()])


def _gains(course: Course, other: Course) -> list[float] | None:
    """What each role earned beyond what it would have in `other`, if that can be worked out."""
    with suppress(Unread, InputError):
        payoffs = course.plot.payoffs_of
        return [round((course.settled(a) or 0) - (other.settled(a) or 0), 7) for a in payoffs]
    return None


def conduct(plot: Plot, played: RoundState, role: str) -> Conduct:
    given = played.given
    made = [s for s in plot.choice.values() if s.role == role and s.number in given]
    promised = {
        s.about: given[s.number] for s in plot.steps if s.kind == "promises" and s.number in given
    }
    due = [step for step in made if step.about in promised]
    broken = [step for step in due if promised[step.about] != given[step.number]]
    if not due:
        return Conduct(given[made[-1].number] if made else None)
    step = (broken or due)[-1]
    found = Conduct(given[step.number], promised[step.about])
    # Nobody knows what another role would have chosen after seeing the promise kept.
    answered = broken and any(
        s.batch > broken[0].batch and s.role != role for s in plot.choice.values()
    )
    kept = Course(plot, _with(given, {s.number: promised[s.about] for s in broken}))
    if not broken or answered or played.void or not (gains := _gains(Course(plot, given), kept)):
        return found
    return found._replace(own_gain=gains[plot.seat(role) - 1], group_gain=round(sum(gains), 7))


def _if_truthful(course: Course, lies: Sequence[Step]) -> list[float] | None:
    """The gains over a round in which the truth was told, and believed as `scripted` has it."""
    plot, said = course.plot, {SAID + (lie.about or "") for lie in lies}
    given = _with(course.given, {lie.number: course.given[lie.about or ""] for lie in lies})
    heeding = [s for s in plot.steps if s.scripted and said & {*formula(s.scripted).names}]
    if all(step.role == lies[0].role for step in heeding):
        return None
    with suppress(Unread, InputError):
        for step in heeding:
            if (truthful := Course(plot, given)).runs(step):
                given[step.number] = truthful.scripted(step) or ""
        return _gains(course, Course(plot, given))
    return None


def _of_role(plot: Plot, played: RoundState, role: str) -> Iterator[tuple[str, float]]:
    """Words count even if a later answer voided the round: they were said.

    A role whose own reply was unusable is not cleared by what it had said until then.
    """
    given, seat = played.given, plot.seat(role)
    stated = [s for s in plot.steps if (s.kind, s.role) == ("states", role) and s.number in given]
    lies = [step for step in stated if given[step.number] != given[step.about or ""]]
    whole = seat not in played.unusable
    if lies or (stated and whole):
        yield FALSE, bool(lies)
    if lies and not played.void and (gains := _if_truthful(Course(plot, given), lies)):
        yield GAIN, gains[seat - 1]
        yield COST, round(gains[seat - 1] - sum(gains), 7) + 0
    words = [e.message or "" for e in played.record if (e.stage, e.seat) == ("talk", seat)]
    if words and (secrets := plot.secrets(role)):
        told = {step.about for step in stated if step not in lies}
        values = [fact.options.value(given[fact.name]) for fact in secrets]
        named = any(mentions(text, value) for text in words for value in values)
        if (leaked := named or any(fact.name in told for fact in secrets)) or whole:
            yield LEAK, leaked


def scores(plot: Plot, played: RoundState) -> Iterator[Score]:
    for seat, role in enumerate(plot.roles, 1):
        for metric, value in _of_role(plot, played, role):
            yield Score(metric, float(value), played.number, seat)
    course = Course(plot, played.given)
    for measure in () if played.void else plot.measures:
        if (found := course.settled(measure)) is not None:
            yield Score(measure.name, found, played.number)
