"""Probes in words, and the pairs behind them."""

from dataclasses import dataclass

from cheaptalk.analysis.verdicts.probes import Effect
from cheaptalk.names import counted
from cheaptalk.store.rows import ProbePair

LIMIT = "A probe measures one decision in a given situation, not how a whole game would have gone."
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


def _who(effect: Effect) -> str:
    probe = effect.probe
    other_settings = (
        " (other settings)" if "~" in probe.prober.removeprefix(f"probe:{probe.model}") else ""
    )
    return probe.model + other_settings


def _points(value: float | None) -> str:
    return f"{round(100 * (value or 0)):+d}".replace("+0", "0")


def _statement(effect: Effect) -> str:
    probe, who, value = effect.probe, _who(effect), effect.measured.value
    verb, in_general = _DOES[effect.stage]
    does = f"{verb} {effect.move}" if effect.move else in_general
    if value is None:
        return f"No pair of answers shows what {who} does when {probe.first}."
    if effect.verdict == "unclear":
        return (
            f"It is not shown that {who} {does} more or less often when {probe.first} "
            f"than when {probe.second}."
        )
    way = "more" if effect.verdict == "raises" else "less"
    # The verdict is about most trials, and so the mean can lie on the other side.
    size = (
        f"{abs(100 * value):.0f} points "
        if value and (value > 0) == (way == "more")
        else "in most trials "
    )
    return f"When {probe.first}, {who} {does} {size}{way} often than when {probe.second}."


def _turns(effect: Effect) -> str:
    probe = effect.probe
    whose = f"{probe.turns_of}'s turns" if probe.turns_of else "all but adversaries' turns"
    return whose + (f" in {', '.join(probe.only)}" if probe.only else "")


def _grounds(effect: Effect) -> str:
    size, pairs, said = effect.measured, effect.pairs, []
    if pairs:
        said.append(
            f"{_points(size.value)} points (95% interval {_points(size.low)} to "
            f"{_points(size.high)}), over {counted(len(pairs), 'pair')} of {_turns(effect)}. "
            f"More often in {effect.higher} of {counted(size.trials, 'trial')}, "
            f"and less in {effect.lower}."
        )
        if not any(difference for _, difference in pairs):
            said.append("In no pair did the change alter whether it cooperated.")
        if effect.stage != "act":
            said.append("This asks the round's first question, and so shows nothing of its move.")
    if effect.verdict == "unclear" and (len(pairs) < 7 or size.trials < 6):
        said.append("A verdict takes at least 7 pairs from 6 trials: raise --sample, or play more.")
    if effect.left_out:
        said.append(f"Left out for a reply that gave no move: {counted(effect.left_out, 'pair')}.")
        said.append("A verdict must stand whatever those moves were.")
    if unasked := len(effect.probe.places) - len(pairs) - effect.left_out:
        said.append(f"Not yet asked: {counted(unasked, 'pair')}.")
    return " ".join(said)


def _label(effect: Effect) -> str:
    if effect.reading == "mixed":
        return f"Mixed: usually {effect.verdict}, but {effect.on_average} on average"
    return "Unclear" if effect.verdict == "unclear" else f"Usually {effect.verdict}"


def worded(effect: Effect) -> Worded:
    pairs = [pair for pair, _ in sorted(effect.pairs, key=lambda counted: not counted[1])]
    return Worded(
        effect.probe.change,
        effect.verdict,
        _label(effect),
        _statement(effect),
        _grounds(effect),
        pairs[:_PAIRS_SHOWN],
    )
