"""The chart of each probe's effect."""

from dataclasses import replace

from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.words.numbers import amount
from cheaptalk.report.words.probes import LIMIT, change_in, statement, who_in, whose_turns


def probes_chart(plotter: Plotter) -> Chart:
    panels: dict[str, tuple[list[Mark], set[str]]] = {}
    for number, effect in enumerate(plotter.results.probes, 1):
        probe, label = effect.probe, who_in(effect)
        label += f" ({probe.model_id})" * (probe.model_id != probe.model)
        if probe.turns_of != probe.model or probe.only:
            label += f", on {whose_turns(effect)}"
        if mark := plotter.mark("cooperation", effect.measured, label, [], probe.model):
            title = f"{change_in(effect)}: when {probe.first}, compared with when {probe.second}"
            own, conditions = panels.setdefault(title, ([], set()))
            label += f" ({number})" * any(other.label == label for other in own)
            text, link = amount("cooperation", mark.value, difference=True), f"#probe-{number}"
            own.append(replace(mark, label=label, text=text, tip=statement(effect), link=link))
            conditions.update(condition for condition, *_ in probe.places)
    has_roles = any(effect.probe.choice for effect in plotter.results.probes)
    more = "more of the choice that the probe counts," if has_roles else "more cooperation"
    note = (
        "Each stored turn was asked again in two versions. A dot right of the dashed line means "
        f"{more} in the version that is named first. {LIMIT}"
    )
    drawn = [
        Panel(title, marks.changes(own, "cooperation"), sorted(conditions))
        for title, (own, conditions) in panels.items()
    ]
    return Chart("probes", "What each change does", note, drawn)
