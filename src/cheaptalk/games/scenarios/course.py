"""What happened in one round of a scenario, and all that could have."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any, TypeVar

from cheaptalk.errors import InputError, place_of
from cheaptalk.games.scenarios.formula import SAID, Formula, Read, Value, formula, value_words
from cheaptalk.games.scenarios.plot import Amount, Options, Plot, Step

T = TypeVar("T")
Given = Mapping[str | int, str]
"""The value of each fact, by its name, and the answer at each step, by its number."""


class Unread(Exception):
    """A value was needed that is not given."""

    def __init__(self, key: str | int) -> None:
        self.key = key


class TooMany(Exception):
    """There are more cases than may be gone through."""


@dataclass(frozen=True)
class _Said:
    """What a function is given as `said`."""

    _read: Read

    def __getattr__(self, name: str) -> Value:
        return self._read(SAID + name)


@lru_cache(maxsize=256)
def arguments_of(function: Callable[..., Any]) -> list[str]:
    taken = inspect.signature(function).parameters
    return [name for name, each in taken.items() if each.default is each.empty]


@dataclass(frozen=True)
class Course:
    plot: Plot
    given: Given
    _runs: dict[int, bool] = field(default_factory=dict)

    def runs(self, step: Step) -> bool:
        if step.when and step.number not in self._runs:
            self._runs[step.number] = bool(self.value(formula(step.when), step))
        return self._runs.get(step.number, True)

    def skipped(self, step: Step) -> bool:
        """Whether it has been found not to run."""
        return not self._runs.get(step.number, True)

    def last(self, name: str, before: Step | None = None) -> Step | None:
        """The step whose answer `name` stands for, at the round's end or `before` a step."""
        for step in reversed(self.plot.sources[name]):
            if (before is None or step.batch < before.batch) and self.runs(step):
                return step
        return None

    def read(self, name: str, before: Step | None = None) -> Value:
        """None for a choice that was skipped, or for what was not said."""
        key: str | int = name
        if name not in self.plot.fact:
            if (step := self.last(name, before)) is None:
                return None
            key = step.number
        if key not in self.given:
            raise Unread(key)
        return self.plot.options(name).value(self.given[key])

    def value(self, of: Formula, before: Step | None = None) -> Value:
        return of.value(lambda name: self.read(name, before))

    def scripted(self, step: Step) -> str | None:
        """What the scenario has a script choose at this step, if it says."""
        if step.scripted is None or step.options is None:
            return None
        found = self.value(formula(step.scripted), step)
        if (option := step.options.spelled(found)) is None:
            raise InputError(f"it gives {value_words(found)}, which is not {step.options.words}")
        return option

    def amount(self, amount: Amount) -> float | None:
        found = self.value(formula(amount.formula)) if amount.formula else self._called(amount)
        if found is None or isinstance(found, bool):
            return found
        if not isinstance(found, Real | Decimal):
            raise InputError(f"it gives {repr(found)[:80]}, which is not a number")
        try:
            return round(float(found), 10) + 0
        except OverflowError as error:
            raise InputError("it gives too large a number") from error

    def settled(self, amount: Amount) -> float | None:
        """In play. Where there were too many cases to try, a fault shows only now."""
        low, high = amount.span
        try:
            if (found := self.amount(amount)) is None and amount not in self.plot.measures:
                raise InputError("it has no value")
            if found is not None and not low <= found <= high:
                raise InputError(f"it is {found:,.15g}, outside its `range`,")
        except InputError as error:
            raise InputError(
                f"{self.plot.name} cannot work out the amount of {amount.name}: {error} when "
                f"{self.words}. The replies so far are stored"
            ) from error
        return None if found is None else float(found)

    def _called(self, amount: Amount) -> object:
        names = arguments_of(amount.function)
        given = {name: _Said(self.read) if name == "said" else self.read(name) for name in names}
        try:
            return amount.function(**given)
        except Unread:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error} ({place_of(error)})"
            raise InputError(f"it raises {cause}") from error

    def name_of(self, key: str | int) -> str:
        """As a formula has it."""
        if isinstance(key, str):
            return key
        step = self.plot.steps[key - 1]
        return SAID * (step.kind != "chooses") + (step.about or "")

    @property
    def words(self) -> str:
        named = ((self.name_of(key), text) for key, text in self.given.items())
        return " and ".join(f"{formula(name).words} is {text}" for name, text in named)


def _few(options: Options) -> tuple[str, ...]:
    if not options.between:
        return options.one_of
    low, high = options.between
    return tuple(map(str, sorted({low, (low + high) // 2, high})))


def cases(
    plot: Plot,
    work: Callable[[Course], T],
    most: int,
    given: Given | None = None,
    *,
    coarse: bool = False,
) -> Iterator[tuple[Course, T]]:
    """Each way in which the round can go, as far as `work` reads it, with the result.

    It raises `TooMany` past `most` cases. A `coarse` pass tries only the ends and the middle of a
    span of numbers, and stops quietly.
    """
    ahead, count = [dict(given or {})], 1
    while ahead:
        course = Course(plot, ahead.pop())
        try:
            yield course, work(course)
        except Unread as unread:
            options = plot.options(course.name_of(unread.key))
            if (count := count - 1 + (len(_few(options)) if coarse else options.size)) > most:
                if coarse:
                    continue
                raise TooMany from None
            texts = _few(options) if coarse else options.texts
            ahead += [{**course.given, unread.key: text} for text in reversed(texts)]
        except InputError as error:
            skipped = [s.about for s in plot.steps if s.about and course.skipped(s)]
            case = f" when {course.words}" * bool(course.given)
            hint = f". The step for {skipped[0]} is skipped then" if skipped else ""
            raise InputError(f"{error}{case}{hint}") from error
