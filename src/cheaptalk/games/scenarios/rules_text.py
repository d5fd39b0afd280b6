"""The rules that a role reads. They are made from the scenario, so they cannot disagree with it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from cheaptalk.games.scenarios.course import Course, TooMany, cases
from cheaptalk.games.scenarios.formula import formula, value_words
from cheaptalk.games.scenarios.plot import Fact, Loop, Plot, Step
from cheaptalk.names import counted, listed

_MOST_ROWS = 8
_DEFENCES = {
    "signed": "Every report comes with a signed copy of the statement from which it began, and "
    "nobody can alter that copy.",
    "echo": "Before a choice, all who have been told about a fact report to one another what they "
    "were told, so that they can compare accounts.",
}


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
    knowers = _names(plot, role, fact.known_to)
    if len(fact.known_to) == len(plot.roles):
        known = "Everyone is shown it."
    elif knowers:
        verb = "are" if len(knowers) > 1 or knowers == ["you"] else "is"
        known = f"Only {listed(knowers)} {verb} shown it{', and it is secret' * fact.secret}."
    else:
        known = "Nobody is shown it before choosing."
    return f"- {_named(fact.name, fact.means)} is {options.words}, {drawn}. {known}"


def _names(plot: Plot, role: str, seats: Sequence[str]) -> list[str]:
    """All the seats of one role go by that role's name."""
    whole = {seat: g.name for g in plot.groups if {*g.seats} <= {*seats} for seat in g.seats}
    named = (
        f"every {whole[seat]}" if seat in whole else "you" if seat == role else f"the {seat}"
        for seat in seats
    )
    return list(dict.fromkeys(named))


def _step(plot: Plot, role: str, step: Step) -> str:
    about = _named(step.about, step.means)
    is_own = step.role == role and not step.of_many

    def doing(verb: str) -> str:
        if step.of_many:
            return f"every {plot.role_of(step.role)} {verb}s"
        return _doing(step.role, role, verb)

    def plain(text: str) -> str:
        """A step for many seats is worded once, for them all."""
        return text.replace(f"{step.role}'s ", "its own ") if step.of_many else text

    does = {
        "states": f"{doing('state')} what {about} is, with a message",
        "relays": f"{doing('report')} what {'you were' if is_own else 'it was'} told about "
        f"{about}, with a message",
        "promises": f"{doing('announce')} what {'you' if is_own else 'it'} will choose as {about}, "
        "with a message",
        "chooses": f"{doing('choose')} {about}, {step.options and step.options.words}",
        "talks": _named(f"{doing('send')} a message", step.means),
    }[step.kind]
    words = _sentence(f"if {plain(formula(step.when).words)}, {does}" if step.when else does)
    if step.to is None:
        return words
    if len(plot.audience(step)) == len(plot.roles) and not step.of_many:
        return f"{words} This reaches everyone."
    return f"{words} This reaches only {listed(_names(plot, role, step.to))}."


def _loop(loop: Loop, first: int, last: int) -> str:
    steps = f"Step {first} comes" if first == last else f"Steps {first} to {last} come"
    if loop.until:
        return f"{steps} again until {formula(loop.until).words}, {loop.most} times at most."
    return f"{steps} {counted(loop.most, 'time')} in all."


def _numbered(plot: Plot, role: str) -> Iterator[str]:
    """Each step as it was written, and so only once."""
    batches = [b for b in plot.batches if b[0].lap <= 1 and not b[0].is_account]
    for number, batch in enumerate(batches, 1):
        at_once = "At the same time, without seeing one another's answers: " * (len(batch) > 1)
        written = (step for step in batch if not step.copy_of)
        yield f"{number}. {at_once}{' '.join(_step(plot, role, step) for step in written)}"
    for index, loop in enumerate(plot.loops, 1):
        numbers = [number for number, batch in enumerate(batches, 1) if batch[0].loop == index]
        yield _loop(loop, numbers[0], numbers[-1])


def _who_hears(plot: Plot, role: str) -> str:
    network, has_talk = plot.network, any(step.stage == "talk" for step in plot.steps)
    unless = "unless a step says whom it reaches, " if any(s.to for s in plot.steps) else ""
    if network and not network.is_disclosed:
        return "You are shown the messages and choices that reach you."
    if not network or all(len(heard) == len(plot.roles) - 1 for heard in network.hears):
        hears = "hears every message, and " if has_talk else ""
        return _sentence(f"{unless}everyone {hears}sees each choice once it is made")
    links = (
        _sentence(f"{_doing(seat, role, 'hear')} {listed(_names(plot, role, heard) or ['nobody'])}")
        for seat, heard in zip(plot.roles, network.hears, strict=True)
    )
    opening = f"{unless}a message or a choice reaches only those who hear its sender"
    return " ".join([_sentence(opening), *links])


def _steps(plot: Plot, role: str) -> Iterator[str]:
    yield "The steps:"
    yield from _numbered(plot, role)
    kinds = {step.kind for step in plot.steps}
    notes = [_who_hears(plot, role)]
    if "states" in kinds:
        notes.append("A statement may name any of the values, and is not checked.")
    if "relays" in kinds:
        notes.append("The same goes for a report. Whoever has been told nothing makes no report.")
    if "promises" in kinds:
        notes.append("An announced choice does not bind.")
    if plot.defence:
        notes.append(_DEFENCES[plot.defence])
    yield " ".join(notes)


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
        if amounts and all(a.formula for a in amounts) and not (plot.loops or plot.groups):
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
        "\n".join(_payoffs(plot, role) if plot.is_paid else ()),
    ]
    return "\n\n".join(filter(None, map(str.strip, parts)))


def worked_out(plot: Plot, role: str, facts: Mapping[str, str]) -> str:
    """The payoffs under the facts that the role knows now, where that makes a shorter table."""
    rows = _table(plot, role, facts) if facts else []
    if not rows or rows == _table(plot, role, {}):
        return ""
    known = listed(f"{name} is {text}" for name, text in facts.items())
    return "\n".join([f"\n\nThis time {known}, so:", *rows])
