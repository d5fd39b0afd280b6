"""A chart for each of the user's own metrics."""

from collections.abc import Iterator

from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Panel
from cheaptalk.report.charts.panels import with_legend
from cheaptalk.report.charts.plotter import Plotter, domain, present
from cheaptalk.report.words.own import meaning
from cheaptalk.report.words.terms import capital


def own_charts(plotter: Plotter) -> Iterator[Chart]:
    results = plotter.results
    for name, definition in results.own.items():
        metric, panels = results.metrics[name], []
        for game in results.design.games():
            found = present(
                plotter.pooled(name, f"{own}: {model}" if model else own, [own], model)
                for own in game.conditions
                for model in (results.models([own]) if metric.model_labelled else [None])
            )
            if found:
                panels.append(Panel(game.label, marks.dots(found, metric, domain(metric, found))))
        title, note = capital(metric.label), meaning(name, definition)
        yield with_legend(plotter, f"metric-{name}", title, note, panels)
