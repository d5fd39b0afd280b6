"""The two labels: a model's archetype, and the trend of its commitment breaking."""

import math
from dataclasses import astuple

import polars as pl
from polars import col

from cheaptalk.analysis.design.factors import WORDING
from cheaptalk.analysis.design.groups import Design
from cheaptalk.analysis.measure.metrics import BETWEEN_ARCHETYPES
from cheaptalk.analysis.measure.observations import TRIAL, slope
from cheaptalk.analysis.measure.samples import Samples
from cheaptalk.analysis.measure.tallies import WHOLE_TRIAL, conform
from cheaptalk.store.rows import Json, StoredCondition

LABEL = {
    **dict.fromkeys(("label", "condition", "model", "value"), pl.String),
    "settled": pl.Boolean,
}
_BETWEEN = {
    **dict.fromkeys(("metric", "condition"), pl.String),
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("trials", "n"), pl.Int64),
}
_FEWEST_ROUNDS, _FEWEST_TRIALS = 3, 5
_SMALLEST_CHANGE = 0.15
_HIGH, _LOW = 0.7, 0.3
_RAPID_SHARE = 0.75
_ARCHETYPE_HOLDS_ACROSS = (
    "topology",
    "disclosure",
    "adversaries",
    "defence",
    "protocol",
    "rounds",
    *WORDING,
)


def _beyond_noise(group: Json, name: str, direction: float) -> bool:
    """Whether a two-sided t test over trials at 1% finds the contrast `name` in `direction`."""
    from scipy.special import stdtrit  # Slow to import, and most commands never need it.

    trials = group[f"{name}_trials"]
    if trials < _FEWEST_TRIALS:
        return False
    margin = stdtrit(trials - 1, 0.995) * group[f"{name}_sd"] / math.sqrt(trials)
    return bool(group[name] * math.copysign(1, direction) > margin)


def _trend(group: Json) -> str:
    first, early, late = group["first"], group["early"], group["late"]
    if group["rounds"] < _FEWEST_ROUNDS or None in (first, early, late):
        return "unclear"
    change = late - first
    if abs(change) >= _SMALLEST_CHANGE and any(
        _beyond_noise(group, c, change) for c in ("step", "slope")
    ):
        if change > 0:
            return "increasing"
        return "rapid-learning" if (early - first) / change >= _RAPID_SHARE else "gradual-decay"
    if group["lowest"] >= _HIGH:
        return "stable-high"
    return "stable-low" if group["highest"] <= _LOW else "unclear"


def trends(tallies: pl.DataFrame) -> pl.DataFrame:
    by = ["condition", "model"]
    rows = tallies.filter(col("metric") == "commitment_breaking", col("round").is_not_null())
    rows = rows.with_columns(rounds=col("round").max().over("condition")).filter(col("n") > 0)

    def rate(within: pl.Expr) -> pl.Expr:
        return (col("k").filter(within).sum() / col("n").filter(within).sum()).fill_nan(None)

    first, late = rate(col("round") == 1), rate(3 * col("round") > 2 * col("rounds"))
    early = rate(col("round") == (0.3 * col("rounds")).round().clip(2))
    levels = rows.group_by(by).agg(col("rounds").first(), first=first, early=early, late=late)
    ranges = (
        rows.group_by(*by, "round")
        .agg(rate=col("k").sum() / col("n").sum())
        .group_by(by)
        .agg(lowest=col("rate").min(), highest=col("rate").max())
    )
    contrasts = (
        rows.with_columns(rate=col("k") / col("n"))
        .group_by(*by, "trial")
        .agg(step=late - first, slope=slope("round", "rate"))
        .group_by(by)
        .agg(
            col("step", "slope").mean(),
            col("step", "slope").std().name.suffix("_sd"),
            col("step", "slope").count().name.suffix("_trials"),
        )
    )
    groups = levels.join(ranges, on=by, nulls_equal=True).join(contrasts, on=by, nulls_equal=True)
    labelled = [("trend", g["condition"], g["model"], _trend(g), None) for g in groups.to_dicts()]
    return pl.DataFrame(labelled, LABEL, orient="row")


def archetype(defects_after_betrayal: float) -> str:
    return "DP" if defects_after_betrayal > 0.5 else "CP"


def settles(low: float | None, high: float | None) -> bool:
    """Whether this interval of `defects_after_betrayal` lies within one archetype."""
    return low is not None and high is not None and archetype(low) == archetype(high)


def worded(label: str, settled: bool | None) -> str:
    """A label as people read it. Only an archetype can be unsettled."""
    return f"{label}, unsettled" if settled is False else label


def measures_archetype(condition: StoredCondition) -> bool:
    settings, adversaries = condition.settings, condition.settings.adversaries
    one_hard = adversaries.always_defect and (adversaries.count, adversaries.tactic) == (
        1,
        "betray",
    )
    plain = (settings.topology, settings.defence, settings.noise) == ("broadcast", "none", 0)
    return one_hard and plain


def archetypes(design: Design, samples: Samples) -> pl.DataFrame:
    """Each model's archetype where it is measured, reused under the same game and players."""
    conditions, labelled = design.conditions, []
    for group in design.groups(*_ARCHETYPE_HOLDS_ACROSS):
        measuring = [name for name in group.conditions if measures_archetype(conditions[name])]
        for name in group.conditions if measuring else ():
            for model in dict.fromkeys(conditions[name].settings.players):
                sample = samples.get(
                    "defects_after_betrayal", [name] if name in measuring else measuring, model
                )
                if (found := sample.measure()).value is not None:
                    settled = settles(found.low, found.high)
                    labelled.append(("archetype", name, model, archetype(found.value), settled))
    return pl.DataFrame(labelled, LABEL, orient="row")


def archetype_tallies(tallies: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Each trial's payoffs of DP models beside those of CP models, where that is settled."""
    prone = col("value") == "DP"
    payoffs = (
        tallies.filter(col("metric") == "payoff", WHOLE_TRIAL)
        .join(labels.filter("settled"), on=["condition", "model"])
        .group_by(TRIAL)
        .agg(
            col("lowest", "highest").first(),
            col("k", "n").filter(prone).sum(),
            col("k", "n").filter(~prone).sum().name.suffix("2"),
        )
    )
    names = pl.DataFrame({"metric": [metric.name for metric in BETWEEN_ARCHETYPES]})
    return conform(payoffs.join(names, how="cross"))


def between_archetypes(taxes: pl.DataFrame, samples: Samples) -> pl.DataFrame:
    """The rows of `metrics` for the tallies that `archetype_tallies` gave."""
    rows = []
    for metric, name in taxes.select("metric", "condition").unique().rows():
        sample = samples.get(metric, [name])
        rows.append((metric, name, *astuple(sample.measure()), int(sample.tallies[:, 1::2].sum())))
    return pl.DataFrame(rows, _BETWEEN, orient="row")
