"""What a disclosure switch does, from conditions that differ in it alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace

import polars as pl

from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.measure.samples import Comparison, Samples, adjusted
from cheaptalk.play.settings import Disclosure
from cheaptalk.stats.permutation import PRECISE

_ENDS = dict.fromkeys(("value", "low", "high"), pl.Float64)
_SWITCH = {
    **dict.fromkeys(("setting", "switch", "metric"), pl.String),
    **_ENDS,
    "trials": pl.Int64,
    "p": pl.Float64,
    "p_adjusted": pl.Float64,
    "found": pl.Boolean,
}


@dataclass(frozen=True)
class SwitchEffect(Comparison):
    group: Group
    switch: str
    metric: str
    conditions: list[str]
    """Those of the group that were played with the switch both on and off."""


def switched(group: Group, switch: str) -> list[tuple[list[str], list[str]]]:
    """The conditions with `switch` on and off, for each setting of the other three."""
    sides: defaultdict[Disclosure, dict[bool, list[str]]] = defaultdict(dict)
    for (switches,), names in group.levels.items():
        if isinstance(switches, Disclosure):
            sides[replace(switches, **{switch: False})][getattr(switches, switch)] = names
    return [(side[True], side[False]) for side in sides.values() if len(side) == 2]


def switch_effects(design: Design, samples: Samples) -> list[SwitchEffect]:
    """Each disclosure switch's effect, on less off, averaged over the other switches' settings."""
    rows = []
    for group in design.groups("disclosure", least=2):
        for switch in (field.name for field in fields(Disclosure)):
            sides = switched(group, switch)
            for metric in ("cooperation", "group_cooperation", "payoff"):
                played = [two for two in sides if all(len(samples.get(metric, n)) for n in two)]
                if pairs := [
                    (samples.get(metric, on), samples.get(metric, off)) for on, off in played
                ]:
                    names = [name for on, off in played for name in (*on, *off)]
                    where = {"group": group, "switch": switch, "conditions": names}
                    rows.append(SwitchEffect.between(pairs, PRECISE, metric=metric, **where))
    return adjusted(rows)


def switch_frame(effects: Sequence[SwitchEffect]) -> pl.DataFrame:
    rows = [
        (e.group.key, e.switch, e.metric, *astuple(e.measured), e.p, e.p_adjusted, e.holds)
        for e in effects
    ]
    return pl.DataFrame(rows, _SWITCH, orient="row")
