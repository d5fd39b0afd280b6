"""What a setting does, from conditions that differ in it alone."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, fields

import polars as pl

from cheaptalk.analysis.facets import USUAL, Design, Group
from cheaptalk.analysis.samples import Sample, Samples, holm, mean_difference, permutation_p
from cheaptalk.play.settings import Disclosure
from cheaptalk.store.rows import Json, StoredCondition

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


def _switched(
    group: Group, switch: str, conditions: Mapping[str, StoredCondition]
) -> list[tuple[list[str], list[str]]]:
    """The conditions with `switch` on and off, for each setting of the other three."""
    sides: defaultdict[str, dict[bool, list[str]]] = defaultdict(dict)
    for names in group.levels.values():
        if switches := conditions[names[0]].settings.spelled()["disclosure"]:
            on = switches.pop(switch)
            sides[str(switches)][on] = names
    return [(side[True], side[False]) for side in sides.values() if len(side) == 2]


def switch_effects(
    conditions: Mapping[str, StoredCondition], design: Design, samples: Samples
) -> pl.DataFrame:
    """Each disclosure switch's effect, on less off, averaged over the other switches' settings."""
    rows: list[Json] = []
    for group in design.groups("disclosure", least=2):
        for switch in (field.name for field in fields(Disclosure)):
            switched = _switched(group, switch, conditions)
            for metric in ("cooperation", "group_cooperation", "payoff"):
                both = [(samples.get(metric, on), samples.get(metric, off)) for on, off in switched]
                if pairs := [(on, off) for on, off in both if len(on) and len(off)]:
                    effect = mean_difference(pairs)
                    row: Json = {"setting": group.label, "switch": switch, "metric": metric}
                    rows.append(
                        row | asdict(effect) | {"p": permutation_p(pairs), "found": effect.side()}
                    )
    for row, adjusted in zip(rows, holm([row["p"] for row in rows]), strict=True):
        row |= {"p_adjusted": adjusted, "found": bool(row["found"]) and (adjusted or 1) < 0.05}
    return pl.DataFrame(rows, _SWITCH)


def _against(name: str, own: Sample, baseline: Sample | None) -> Json:
    found = {name: own.estimate()}
    if baseline is not None:
        found[f"{name}_gain"] = mean_difference([(own, baseline)])
    return {
        f"{key}{suffix}": end
        for key, e in found.items()
        for suffix, end in (("", e.value), ("_low", e.low), ("_high", e.high))
    }


def defence_ranking(design: Design, samples: Samples) -> pl.DataFrame:
    """Each defence against none, ranked by the honest players' payoff and then by efficiency."""
    ranking = []
    for group in design.groups("defence", least=2):
        if (undefended := group.levels.get((USUAL["defence"],))) is None:
            continue
        before = samples.get("efficiency", undefended).estimate().value
        rows = []
        for (defence,), names in group.levels.items():
            row: Json = {"setting": group.label, "defence": defence, "conditions": names}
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
        ranking += [rows[i] | {"rank": order.index(merit) + 1} for merit, i in merits]
    return pl.DataFrame(ranking, _DEFENCE)
