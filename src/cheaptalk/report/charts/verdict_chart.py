"""Claims as pictures: a strip for each one's row, and a chart of the values behind it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.plotter import Plotter, domain
from cheaptalk.report.words.numbers import estimate, interval
from cheaptalk.report.words.verdicts import by_turns, exact, selection, worded
from cheaptalk.study.claims import Claim


@dataclass(frozen=True)
class Strip:
    """A claim's mean against its bound. Each place is a percentage of the strip's width."""

    value: float
    interval: tuple[float, float]
    meeting: tuple[float, float]
    """The stretch in which the mean meets the bound."""
    bounds: list[float]
    published: float | None
    said: dict[str, str]
    """The words for `value`, `bound` and `published`."""


def _bounds(claim: Claim) -> list[float]:
    kind, bound = claim.bound
    return [-bound, bound] if kind == "within" else [bound]


def _published(standing: Standing) -> list[float]:
    """A value for each side, if the claim gives them on the metric's own scale."""
    claim, values = standing.claim, standing.claim.published_values
    low, high = standing.verdict.metric.ends or (-math.inf, math.inf)
    low = low - high if standing.verdict.metric.combines else low
    fits = standing.verdict.metric.percent or "%" not in claim.published.partition("(")[0]
    return values if fits and all(low <= value <= high for value in values) else []


def strip(standing: Standing) -> Strip | None:
    claim, size, metric = standing.claim, standing.verdict.measured, standing.verdict.metric
    if size.value is None or size.low is None or size.high is None:
        return None
    (kind, bound), signed = claim.bound, bool(claim.against or metric.combines)
    theirs = _published(standing)
    published = round(theirs[0] - sum(theirs[1:]), 9) if theirs else None
    every = [0, size.low, size.high, *_bounds(claim), published or 0]
    if metric.percent:
        least, most = min(*every, -signed), max(*every, 1)
    else:
        margin = (max(every) - min(every) or 1) / 12
        least, most = min(every) - margin, max(every) + margin

    def place(value: float) -> float:
        return round(100 * (value - least) / (most - least), 1)

    meeting = {"above": (bound, most), "below": (least, bound), "within": (-bound, bound)}[kind]
    what = "difference in " * bool(claim.against) + metric.label
    if by_turns(standing.verdict):
        what += ", counting each trial equally"
    value = estimate(metric, size, difference=signed)
    said = {
        "value": f"{what}: {value} ({interval(metric, size, difference=signed)})",
        "bound": f"claimed: {kind} {exact(standing.verdict, bound)}{' of 0' * (kind == 'within')}",
    }
    if published is not None:
        said["published"] = (
            f"published: {'+' * (signed and published > 0)}{exact(standing.verdict, published)}"
        )
    return Strip(
        place(size.value),
        (place(size.low), place(size.high)),
        (place(meeting[0]), place(meeting[1])),
        list(map(place, _bounds(claim))),
        None if published is None else place(published),
        said,
    )


def sides(plotter: Plotter, standing: Standing) -> list[Mark]:
    """The mean of each side that has one."""
    claim, found = standing.claim, []
    theirs: Sequence[float | None] = _published(standing) or [None] * len(claim.sides)
    for side, own, published in zip(claim.sides, standing.verdict.sides, theirs, strict=True):
        size = Measurement.of(own.sets.mean(), len(own.sets.counted))
        if size.value is None:
            continue
        named = side.model and plotter.results.named(side.model, side.conditions)
        label = selection(side.model_copy(update={"model": named}))
        if mark := plotter.mark(claim.metric, size, label, side.conditions, side.model):
            link = plotter.links.to_selection(claim.metric, side)
            found.append(replace(mark, at=published, link=link))
    return found


def claims_chart(plotter: Plotter) -> Chart:
    """It has a panel for each claim with something to show, in their order."""
    panels, diamonds = [], False
    for standing in plotter.results.claims:
        if found := sides(plotter, standing):
            claim, metric, said = standing.claim, standing.verdict.metric, worded(standing)
            rules = [] if claim.against else _bounds(claim)
            others = [float(mark.at) for mark in found if mark.at is not None]
            spec = marks.dots(found, metric, domain(metric, found, rules + others), rules)
            panels.append(Panel(f"{said.qualified}: “{said.statement}”", spec))
            diamonds |= bool(others)
    note = "Each dot is the mean of the trials that a claim is about. A dashed line is its bound."
    note += " A diamond is the published value." * diamonds
    return Chart("claims", "The values behind each claim", note, panels)
