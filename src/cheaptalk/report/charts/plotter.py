"""What all charts share: each model's colour, and turning tallies into marks that link to turns."""

import colorsys
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import Metric, described
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.measure.tallies import summarise
from cheaptalk.analysis.results import Results
from cheaptalk.play.records import ADVERSARY
from cheaptalk.report.charts.links import Links
from cheaptalk.report.charts.marks import Mark
from cheaptalk.report.words.numbers import amount, evidence
from cheaptalk.store.rows import StoredCondition

# Okabe and Ito's palette without its yellow, then colours from Paul Tol's muted one.
_PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#44aa99", "#117733", "#aa4499"),
)
NEUTRAL = "#3d4a5c"


def model_colours(conditions: Iterable[StoredCondition]) -> dict[str, str]:
    """In the order of seating, so that a colour stays the same while a run goes on."""
    models = dict.fromkeys(model for c in conditions for model in c.settings.players)
    return dict(zip(models, _colours(), strict=False)) | {ADVERSARY: "#000000"}


def _colours() -> Iterator[str]:
    """The palette, and then further hues, so that no two models share a colour."""
    yield from _PALETTE
    for turn in count():
        shade = colorsys.hls_to_rgb(turn * 0.381966 % 1, (0.62, 0.32, 0.47)[turn % 3], 0.6)
        yield "#" + bytes(round(255 * part) for part in shade).hex()


class Plotter:
    def __init__(self, results: Results) -> None:
        self.results = results
        played = {ADVERSARY, *results.models(results.conditions)}
        self.colours = {
            m: c for m, c in model_colours(results.conditions.values()).items() if m in played
        }
        self.links = Links(results)

    def legend(self, models: Iterable[str | None]) -> list[tuple[str, str]]:
        wanted = set(models)
        return [(self.results.named(m), c) for m, c in self.colours.items() if m in wanted]

    def mark(
        self,
        metric: str,
        found: Measurement,
        label: str,
        conditions: Sequence[str],
        model: str | None = None,
        other_model: str | None = None,
        **turns: int,
    ) -> Mark | None:
        """`turns` narrows the turns behind the mark to a round or a seat."""
        if found.value is None or found.low is None:
            return None
        about = self.results.metrics[metric]
        where = "".join(f", {key} {number}" for key, number in turns.items())
        digits = 12 if about.declared else 4
        return Mark(
            label=label,
            colour=self.colours.get(model or "", NEUTRAL),
            value=round(found.value, digits),
            low=round(found.low, digits),
            high=math.inf if found.high is None else round(found.high, digits),
            text=amount(about, found.value),
            tip=f"{label}{where}: {about.label} {evidence(about, found)}",
            link=self.links.to_rows(metric, conditions, model, other_model, **turns),
            at=turns.get("round"),
            trials=found.trials,
        )

    def pooled(
        self, metric: str, label: str, conditions: Sequence[str], model: str | None = None
    ) -> Mark | None:
        found = self.results.samples.get(metric, conditions, model).measure()
        return self.mark(metric, found, label, conditions, model)

    def by_model(self, metric: str, conditions: Sequence[str]) -> list[Mark]:
        models = self.results.models(conditions)
        return present(self.pooled(metric, model, conditions, model) for model in models)

    def broken_down(
        self, metric: str, by: str, series: Mapping[str, Sequence[str]]
    ) -> list[tuple[str, str | int, Measurement]]:
        """For each model over its own conditions, the metric by round, seat or other model."""
        wanted = pl.DataFrame(
            [(model, name) for model, names in series.items() for name in names],
            {"model": pl.String, "condition": pl.String},
            orient="row",
        )
        rows = self.results.tallies.filter(col("metric") == metric, col(by).is_not_null())
        pooled = summarise(rows.join(wanted, on=["model", "condition"]), ["metric", "model", by])
        ordered = pooled.sort(col("model").cast(pl.Enum(list(series))), by)
        columns = ordered.select("model", by, "value", "low", "high", "trials")
        return [(model, at, Measurement(*found)) for model, at, *found in columns.rows()]

    def over_rounds(self, metric: str, series: Mapping[str, Sequence[str]]) -> list[Mark]:
        marks = present(
            self.mark(metric, found, model, series[model], model, round=int(number))
            for model, number, found in self.broken_down(metric, "round", series)
        )
        return marks if len({mark.at for mark in marks}) > 1 else []


def present(marks: Iterable[Mark | None]) -> list[Mark]:
    return [mark for mark in marks if mark is not None]


def domain(
    metric: str | Metric, marks: Iterable[Mark], also: Sequence[float] = ()
) -> tuple[float, float]:
    """One scale for all of a chart's panels, so that they can be compared by eye."""
    if described(metric).name == "efficiency":  # Penalties and rewards take it past 0 and 1.
        shown = [0, 1, *also, *(mark.value for mark in marks)]
        return min(shown), max(shown)
    if fixed := described(metric).ends:
        return (-1, 1) if described(metric).combines else fixed
    ends = [0.0, *also]
    for mark in marks:
        ends += [mark.low, mark.high if math.isfinite(mark.high) else 2 * mark.value]
    return min(ends), max(*ends, min(ends) + 0.1)
