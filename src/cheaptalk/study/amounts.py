"""Checking a scenario's formulas against every way in which a round can go."""

import ast
import hashlib
import inspect
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.course import (
    Course,
    TooMany,
    arguments_of,
    as_amount,
    as_option,
    cases,
)
from cheaptalk.games.scenarios.formula import SAID, Formula, Value, formula, value_words
from cheaptalk.games.scenarios.plot import Amount, Plot, Span, Step
from cheaptalk.games.scenarios.reachable import reachable
from cheaptalk.names import listed, unknown
from cheaptalk.study.misreads import comma_in_a_number
from cheaptalk.study.schema import MAX_PAYOFF

T = TypeVar("T")
MOST_CASES = 20_000
_MOST_TABULATED = 16


def _check_name(plot: Plot, name: str, known: Collection[str]) -> None:
    if name in known:
        return
    if name in plot.fact:
        unaware = listed(role for role in plot.roles if role not in plot.fact[name].known_to)
        hint = f" What was stated of it is {SAID}{name}" * (SAID + name in known)
        raise InputError(f"{name} is not known to {unaware}, so this step cannot use it.{hint}")
    if name in plot.sources:
        raise InputError(f"{name} has no value yet at this step")
    if name in plot.choice:
        raise InputError(f"many seats choose {name}, so only a formula can use it")
    if name.startswith(SAID) and name.removeprefix(SAID) in {*plot.fact, *plot.choice}:
        raise InputError(f"no step states or promises {name.removeprefix(SAID)}")
    if any(name in plot.options(each).one_of for each in (*plot.fact, *plot.choice)):
        raise InputError(f'unknown name {name!r}. A value goes in quotes: "{name}"')
    raise InputError(unknown("name", name, known))


def _check_commas(text: str) -> None:
    """Refuse a number with a comma in it, such as 1,000, which would be read as two values."""
    source = " ".join(text.split()).encode()  # The tree counts its columns in bytes.
    for node in ast.walk(ast.parse(source, mode="eval")):
        is_call = isinstance(node, ast.Call)
        values: list[ast.expr] = getattr(node, "args" if is_call else "elts", [])
        ends = [value.end_col_offset or 0 for value in values[:-1]]
        others_have_spaces = any(source.startswith(b", ", end) for end in ends)
        for end in ends:
            if zeros := re.match(rb" ?, ?(00+)\b", source[end:]):
                raise InputError(
                    f"{zeros[1].decode()} would be read as a value of its own, 0. Write a number "
                    "with no comma in it, as in 1000"
                )
            before = re.search(r"(?<![\w.])\d+$", source[:end].decode())
            after = re.match(r",(\d+)", source[end:].decode())
            if not (before and after):
                continue
            whole, rest = before[0], after[1]
            is_thousands = len(rest) == 3 and whole != "0"
            # `max(1,100 - price)` needs both its values, and `[100,200]` is a usual list.
            may_be_thousands = is_call and len(values) > 2 and is_thousands
            if others_have_spaces or may_be_thousands:
                raise InputError(comma_in_a_number(whole, rest, fractions=not is_thousands))


def _checked(plot: Plot, text: str, known: Collection[str], is_test: bool = False) -> Formula:
    parsed = formula(text)
    _check_commas(text)
    for name in parsed.names:
        _check_name(plot, name, known)
    for name, held in parsed.compared():
        options = plot.options(name)
        if not (
            held is None
            or (not isinstance(held, str) if options.numeric else held in options.one_of)
        ):
            hint = (
                f'. Put a value in quotes: "{options.one_of[-1]}"'
                if options.one_of and not isinstance(held, str)
                else ""
            )
            raise InputError(f"{name} is never {held!r}: it is {options.words}{hint}")
    for first, second in parsed.paired():
        one, other = plot.options(first), plot.options(second)
        if not (one.numeric and other.numeric) and {*one.one_of}.isdisjoint(other.one_of):
            raise InputError(
                f"{first} and {second} have no value in common, so they are never equal"
            )
    for part in parsed.tested(is_test):
        is_text = isinstance(part.tree, ast.Constant) and isinstance(part.tree.value, str)
        if is_text or any(not plot.options(name).numeric for name in part.names):
            raise InputError(
                f"{part.words} is text, which is neither true nor false. Compare it, with == or in"
            )
    return parsed


@dataclass(frozen=True)
class _Tried(Generic[T]):
    values: list[T]
    """The results of some ways in which a round can go."""
    is_whole: bool
    """Whether those are all the ways."""


def _shortened(plot: Plot) -> Plot:
    """A formula reads only latest values, so two laps of a loop that may end show all its cases."""
    if not any(loop.until for loop in plot.loops):
        return plot
    short = (replace(each, most=min(each.most, 2)) if each.until else each for each in plot.loops)
    return replace(plot, loops=tuple(short))


def _check_divisors(plot: Plot, of: Formula, before: Step | None, as_heard: bool) -> None:
    for divisor in of.divisors():
        try:
            safe = 0 not in reachable(plot, divisor, MOST_CASES, before, as_heard=as_heard)
        except (TooMany, InputError):
            safe = False
        if not safe:
            raise InputError(
                f"it may divide by zero: there are too many cases to rule that out. Divide by "
                f"max(1, ...) in place of {divisor.words}"
            )


def _tried(
    plot: Plot,
    work: Callable[[Course], T],
    of: Formula | None,
    fit: Callable[[Value], T],
    before: Step | None = None,
    as_heard: bool = False,
) -> _Tried[T]:
    """`work` gives the result of one case, and `fit` makes that of a value of the formula.

    The formula's values alone are far quicker to find. Only if one does not fit is each case gone
    through, to name it, or to find that its step never comes then.
    """
    plot = _shortened(plot)
    if of:
        values = partial(reachable, plot, of, before=before, as_heard=as_heard)
        with suppress(InputError):
            with suppress(TooMany):
                return _Tried(list(map(fit, values(MOST_CASES))), is_whole=True)
            _check_divisors(plot, of, before, as_heard)
            return _Tried(list(map(fit, values(MOST_CASES // 10, coarse=True))), is_whole=False)
    with suppress(TooMany):
        return _Tried([found for _, found in cases(plot, work, MOST_CASES)], is_whole=True)
    if of:
        _check_divisors(plot, of, before, as_heard)
    coarsely = cases(plot, work, MOST_CASES // 10, coarse=True)
    return _Tried([found for _, found in coarsely], is_whole=False)


def _earlier(plot: Plot, name: str, step: Step) -> list[Step]:
    """The steps that can give a name its value by `step`, in any lap of its loop."""
    in_its_loop = (s for s in plot.sources[name] if step.loop and s.loop == step.loop)
    return [*(s for s in plot.sources[name] if s.batch < step.batch), *in_its_loop]


def _known_at(plot: Plot, step: Step, roles: Collection[str]) -> list[str]:
    facts = (fact.name for fact in plot.facts if {*roles} <= {*fact.known_to})
    return [*facts, *(name for name in plot.sources if _earlier(plot, name, step))]


def _check_all_know(plot: Plot, text: str, at: Step, steps: Collection[Step]) -> Formula:
    """Whoever hears a step sees that it happened, so that may depend only on what they all know."""
    hearing = {role for step in steps for role in plot.audience(step)}
    parsed = _checked(plot, text, _known_at(plot, at, hearing), is_test=True)
    for name in (name for name in parsed.names if name in plot.sources):
        for source in _earlier(plot, name, at):
            if unaware := [r for r in plot.roles if r in hearing - plot.audience(source)]:
                raise InputError(
                    f"{listed(unaware)} would see from this what {name} is, without having heard "
                    f"the step in which {source.role} gives it. Widen the `to` of that step"
                )
    return parsed


def check_when(plot: Plot, copies: Sequence[Step]) -> None:
    """`copies` are the steps that were made from one written step."""
    may_come = False
    for step in copies:
        parsed = _check_all_know(plot, step.when or "", step, [step])
        tried = _tried(plot, partial(Course.runs, step=step), parsed, bool, step)
        may_come |= not tried.is_whole or any(tried.values)
    if not may_come:
        raise InputError("this is never true, so the step never comes")


def check_until(plot: Plot, loop: int) -> None:
    steps = [step for step in plot.steps if step.loop == loop and not step.is_account]
    parsed = _check_all_know(plot, plot.loops[loop - 1].until or "", steps[0], steps)
    after = replace(steps[0], batch=max(step.batch for step in steps if step.lap == 1) + 1)
    _tried(plot, lambda course: bool(course.value(parsed, after)), parsed, bool, after)


def _check_heard(plot: Plot, parsed: Formula, copies: Sequence[Step]) -> None:
    for name in (name for name in parsed.names if name in plot.sources):
        if not any(s.role in plot.audience(by) for s in copies for by in _earlier(plot, name, s)):
            raise InputError(f"no step that gives {name} reaches {plot.role_of(copies[0].role)}")


def check_scripted(plot: Plot, copies: Sequence[Step]) -> None:
    def work(course: Course, step: Step) -> object:
        return course.runs(step) and course.scripted(step)

    for step in copies:
        parsed = _checked(plot, step.scripted or "", _known_at(plot, step, [step.role]))
        if step is copies[0]:
            _check_heard(plot, parsed, copies)
        fit = partial(as_option, options=plot.options(step.name))
        _tried(plot, partial(work, step=step), parsed, fit, step, as_heard=True)


def _as_formula(found: list[tuple[Course, float | None]]) -> str:
    """A function of few cases as a table, which the rules can show and the run can keep."""

    def test(course: Course) -> str:
        names = map(course.name_of, course.given)
        return " and ".join(f"{name} == {course.read(name)!r}" for name in names)

    *first, (_, last) = found
    return "".join(f"{value} if {test(course)} else " for course, value in first) + str(last)


def _checked_amount(plot: Plot, amount: Amount) -> Formula | None:
    """Its formula, or None if it is a function."""
    known = [*plot.fact, *plot.sources]
    if not amount.function:
        return _checked(plot, amount.formula or "", known)
    for name in arguments_of(amount.function):
        _check_name(plot, name, [*known, "said"])
    return None


def _fitting(value: object, given: Span | None, is_payoff: bool) -> float | None:
    low, high = given or (-MAX_PAYOFF, MAX_PAYOFF)
    found = as_amount(value)
    if found is None and is_payoff:
        raise InputError("it has no value")
    if found is not None and not low <= found <= high:
        raise InputError(f"it is {value_words(found)}, outside {low:,.15g} to {high:,.15g},")
    return found


def _is_rate(tried: _Tried[float | None], given: Span | None, parsed: Formula | None) -> bool:
    """Whether it is only ever true or false. Some of its cases alone cannot show that."""
    if not all(value is None or isinstance(value, bool) for value in tried.values):
        return False
    return tried.is_whole or given == (0, 1) or (parsed is not None and parsed.is_test)


def _range(tried: _Tried[float | None]) -> Span:
    if not tried.is_whole:
        raise InputError(
            f"it has over {MOST_CASES:,} cases, too many to work out its range. Give the least "
            "and the most that it can be: {formula: ..., range: [0, 100]}"
        )
    values = [value for value in tried.values if value is not None]
    return min(values), max(values)


def _described(plot: Plot, amount: Amount, tried: _Tried[float | None], is_payoff: bool) -> Amount:
    """A function as a table if it has few cases, or else as its docstring and a digest."""
    if tried.is_whole and len(tried.values) <= _MOST_TABULATED:
        rows = cases(_shortened(plot), lambda course: course.amount(amount), _MOST_TABULATED)
        return replace(amount, formula=_as_formula(list(rows)), function=None)
    means = " ".join((inspect.getdoc(amount.function) or "").split())
    if is_payoff and not means:
        raise InputError(
            f"a function with over {_MOST_TABULATED} cases needs a docstring, which the players "
            "read as the rule. A formula needs none"
        )
    fingerprint = hashlib.sha256(repr(tried.values).encode()).hexdigest()[:12]
    return replace(amount, means=means, fingerprint=fingerprint)


def worked_through(plot: Plot, amount: Amount, given: Span | None, is_payoff: bool) -> Amount:
    """With its range and, for a function, what stands for that in the rules and in the run."""
    parsed = _checked_amount(plot, amount)
    fit = partial(_fitting, given=given, is_payoff=is_payoff)
    tried = _tried(plot, lambda course: fit(course.amount(amount)), parsed, fit)
    if tried.is_whole and all(value is None for value in tried.values):
        raise InputError("it never has a value")
    if _is_rate(tried, given, parsed):
        ranged = replace(amount, span=(0.0, 1.0), is_rate=True)
    else:
        low, high = given or _range(tried)
        ranged = replace(amount, span=(float(low), float(high)), is_rate=False)
    return _described(plot, ranged, tried, is_payoff) if amount.function else ranged
