"""The chart of a run's figures beside the papers'."""

from dataclasses import replace

from cheaptalk.analysis.measure.metrics import METRICS, shown
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Panel
from cheaptalk.report.charts.panels import with_legend
from cheaptalk.report.charts.plotter import Plotter, domain


def published_chart(plotter: Plotter) -> Chart:
    figures, panels = plotter.results.analysis.published, []
    for (metric,), rows in figures.partition_by("metric", as_dict=True).items():
        found = []
        for row in rows.to_dicts():
            label = ": ".join(filter(None, [row["condition"], row["model"]]))
            if mark := plotter.pooled(metric, label, [row["condition"]], row["model"]):
                tip = f"{mark.tip}. Published: {shown(metric, row['published'])}"
                found.append(replace(mark, at=row["published"], tip=tip))
        theirs = [float(mark.at or 0) for mark in found]
        if found:
            spec = marks.dots(found, metric, domain(metric, found, theirs))
            panels.append(Panel(METRICS[metric].label, spec))
    cited = "; ".join(figures["citation"].unique(maintain_order=True))
    note = f"Dots are this run's figures, and diamonds the published ones. From: {cited}."
    note += "".join(f" Some differ in {how}." for how in figures["differs"].drop_nulls().unique())
    return with_legend(plotter, "published", "Beside the published figures", note, panels)
