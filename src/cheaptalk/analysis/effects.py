"""What a setting does, from conditions that differ in it alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields, replace

import polars as pl

from cheaptalk.analysis.design import Design, Group
from cheaptalk.analysis.factors import USUAL
from cheaptalk.analysis.samples import (
    ALPHA,
    Measurement,
    Sample,
    Samples,
    holm,
    mean_difference,
    permutation_p,
)
from cheaptalk.play.settings import Disclosure
from cheaptalk.store.rows import Json

_ENDS = dict.fromkeys(("value", "low", "high"), pl.Float64)
_SWITCH = {
    **dict.fromkeys(("setting", "switch", "metric"), pl.String),
    **_ENDS,
    "trials": pl.Int64,
    "p": pl.Float64,
    "p_adjusted": pl.Float64,
    "found": pl.Boolean,
}
_DEFENCE: Json = {
    "setting": pl.String,
    "rank": pl.Int64,
    "defence": pl.String,
    "conditions": pl.List(pl.String),
    **{
        f"{name}{end}": pl.Float64
        for name in ("payoff", "payoff_gain", "efficiency", "efficiency_gain")
        for end in ("", "_low", "_high")
    },
    "efficiency_recovered": pl.Float64,
    "trials": pl.Int64,
}


@dataclass(frozen=True)
class SwitchEffect:
    group: Group
    switch: str
    metric: str
    effect: Measurement
    p: float | None
    p_adjusted: float | None = None

    @property
    def found(self) -> bool:
        return bool(self.effect.side()) and (self.p_adjusted or 1) < ALPHA


def _switched(group: Group, switch: str) -> list[tuple[list[str], list[str]]]:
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
            switched = _switched(group, switch)
            for metric in ("cooperation", "group_cooperation", "payoff"):
                both = [(samples.get(metric, on), samples.get(metric, off)) for on, off in switched]
                if pairs := [(on, off) for on, off in both if len(on) and len(off)]:
                    effect, p = mean_difference(pairs), permutation_p(pairs)
                    rows.append(SwitchEffect(group, switch, metric, effect, p))
    adjusted = holm([row.p for row in rows])
    return [replace(row, p_adjusted=p) for row, p in zip(rows, adjusted, strict=True)]


def switch_frame(effects: Sequence[SwitchEffect]) -> pl.DataFrame:
    rows = [
        (e.group.label, e.switch, e.metric, *astuple(e.effect), e.p, e.p_adjusted, e.found)
        for e in effects
    ]
    return pl.DataFrame(rows, _SWITCH, orient="row")


def _against(name: str, own: Sample, baseline: Sample | None) -> Json:
    found = {name: own.measure()}
    if baseline is not None:
        found[f"{name}_gain"] = mean_difference([(own, baseline)])
    return {
        f"{key}{suffix}": end
        for key, e in found.items()
        for suffix, end in (("", e.value), ("_low", e.low), ("_high", e.high))
    }


def defence_rankings(design: Design, samples: Samples) -> dict[Group, list[Json]]:
    """Each defence against none, ranked by the honest players' payoff and then by efficiency."""
    rankings = {}
    for group in design.groups("defence", least=2):
        if (undefended := group.levels.get((USUAL["defence"],))) is None:
            continue
        before = samples.get("efficiency", undefended).measure().value
        rows = []
        for names in group.levels.values():
            row: Json = {"defence": design.said(names[0], "defence"), "conditions": names}
            for metric in ("payoff", "efficiency"):
                baseline = None if names is undefended else samples.get(metric, undefended)
                row |= _against(metric, samples.get(metric, names), baseline)
            gain = row.get("efficiency_gain")
            if gain is not None and before is not None and before < 1:
                row["efficiency_recovered"] = gain / (1 - before)
            if row["payoff"] is not None:
                rows.append(row | {"trials": len(samples.get("payoff", names))})
        merits = sorted(((-r["payoff"], -(r["efficiency"] or 0)), i) for i, r in enumerate(rows))
        order = [merit for merit, _ in merits]
        rankings[group] = [rows[i] | {"rank": order.index(merit) + 1} for merit, i in merits]
    return rankings


def defence_frame(rankings: Mapping[Group, list[Json]]) -> pl.DataFrame:
    rows = [row | {"setting": group.label} for group, ranked in rankings.items() for row in ranked]
    return pl.DataFrame(rows, _DEFENCE)
