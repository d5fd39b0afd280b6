"""Cutting a wave to the money that is left, so that a budget leaves all players equally far."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from cheaptalk.calls.funding import Need
from cheaptalk.runner.remaining import Remaining
from cheaptalk.study.conditions import Condition

Needs = Callable[[Condition, int], Mapping[str, Need]]
_SHARE = 0.5
"""Of the money left, since even the high forecast can be too low."""


def affordable(wave: list[Remaining], money: float, needs: Needs) -> list[Remaining]:
    """The first steps of the wave, and at least one.

    A step is one trial of one situation, for every player that is to meet it.
    """
    if money == math.inf:
        return wave
    steps: defaultdict[tuple[int, str], list[Condition]] = defaultdict(list)
    for rest in wave:
        for trial in rest.trials:
            steps[trial, rest.condition.situation or rest.condition.name].append(rest.condition)
    last: dict[str, int] = {}
    room = _SHARE * money
    for (trial, _), conditions in sorted(steps.items()):
        room -= _most(conditions, trial, needs)
        if last and room < 0:
            break
        last |= {condition.name: trial for condition in conditions}
    return [
        replace(rest, condition=replace(rest.condition, trials=last[rest.condition.name]))
        for rest in wave
        if rest.condition.name in last
    ]


def _most(conditions: Sequence[Condition], trial: int, needs: Needs) -> float:
    return sum(need.calls * need.high for c in conditions for need in needs(c, trial).values())
