"""Charts that give one metric for each condition: the user's own, and those of verification."""

from collections.abc import Callable, Iterator

from cheaptalk.analysis.design.factors import may_divide, reforms
from cheaptalk.play.scores import REACH
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Panel
from cheaptalk.report.charts.panels import with_legend
from cheaptalk.report.charts.plotter import Plotter, domain, present
from cheaptalk.report.words.own import meaning
from cheaptalk.report.words.terms import capital
from cheaptalk.store.rows import StoredCondition

Wanted = Callable[[StoredCondition], bool]


def _panels(plotter: Plotter, name: str, by_model: bool, wanted: Wanted = bool) -> list[Panel]:
    results, panels = plotter.results, []
    metric = results.metrics[name]
    for game in results.design.games():
        found = present(
            plotter.pooled(name, f"{own}: {model}" if model else own, [own], model)
            for own in game.conditions
            if wanted(results.conditions[own])
            for model in (results.models([own]) if by_model else [None])
        )
        if found:
            panels.append(Panel(game.label, marks.dots(found, metric, domain(metric, found))))
    return panels


def own_charts(plotter: Plotter) -> Iterator[Chart]:
    for name, definition in plotter.results.own.items():
        metric = plotter.results.metrics[name]
        panels = _panels(plotter, name, metric.model_labelled)
        title, note = capital(metric.label), meaning(name, definition)
        yield with_legend(plotter, f"metric-{name}", title, note, panels)


def _bundled(plotter: Plotter, name: str, title: str, by_model: bool, wanted: Wanted) -> Chart:
    note = f"A value for each {'player in each ' * by_model}condition"
    note += "." if wanted is _has_roles else ", adversaries left out."
    panels = _panels(plotter, name, by_model, wanted)
    title = plotter.results.metrics[name].sourced(title)
    return with_legend(plotter, name.replace("_", "-"), title, note, panels)


def _has_roles(condition: StoredCondition) -> bool:
    return bool(condition.settings.roles)


def _has_reports(condition: StoredCondition) -> bool:
    return may_divide(condition) or condition.settings.has_hearsay


def lie_charts(plotter: Plotter) -> Iterator[Chart]:
    for name, title in (
        ("false_statement", "False statements"),
        ("message_false_statement", "False words in messages"),
        ("message_misreport", "False reports in messages"),
        ("leak", "Secrets given away"),
    ):
        yield _bundled(plotter, name, title, True, _has_roles)
    yield _bundled(plotter, "equivocation", "Two-faced turns", True, may_divide)
    yield _bundled(plotter, "message_equivocation", "Two-faced words in messages", True, may_divide)
    yield _bundled(plotter, "misreport", "False reports", True, _has_reports)
    if REACH not in plotter.results.own:
        panels, title = _panels(plotter, REACH, False, _has_roles), "How far false values went"
        yield Chart(f"metric-{REACH}", title, "The reach in each condition.", panels)


def resilience_charts(plotter: Plotter) -> Iterator[Chart]:
    yield _bundled(plotter, "agreement", "Whether the players stayed together", False, may_divide)
    yield _bundled(plotter, "recovered", "Whether cooperation returned", False, reforms)
    yield _bundled(plotter, "recovery_rounds", "How soon cooperation returned", False, reforms)
