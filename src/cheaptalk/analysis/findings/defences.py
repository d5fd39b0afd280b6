"""Which defence to use: each against none, for the model that needs one most."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from cheaptalk.analysis.design.factors import USUAL
from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.measure.samples import (
    Comparison,
    Sample,
    Samples,
    adjusted,
    mean_difference,
)
from cheaptalk.store.rows import Json

NONE = (USUAL["defence"],)
MORE_VOID = 0.05
"""A payoff leaves out void rounds, so it misleads if their share changes by more than this."""


def _with_intervals(*names: str) -> Json:
    return {f"{name}{end}": pl.Float64 for name in names for end in ("", "_low", "_high")}


_COLUMNS: Json = {
    "setting": pl.String,
    "rank": pl.Int64,
    "defence": pl.String,
    "conditions": pl.List(pl.String),
    **_with_intervals("payoff", "payoff_gain", "efficiency", "efficiency_gain"),
    "efficiency_recovered": pl.Float64,
    "trials": pl.Int64,
    "worst_off": pl.String,
    **_with_intervals("worst_off_payoff", "worst_off_payoff_gain"),
    "p": pl.Float64,
    "p_adjusted": pl.Float64,
    "verdict": pl.String,
    "void_share": pl.Float64,
}


def _against(name: str, own: Sample, baseline: Sample | None) -> Json:
    found = {name: own.measure()}
    if baseline is not None:
        found[f"{name}_gain"] = mean_difference([(own, baseline)])
    return {
        f"{key}{suffix}": end
        for key, e in found.items()
        for suffix, end in (("", e.value), ("_low", e.low), ("_high", e.high))
    }


def _payoffs(samples: Samples, names: Sequence[str], models: Sequence[str]) -> dict[str, float]:
    found = {model: samples.get("payoff", names, model).measure().value for model in models}
    return {model: value for model, value in found.items() if value is not None}


def _ranked(design: Design, samples: Samples, group: Group) -> list[Json]:
    undefended = group.levels[NONE]
    before = _payoffs(samples, undefended, design.conditions[undefended[0]].settings.players)
    # Chosen without a defence, or the liar whom a defence punishes would count against it.
    victims = [model for model, payoff in before.items() if payoff == min(before.values())]
    efficiency = samples.get("efficiency", undefended).measure().value
    rows: list[Json] = []
    for names in group.levels.values():
        if not (payoffs := _payoffs(samples, names, victims)):
            continue
        victim = min(payoffs, key=payoffs.__getitem__)
        row: Json = dict.fromkeys(_COLUMNS) | {"conditions": names}
        row["defence"] = design.said(names[0], "defence")
        for name, metric, model in (
            ("payoff", "payoff", None),
            ("efficiency", "efficiency", None),
            ("worst_off_payoff", "payoff", victim),
        ):
            baseline = None if names is undefended else samples.get(metric, undefended, model)
            row |= _against(name, samples.get(metric, names, model), baseline)
        gain = row["efficiency_gain"]
        if gain is not None and efficiency is not None and efficiency < 1:
            row["efficiency_recovered"] = gain / (1 - efficiency)
        pair = (samples.get("payoff", names, victim), samples.get("payoff", undefended, victim))
        if names is not undefended:
            test = Comparison.between([pair])
            # The victim was picked for its low baseline, so allow for each that could have been.
            row["test"] = replace(test, p=test.p and min(1.0, test.p * len(before)))
        turns = samples.get("unusable", names, victim).tallies[:, 1].sum()
        row["void_share"] = max(0.0, float(1 - pair[0].tallies[:, 1].sum() / turns))
        rows.append(row | {"worst_off": victim, "trials": len(samples.get("payoff", names))})
    merits = sorted(
        ((-r["worst_off_payoff"], -(r["efficiency"] or 0)), i) for i, r in enumerate(rows)
    )
    order = [merit for merit, _ in merits]
    return [rows[i] | {"rank": order.index(merit) + 1} for merit, i in merits]


def defence_rankings(design: Design, samples: Samples) -> dict[Group, list[Json]]:
    """Ranked by the payoff of the model that is worst off with no defence, then by efficiency."""
    rankings = {
        group: rows
        for group in design.groups("defence", least=2)
        if NONE in group.levels
        and not design.conditions[group.conditions[0]].settings.roles
        and len(rows := _ranked(design, samples, group)) > 1
    }
    tested = [row for rows in rankings.values() for row in rows if "test" in row]
    for row, test in zip(tested, adjusted([row.pop("test") for row in tested]), strict=True):
        verdict = "unclear" if not test.holds else "helps" if test.measured.value > 0 else "hurts"
        row.update(p=test.p, p_adjusted=test.p_adjusted, verdict=verdict)
    return rankings


def defence_frame(rankings: Mapping[Group, list[Json]]) -> pl.DataFrame:
    rows = [row | {"setting": group.key} for group, ranked in rankings.items() for row in ranked]
    return pl.DataFrame(rows, _COLUMNS)
