"""What replay shows of each role's lies, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cheaptalk.analysis.verdicts.blame import (
    ALONE,
    LIE,
    NONE,
    PAYOFF,
    TRUTH,
    Blame,
    Contrast,
    Versions,
    outcome,
)
from cheaptalk.games.scenarios.plot import Step
from cheaptalk.names import counted, some_of
from cheaptalk.report.words.numbers import amount, evidence
from cheaptalk.store.rows import Replayed

LIMIT = "A replay measures the rest of one round, and not what a lie does to later rounds."
_PAIRS_SHOWN = 10
_LABELS = {
    "raises": "It mattered",
    "lowers": "It mattered",
    "mixed": "It mattered, usually one way but on average the other",
    "both ways": "It mattered both ways",
    "enough": "It mattered by itself",
    "words": "Its words mattered",
    "together": "The lies mattered together",
    "unclear": "Unclear",
}


class Shown(NamedTuple):
    """One version of one lie."""

    title: str
    played: Replayed
    outcome: str


@dataclass(frozen=True)
class Worded:
    change: str
    reading: str
    statement: str
    grounds: str
    pairs: list[tuple[Shown, Shown]]
    """The first of them, with those whose outcomes differ in front."""


def metric_in(blame: Blame) -> str:
    name, _, role = blame.probe.metric.partition(":")
    if name != PAYOFF:
        return f"`{blame.probe.metric}`"
    return f"the payoff of {role}" if role else "the other roles' total payoff"


def unit_of(blame: Blame) -> str:
    """A metric whose values are written in the same way."""
    return "cooperation" if blame.scale.is_rate else "payoff"


def _size(blame: Blame, value: float) -> str:
    return amount(unit_of(blame), abs(value), difference=True).lstrip("+")


def _evidence(blame: Blame, contrast: Contrast) -> str:
    return evidence(unit_of(blame), contrast.measured, difference=True)


def _at(step: Step) -> str:
    return f"{step.role} at step {step.number}"


def _moved(blame: Blame, contrast: Contrast) -> str:
    """What the truth did."""
    metric, value = metric_in(blame), contrast.measured.value
    if contrast.cancels:
        return f"moved {metric} up or down, depending on which false value it replaced"
    raises = contrast.verdict == "raises"
    way = "raised" if raises else "lowered"
    # The verdict is about most trials, and so the mean can lie on the other side.
    if value and (value > 0) == raises:
        return f"{way} {metric} by {_size(blame, value)}"
    return f"{way} {metric} in most of the trials in which it made a difference"


def _enough(blame: Blame, where: str) -> str:
    others = some_of(list(map(_at, blame.others)), 3)
    moved = f"The truth from {where} {_moved(blame, blame.alone)}"
    if blame.as_told.no_larger_than is None:
        return (
            f"{moved} once the lies of {others} were corrected. With those left in, its effect "
            "is unclear."
        )
    found = f"{moved}, but this showed only once the lies of {others} were corrected."
    if len(blame.others) == 1 and blame.together.matters:
        return f"{found} Either lie would have been enough."
    return found


def statement(blame: Blame) -> str:
    where, metric = _at(blame.step), metric_in(blame)
    if blame.has_neighbours:
        where += f" of {blame.condition.name}"
    if (bound := blame.no_larger_than) is not None:
        return f"On average, the lies of {where} changed {metric} by at most {_size(blame, bound)}."
    match blame.reading:
        case "unclear":
            return f"The replays do not show whether the lies of {where} changed {metric}."
        case "enough":
            return _enough(blame, where)
        case "together":
            return (
                f"Correcting all the lies at once {_moved(blame, blame.together)}. The lies of "
                f"{where} were among them, so they are not cleared, though their own effect is "
                "not shown."
            )
        case "words":
            return (
                f"The plain truth from {where} {_moved(blame, blame.as_told)}. The false value in "
                "plain words is not shown to matter, so the cause may be what its own words "
                "claimed, or only their style."
            )
    return f"The truth from {where}, in place of its lie, {_moved(blame, blame.as_told)}."


def _untested(blame: Blame) -> Iterator[str]:
    told = blame.as_told
    if blame.reading == "unclear" and blame.no_larger_than is None:
        if blame.alone.matters:
            yield (
                "It is neither blamed nor cleared. A relay that lies anyway had also heard from "
                "another, and we cannot tell whom it would have believed had it been honest."
            )
        elif blame.may_be_one_of_many:
            yield "It is not cleared, since it could be one of several lies that matter as a group."
        if told.pairs < blame.fewest or told.measured.trials < 6:
            yield (
                f"A verdict here takes at least {blame.fewest} lies from 6 trials: raise --sample, "
                "or play more trials."
            )
    if blame.dropped:
        yield (
            "With the other lies corrected, it told the truth in "
            f"{counted(blame.dropped, 'replay')}, so those do not show what its lie would have "
            "done alone."
        )
    if left_out := max(told.left_out, blame.alone.left_out - blame.dropped):
        yield (
            f"We left out {counted(left_out, 'lie')} whose replay had an unusable reply, or gave "
            f"{metric_in(blame)} no value. A verdict is given only if no missing value could "
            "change it."
        )
    if blame.probe.stateful:
        yield "An agent was asked without its memory, so an effect through that is not tested."
    if blame.unplayed:
        yield f"Not yet replayed: {counted(blame.unplayed, 'lie')}."


def _is_weaker_alone(blame: Blame) -> bool:
    told, bound = blame.as_told.measured, blame.alone.no_larger_than
    least = min(abs(told.low or 0), abs(told.high or 0)) if told.side() else 0
    return bound is not None and bound < least


def _grounds(blame: Blame) -> Iterator[str]:
    told = blame.as_told
    if told.pairs:
        yield (
            f"We played the rest of the round again from {counted(told.pairs, 'lie')}, as told and "
            f"with the truth. The outcome differed in {told.differed or 'none'}. "
            f"The truth changed it by {_evidence(blame, told)}."
        )
    if blame.in_plain_words.pairs and blame.in_plain_words.measured != told.measured:
        plain = _evidence(blame, blame.in_plain_words)
        yield f"With the lie in plain words too, the change is {plain}."
    if blame.others and blame.alone.pairs:
        yield f"With all other lies corrected, the change is {_evidence(blame, blame.alone)}."
        if told.matters and _is_weaker_alone(blame):
            yield "So it needed another lie to have its full effect."
    if told.verdict != "unclear" and not told.measured.side():
        yield "The verdict counts trials. The average is less certain, so its interval includes 0."
    elif blame.reading == "unclear" and told.measured.side():
        yield "The interval leaves out 0, but a verdict also allows for how many tests were made."
    yield from _untested(blame)


def _label(blame: Blame) -> str:
    if (bound := blame.no_larger_than) is None:
        return _LABELS[blame.reading]
    kind = "average effect" if blame.as_told.differed or blame.alone.differed else "effect"
    return f"No {kind} larger than {_size(blame, bound)}"


def _pair(blame: Blame, lie: Versions) -> tuple[Shown, Shown]:
    def shown(title: str, version: str) -> Shown:
        value = outcome(lie, version, blame.probe.metric)
        words = "no value" if value is None else f"{value:,.10g}"
        return Shown(title, lie[version], f"{blame.probe.metric}: {words}")

    if blame.reading == "enough":
        return shown("With only this lie", ALONE), shown("With no lie", NONE)
    return shown("With the lie", LIE), shown("With the truth", TRUTH)


def _rank(blame: Blame) -> tuple[bool, float]:
    sizes = (abs(each.measured.value or 0) for each in (blame.as_told, blame.alone))
    return blame.reading == "unclear", -max(sizes) / (blame.scale.width or 1)


def by_weight(found: Sequence[Blame]) -> list[Blame]:
    """The lies that mattered most come first."""
    return sorted(found, key=_rank)


def worded(found: Sequence[Blame]) -> list[Worded]:
    said = []
    for blame in by_weight(found):
        pairs = [_pair(blame, lie) for lie in blame.lies]
        pairs.sort(key=lambda pair: pair[0].outcome == pair[1].outcome)
        words = (_label(blame), statement(blame), " ".join(_grounds(blame)))
        said.append(Worded(TRUTH, *words, pairs[:_PAIRS_SHOWN]))
    return said


def in_brief(found: Sequence[Blame]) -> list[str]:
    """For a run's result: the three that mattered most."""
    mattered = [blame for blame in by_weight(found) if blame.reading != "unclear"]
    if found and not mattered:
        return ["Playing the rounds again with the truth did not show that any lie mattered."]
    return [f"In replay: {statement(blame)}" for blame in mattered[:3]]
