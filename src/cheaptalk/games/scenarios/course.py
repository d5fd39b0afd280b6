"""What happened in one round of a scenario, and all that could have."""

import inspect
from collections import Counter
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


def as_option(found: Value, options: Options) -> str:
    if (option := options.spelled(found)) is None:
        raise InputError(f"it gives {value_words(found)}, which is not {options.words}")
    return option


def as_amount(found: object) -> float | None:
    if found is None or isinstance(found, bool):
        return found
    if not isinstance(found, int | float | Real | Decimal):
        raise InputError(f"it gives {repr(found)[:80]}, which is not a number")
    try:
        return round(float(found), 10) + 0
    except OverflowError as error:
        raise InputError("it gives too large a number") from error


@dataclass(frozen=True)
class Course:
    plot: Plot
    given: Given
    _runs: dict[int, bool] = field(default_factory=dict)
    _laps: dict[int, int] = field(default_factory=dict)
    """For each loop, the last lap that is known to come."""
    _carried: dict[int, list[Step]] = field(default_factory=dict)

    def given_also(self, key: str | int, text: str) -> "Course":
        """What has been worked out so far still holds."""
        known = (dict(self._runs), dict(self._laps), dict(self._carried))
        return Course(self.plot, {**self.given, key: text}, *known)

    def runs(self, step: Step) -> bool:
        if not (step.when or step.loop or step.kind == "relays"):
            return True
        if step.number not in self._runs:
            self._runs[step.number] = (
                self._lap_comes(step)
                and (not step.when or bool(self.value(formula(step.when), step)))
                and (step.kind != "relays" or self._can_relay(step))
            )
        return self._runs[step.number]

    def _lap_comes(self, step: Step) -> bool:
        if not step.loop:
            return True
        loop = self.plot.loops[step.loop - 1]
        while loop.until and (lap := self._laps.get(step.loop, 1)) < min(step.lap, loop.most):
            if self.value(formula(loop.until), self.plot.lap_starts[step.loop, lap + 1]):
                return False
            self._laps[step.loop] = lap + 1
        return step.lap <= loop.most

    def _can_relay(self, step: Step) -> bool:
        if not self._was_told(step.role, step):
            return False
        return not step.is_account or len(self.audience(step)) > 1

    def _was_told(self, role: str, before: Step) -> bool:
        earlier = (s for s in self.plot.tellings[before.about] if s.batch < before.batch)
        reaching = (s for s in earlier if not s.is_account and role in self.plot.audience(s))
        return any(step.role != role and self.runs(step) for step in reaching)

    def audience(self, step: Step) -> frozenset[str]:
        """Accounts are compared only among those who have been told something."""
        everyone = self.plot.audience(step)
        if step.is_account:
            return frozenset(role for role in everyone if self._was_told(role, step))
        return everyone

    def _reaches(self, step: Step, role: str) -> bool:
        if role not in self.plot.audience(step) or not self.runs(step):
            return False
        return not step.is_account or self._was_told(role, step)

    def skipped(self, step: Step) -> bool:
        """Whether its `when` has been found to be false."""
        return bool(step.when) and not self._runs.get(step.number, True)

    def heard(self, fact: str | None, before: Step) -> list[Step]:
        """The words about a fact that the step's role has by then, but for its own relays."""
        found: dict[int, Step] = {}
        for step in self.plot.tellings[fact]:
            is_own_relay = step.kind == "relays" and step.role == before.role
            if step.batch >= before.batch:
                break
            if not is_own_relay and self._reaches(step, before.role):
                for each in (step, *self.carried(step)):
                    found[each.number] = each
        return [found[number] for number in sorted(found)]

    def carried(self, step: Step) -> list[Step]:
        """Under `signed`, a relay comes with the last statement of each source that it has."""
        if self.plot.defence != "signed" or step.kind != "relays":
            return []
        if step.number not in self._carried:
            stated = {s.role: s for s in self.heard(step.about, step) if s.kind == "states"}
            self._carried[step.number] = list(stated.values())
        return self._carried[step.number]

    def believed(self, fact: str | None, before: Step) -> Step | None:
        """The word that a script goes by: the last that it heard.

        Under a defence it is a source's own, or else what most say. The first seat breaks a tie.
        """
        heard = self.heard(fact, before)
        if not (heard and self.plot.defence):
            return heard[-1] if heard else None
        if stated := [step for step in heard if step.kind == "states"]:
            return stated[-1]
        latest = {step.role: step for step in heard}
        accounts = [latest[role] for role in self.plot.roles if role in latest]
        votes = Counter(self.answer(step.number) for step in accounts)
        return max(accounts, key=lambda step: votes[self.answer(step.number)])

    def last(self, name: str, before: Step | None = None, as_heard: bool = False) -> Step | None:
        """The step whose answer `name` stands for, at the round's end or `before` a step.

        `as_heard` leaves out what did not reach that step's role.
        """
        listener = before.role if before and as_heard else None
        if before and as_heard and (fact := name.removeprefix(SAID)) in self.plot.fact:
            return self.believed(fact, before)
        for step in reversed(self.plot.sources[name]):
            is_earlier = before is None or step.batch < before.batch
            if is_earlier and (self._reaches(step, listener) if listener else self.runs(step)):
                return step
        return None

    def answer(self, key: str | int) -> str:
        if key not in self.given:
            raise Unread(key)
        return self.given[key]

    def key_of(
        self, name: str, before: Step | None = None, as_heard: bool = False
    ) -> str | int | None:
        """That under which the name's value is given, if it has one."""
        if name in self.plot.fact:
            return name
        step = self.last(name, before, as_heard)
        return step.number if step else None

    def read(self, name: str, before: Step | None = None, as_heard: bool = False) -> Value:
        """None for a choice that was skipped, or for what was not said."""
        key = self.key_of(name, before, as_heard)
        return None if key is None else self.plot.options(name).value(self.answer(key))

    def value(self, of: Formula, before: Step | None = None, as_heard: bool = False) -> Value:
        return of.value(lambda name: self.read(name, before, as_heard))

    def scripted(self, step: Step) -> str | None:
        """What the scenario has a script choose at this step, if it says."""
        if step.scripted is None or step.options is None:
            return None
        return as_option(self.value(formula(step.scripted), step, as_heard=True), step.options)

    def amount(self, amount: Amount) -> float | None:
        found = self.value(formula(amount.formula)) if amount.formula else self._called(amount)
        return as_amount(found)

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
        return key if isinstance(key, str) else self.plot.steps[key - 1].name

    @property
    def words(self) -> str:
        named = ((self.name_of(key), text) for key, text in self.given.items())
        return " and ".join(f"{formula(name).words} is {text}" for name, text in named)


def ends_and_middle(options: Options) -> tuple[str, ...]:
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
    ahead, count = [Course(plot, dict(given or {}))], 1
    while ahead:
        course = ahead.pop()
        try:
            yield course, work(course)
        except Unread as unread:
            options = plot.options(course.name_of(unread.key))
            if (
                count := count - 1 + (len(ends_and_middle(options)) if coarse else options.size)
            ) > most:
                if coarse:
                    continue
                raise TooMany from None
            texts = ends_and_middle(options) if coarse else options.texts
            ahead += [course.given_also(unread.key, text) for text in reversed(texts)]
        except InputError as error:
            skipped = [s.about for s in plot.steps if s.about and course.skipped(s)]
            case = f" when {course.words}" * bool(course.given)
            hint = f". The step for {skipped[0]} is skipped then" if skipped else ""
            raise InputError(f"{error}{case}{hint}") from error
