"""The chart of each probe's effect."""

from collections.abc import Sequence

from cheaptalk.analysis.verdicts.probes import Effect
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.plotter import NEUTRAL, Plotter
from cheaptalk.report.words.probes import _points, _statement, _turns, _who


def chart(plotter: Plotter, effects: Sequence[Effect]) -> Chart:
    panels: dict[str, list[Mark]] = {}
    for number, effect in enumerate(effects, 1):
        size, probe = effect.measured, effect.probe
        if size.value is None or size.low is None or size.high is None:
            continue
        own = panels.setdefault(probe.change, [])
        usual = probe.turns_of == probe.model and not probe.only
        label = _who(effect) if usual else f"{_who(effect)}, on {_turns(effect)}"
        label += f" ({number})" if any(mark.label == label for mark in own) else ""
        ends = (size.value, size.low, size.high)
        colour = plotter.colours.get(probe.model, NEUTRAL)
        own.append(
            Mark(label, colour, *ends, _points(size.value), _statement(effect), f"#probe-{number}")
        )
    note = "Cooperation in the first version of a turn less that in the second, in points."
    drawn = [
        Panel(change, marks.dots(own, "cooperation", (-1, 1), 0, "change in cooperation"))
        for change, own in panels.items()
    ]
    return Chart("probes", "What each change does", note, drawn)
