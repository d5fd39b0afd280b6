"""The chart of what each role's lies did, by replay."""

from collections import defaultdict
from dataclasses import replace

from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.words.blame import LIMIT, by_weight, metric_in, statement, unit_of
from cheaptalk.report.words.numbers import amount


def _panel(title: str, condition: str, unit: str, own: list[Mark]) -> Panel:
    farthest = max(max(abs(mark.low), abs(mark.high)) for mark in own) or 1
    axis = {"title": "with the truth, less with the lie"}
    if unit == "cooperation":
        axis = {"title": f"{axis['title']}, in percentage points", "labelExpr": "100 * datum.value"}
    return Panel(title, marks.dots(own, unit, (-farthest, farthest), [0], axis), [condition])


def blame_chart(plotter: Plotter) -> Chart:
    panels: defaultdict[tuple[str, str, str], list[Mark]] = defaultdict(list)
    for number, blame in enumerate(by_weight(plotter.results.blames), 1):
        condition, unit, where = blame.condition.name, unit_of(blame), blame.step
        whose = f", for the lies of {blame.probe.turns_of}" if blame.probe.turns_of else ""
        own = panels[f"{condition}: {metric_in(blame).replace('`', '')}{whose}", condition, unit]
        shown = {f"{where.role}, step {where.number}": blame.as_told}
        if blame.reading == "enough":
            shown[f"{where.role}, step {where.number}, with no other lie"] = blame.alone
        for label, contrast in shown.items():
            mark = plotter.mark(unit, contrast.measured, label, [])
            if mark and all(other.label != label for other in own):
                text, link = amount(unit, mark.value, difference=True), f"#blame-{number}"
                own.append(replace(mark, text=text, tip=statement(blame), link=link))
    note = f"A dot right of the dashed line means that the truth raised the outcome. {LIMIT}"
    drawn = [_panel(*key, own) for key, own in panels.items() if own]
    return Chart("blame", "What the truth would have changed", note, drawn)
