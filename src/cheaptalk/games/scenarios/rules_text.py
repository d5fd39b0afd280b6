"""The rules that a role reads. They are made from the scenario, so they cannot disagree with it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from cheaptalk.games.scenarios.course import Course, TooMany, cases
from cheaptalk.games.scenarios.formula import formula, value_words
from cheaptalk.games.scenarios.plot import Fact, Plot, Step
from cheaptalk.names import listed

_MOST_ROWS = 8


def _doing(who: str, role: str, verb: str) -> str:
    return f"you {verb}" if who == role else f"the {who} {verb}s"


def _sentence(text: str) -> str:
    text = text.strip()
    return text[:1].upper() + text[1:] + "." * (text[-1:] not in ".?!")


def _named(name: str | None, means: str) -> str:
    return f"{name} ({means.rstrip('.')})" if means else name or ""


def _fact(plot: Plot, role: str, fact: Fact) -> str:
    options = fact.options
    odds = (f"{t} {100 * c:.3g}%" for t, c in zip(options.one_of, options.chances, strict=False))
    drawn = f"with the chances {', '.join(odds)}" if options.chances else "all equally likely"
    knowers = ["you" if each == role else f"the {each}" for each in fact.known_to]
    if len(knowers) == len(plot.roles):
        known = "Everyone is shown it."
    elif knowers:
        verb = "are" if len(knowers) > 1 or role in fact.known_to else "is"
        known = f"Only {listed(knowers)} {verb} shown it{', and it is secret' * fact.secret}."
    else:
        known = "Nobody is shown it before choosing."
    return f"- {_named(fact.name, fact.means)} is {options.words}, {drawn}. {known}"


def _step(role: str, step: Step) -> str:
    about = _named(step.about, step.means)
    own = "you" if step.role == role else "it"
    does = {
        "states": f"{_doing(step.role, role, 'state')} what {about} is, with a message",
        "promises": f"{_doing(step.role, role, 'announce')} what {own} will choose as {about}, "
        "with a message",
        "chooses": f"{_doing(step.role, role, 'choose')} {about}, "
        f"{step.options and step.options.words}",
        "talks": _named(f"{_doing(step.role, role, 'send')} a message", step.means),
    }[step.kind]
    return _sentence(f"if {formula(step.when).words}, {does}" if step.when else does)


def _steps(plot: Plot, role: str) -> Iterator[str]:
    yield "The steps:"
    for number, batch in enumerate(plot.batches, 1):
        at_once = "At the same time, without seeing one another's answers: " * (len(batch) > 1)
        yield f"{number}. {at_once}{' '.join(_step(role, step) for step in batch)}"
    kinds = {step.kind for step in plot.steps}
    yield (
        f"Everyone {'hears every message, and ' * (kinds != {'chooses'})}sees each choice once "
        "it is made."
        + " A statement may name any of the values, and is not checked." * ("states" in kinds)
        + " An announced choice does not bind." * ("promises" in kinds)
    )


def _table(plot: Plot, role: str, facts: Mapping[str, str]) -> list[str]:
    """What each case pays, or nothing if there are too many cases."""
    amounts = plot.payoffs_of

    def paid(course: Course) -> str:
        return listed(
            f"{_doing(a.name, role, 'earn')} {value_words(course.amount(a))}" for a in amounts
        )

    def row(course: Course, pays: str) -> str:
        case = replace(course, given={k: v for k, v in course.given.items() if k not in facts})
        return "- " + _sentence(f"if {case.words}, {pays}" if case.given else pays)

    with suppress(TooMany):
        if amounts and all(amount.formula for amount in amounts):
            return [row(*case) for case in cases(plot, paid, _MOST_ROWS, dict(facts.items()))]
    return []


def _payoffs(plot: Plot, role: str) -> Iterator[str]:
    yield "The payoffs:"
    yield from _table(plot, role, {}) or (
        f"- {_doing(a.name, role, 'earn').capitalize()}: "
        + (f"{formula(a.formula).words}." if a.formula else a.means)
        for a in plot.payoffs_of
    )
    told = {amount.name: amount for amount in plot.payoffs_of}
    if not told:
        yield "- You are not told how any payoff is worked out."
    for who in plot.roles if told else ():
        payoff = "your payoff" if who == role else f"the {who}'s payoff"
        if who not in told:
            yield f"- You are not told how {payoff} is worked out."
        elif untold := [f"the {r}" for r in plot.roles if r not in told[who].known_to]:
            verb = "is" if len(untold) == 1 else "are"
            yield "- " + _sentence(f"{listed(untold)} {verb} not told how {payoff} is worked out")


def rules_of(plot: Plot, role: str) -> str:
    """From the plot as the role sees it."""
    others = listed(f"the {other}" for other in plot.roles if other != role)
    facts = [_fact(plot, role, fact) for fact in plot.facts]
    parts = [
        plot.story,
        f"You are the {role}, and you deal with {others}. {plot.briefs[plot.seat(role) - 1]}",
        "\n".join(["Drawn at random before the first step:", *facts] if facts else []),
        "\n".join(_steps(plot, role)),
        "\n".join(_payoffs(plot, role)),
    ]
    return "\n\n".join(filter(None, map(str.strip, parts)))


def worked_out(plot: Plot, role: str, facts: Mapping[str, str]) -> str:
    """The payoffs under the facts that the role knows now, where that makes a shorter table."""
    rows = _table(plot, role, facts) if facts else []
    if not rows or rows == _table(plot, role, {}):
        return ""
    known = listed(f"{name} is {text}" for name, text in facts.items())
    return "\n".join([f"\n\nThis time {known}, so:", *rows])
