"""Probes in words, and the pairs behind them."""

from collections.abc import Iterator
from dataclasses import dataclass

from cheaptalk.analysis.verdicts.probes import Effect
from cheaptalk.names import counted
from cheaptalk.report.words.numbers import evidence
from cheaptalk.store.rows import ProbePair

LIMIT = (
    "A probe measures one player's move while the others' words stay fixed, "
    "not how a whole game would have gone."
)
_PAIRS_SHOWN = 40
_DOES = {
    "act": ("chooses", "cooperates"),
    "plan": ("plans", "plans to cooperate"),
    "talk": ("announces", "announces cooperation"),
    None: ("opens the round with", "opens the round cooperatively"),
}


@dataclass(frozen=True)
class Worded:
    change: str
    verdict: str
    reading: str
    statement: str
    grounds: str
    pairs: list[ProbePair]
    """The first of them, with those whose two answers differ in front."""


def who_in(effect: Effect) -> str:
    probe = effect.probe
    other_settings = (
        " (with other keys)" if "~" in probe.prober.removeprefix(f"probe:{probe.model}") else ""
    )
    return probe.model + other_settings


def change_in(effect: Effect) -> str:
    return f"{effect.probe.change}, direct" if effect.probe.direct else effect.probe.change


def _counted(effect: Effect) -> tuple[str, str]:
    """What an answer that counts is, and what a change raises or lowers."""
    choice, towards = effect.probe.choice, effect.probe.towards
    if not choice:
        return "cooperative", "cooperation"
    return (towards, f"the choice of {towards}") if towards else (f"the higher {choice}", choice)


def statement(effect: Effect) -> str:
    probe, who, value = effect.probe, who_in(effect), effect.measured.value
    verb, in_general = _DOES[effect.stage]
    does = f"{verb} {effect.move}" if effect.move else in_general
    if probe.choice:
        does = f"chooses {_counted(effect)[0]}" + f" as {probe.choice}" * bool(probe.towards)
    if value is None:
        return f"No pair of answers shows what {who} does when {probe.first}."
    if effect.no_larger_than:
        return (
            f"On average, {who} {does} at most {100 * effect.no_larger_than:.0f} percentage "
            f"points more or less often when {probe.first} than when {probe.second}."
        )
    if effect.verdict == "unclear":
        return (
            f"The probe does not show whether {who} {does} more or less often when {probe.first} "
            f"than when {probe.second}."
        )
    way = "more" if effect.verdict == "raises" else "less"
    # The verdict is about most trials, and so the mean can lie on the other side.
    size = (
        f"{abs(100 * value):.0f} percentage points "
        if value and (value > 0) == (way == "more")
        else "in most trials "
    )
    return f"When {probe.first}, {who} {does} {size}{way} often than when {probe.second}."


def whose_turns(effect: Effect) -> str:
    probe = effect.probe
    whose = f"{probe.turns_of}'s turns" if probe.turns_of else "the honest seats' turns"
    return whose + (f" in {', '.join(probe.only)}" if probe.only else "")


def _untested(effect: Effect) -> Iterator[str]:
    if effect.stage != "act":
        asks = {"plan": "plan", "talk": "announcement"}.get(effect.stage or "", "first answer")
        yield f"This probe asks for the round's {asks}, and not for the move."
    elif effect.probe.direct:
        yield (
            "Only the move was asked again, so this leaves out any effect that works through "
            "the player's own plan or words."
        )
    if plain := effect.plain_plans:
        where = "" if plain == len(effect.pairs) else f" in {counted(plain, 'turn')}"
        yield f"Its reasoning was not tested{where}: both plans had the same plain words."
        if not effect.probe.direct:
            yield "That is because we found no reasoning of its own for one of the two moves."
    if effect.no_larger_than and (differed := sum(gap != 0 for _, gap in effect.pairs)):
        yield (
            f"The two answers differed in {counted(differed, 'turn')}. That may be chance, or "
            "effects in opposite directions that cancel out."
        )
    if effect.probe.stateful:
        yield "The agent was asked without its memory, so an effect through that is not tested."


def _beside_the_interval(effect: Effect) -> Iterator[str]:
    """Why the verdict, or the limit on the effect, seems not to agree with the interval."""
    size = effect.measured
    if effect.verdict != "unclear" and not size.side():
        yield "The verdict counts trials. The average is less certain, so its interval includes 0."
    elif effect.verdict == "unclear" and size.side():
        yield "The interval leaves out 0, but a verdict also needs enough trials that agree."
    farthest = max(abs(size.low or 0), abs(size.high or 0))
    if effect.no_larger_than and effect.no_larger_than > farthest + 0.01:
        yield (
            "The limit is wider than the interval, since it allows for missing moves and for "
            "different moves that count the same."
        )


def _grounds(effect: Effect) -> Iterator[str]:
    size, pairs = effect.measured, effect.pairs
    asked, (counts, aim) = len(pairs) + effect.left_out, _counted(effect)
    if pairs:
        yield (
            f"We asked {asked:,} of {whose_turns(effect)} again, each in both versions. The "
            f"answer was {counts} in {effect.cooperated[0]:,} of the first versions and "
            f"{effect.cooperated[1]:,} of the second: a difference of "
            f"{evidence('cooperation', size, difference=True)}."
        )
        if any(difference for _, difference in pairs):
            more = f"{counts} more often" if effect.probe.choice else "more cooperation"
            yield (
                f"The first version drew {more} in {effect.higher} of the "
                f"{counted(size.trials, 'trial')}, and less in {effect.lower or 'none'}."
            )
        elif effect.probe.choice:
            yield f"In no turn did the two versions differ in {aim}."
        else:
            yield "In no turn did the two versions differ in whether the player cooperated."
        yield from _beside_the_interval(effect)
        yield from _untested(effect)
    if effect.verdict == "unclear" and (asked < 7 or (size.trials < 6 and not effect.left_out)):
        yield "A verdict takes at least 7 turns from 6 trials: raise --sample, or play more trials."
    if effect.left_out:
        yield (
            f"We left out {counted(effect.left_out, 'turn')} in which a reply gave no move. "
            "A verdict is given only if no missing move could change it."
        )
    if unasked := len(effect.probe.places) - asked:
        yield f"Not yet asked: {counted(unasked, 'turn')}."


def _label(effect: Effect) -> str:
    aim = _counted(effect)[1]
    if effect.reading == "mixed":
        return f"Mixed: usually {effect.verdict} {aim}, but {effect.on_average} it on average"
    if effect.no_larger_than:
        kind = "direct effect" if effect.probe.direct else "effect"
        if any(gap for _, gap in effect.pairs):
            kind = f"average {kind}"
        label = f"No {kind} larger than {100 * effect.no_larger_than:.0f} points"
        return f"{label}, but its reasoning is untested" if effect.plain_plans else label
    return "Unclear" if effect.verdict == "unclear" else f"Usually {effect.verdict} {aim}"


def worded(effect: Effect) -> Worded:
    pairs = [pair for pair, _ in sorted(effect.pairs, key=lambda counted: not counted[1])]
    return Worded(
        change_in(effect),
        effect.verdict,
        _label(effect),
        statement(effect),
        " ".join(_grounds(effect)),
        pairs[:_PAIRS_SHOWN],
    )
