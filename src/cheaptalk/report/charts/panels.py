"""From marks to panels on one scale, and from panels to a chart."""

from collections.abc import Callable, Sequence

from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.plotter import Plotter, domain
from cheaptalk.store.rows import Json

Panels = Sequence[tuple[str, list[Mark]]]
"""Each panel's title and marks."""
Draw = Callable[[Sequence[Mark], str, Sequence[float], Sequence[float]], Json]


def panels_of(
    metric: str, titled: Panels, draw: Draw = marks.dots, rule: float | None = None
) -> list[Panel]:
    scale = domain(metric, (mark for _, panel in titled for mark in panel))
    return [
        Panel(title, draw(found, metric, scale, [] if rule is None else [rule]))
        for title, found in titled
        if found
    ]


def with_legend(plotter: Plotter, id: str, title: str, note: str, panels: list[Panel]) -> Chart:
    used = {value["colour"] for panel in panels for value in panel.values}
    models = (model for model, colour in plotter.colours.items() if colour in used)
    return Chart(id, title, note, panels, plotter.legend(models))


def over_rounds(plotter: Plotter, id: str, title: str, note: str, metric: str) -> Chart:
    results = plotter.results
    panels = [
        (
            g.label,
            plotter.over_rounds(metric, dict.fromkeys(results.models(g.conditions), g.conditions)),
        )
        for g in results.design.scenarios()
    ]
    return with_legend(plotter, id, title, note, panels_of(metric, panels, marks.lines))
