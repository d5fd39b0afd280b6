"""Charts of what keeps cooperation alive."""

from collections.abc import Iterator
from dataclasses import replace

from cheaptalk.analysis.design.facets import in_full
from cheaptalk.analysis.design.factors import WORDING
from cheaptalk.analysis.design.groups import Group
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.panels import over_rounds, panels_of, with_legend
from cheaptalk.report.charts.plotter import Plotter, present
from cheaptalk.report.words import defences
from cheaptalk.report.words.findings import chart, level_words
from cheaptalk.report.words.numbers import amount, evidence

_COOPERATION = "Each value is the share of moves that cooperate, leaving out any adversary's moves"


def _by_settings(plotter: Plotter, metric: str, *factors: str) -> list[Panel]:
    """One panel for each set of conditions that differ only in `factors`."""
    design, panels = plotter.results.design, []
    for group in design.groups(*factors, least=2):
        found = present(
            plotter.pooled(metric, design.said(names[0], *factors), names)
            for names in group.levels.values()
        )
        if "topology" in factors:
            found.sort(key=lambda mark: mark.label)
        if len(found) > 1:
            panels.append((group.label, found))
    return panels_of(metric, panels)


def _other_settings(plotter: Plotter) -> Chart:
    """The contrasts that have no chart of their own."""
    design, panels = plotter.results.design, []
    tested = {
        (f.group, f.subject): None for f in plotter.results.findings if chart(f) == "settings"
    }
    for group, factor in tested:
        found = present(
            plotter.pooled("cooperation", level_words(design, factor, n[0], group.conditions), n)
            for n in group.levels.values()
        )
        panels.append((f"{group.label}: by {'parameters' if factor == 'game' else factor}", found))
    note = f"{_COOPERATION}. The rows of a panel differ only in what their labels say."
    return Chart(
        "settings",
        "Cooperation by other differences between conditions",
        note,
        panels_of("cooperation", panels),
    )


def cooperation_charts(plotter: Plotter) -> Iterator[Chart]:
    yield Chart(
        "network",
        "Cooperation by network and its disclosure",
        f"{_COOPERATION}.",
        _by_settings(plotter, "cooperation", "topology", "disclosure"),
    )
    effects: dict[Group, list[Mark]] = {}
    for row in plotter.results.switches:
        if row.metric == "cooperation":
            label = in_full("disclosure", row.switch)
            if mark := plotter.mark(row.metric, row.measured, label, row.conditions):
                text = amount(row.metric, mark.value, difference=True)
                tip = f"{label}: {evidence(row.metric, row.measured, difference=True)}"
                effects.setdefault(row.group, []).append(replace(mark, text=text, tip=tip))
    yield Chart(
        "switches",
        "What each disclosure switch does",
        "A dot right of the dashed line means more cooperation with the switch on than with it "
        "off, averaged over the other switches.",
        [Panel(g.label, marks.changes(found, "cooperation")) for g, found in effects.items()],
    )
    yield Chart(
        "adversaries",
        "The other players' cooperation, by adversaries",
        f"{_COOPERATION}.",
        _by_settings(plotter, "cooperation", "adversaries"),
    )
    note = f"{_COOPERATION}. Each row is a wording and an order of the options."
    yield Chart(
        "wording",
        "Cooperation by prompt",
        note,
        _by_settings(plotter, "cooperation", *WORDING),
    )
    yield Chart(
        "models",
        "Cooperation by persona or other key of a model",
        f"{_COOPERATION}.",
        _by_settings(plotter, "cooperation", "models"),
    )
    yield _other_settings(plotter)
    note = (
        "Each value pools all of a game's conditions in which the model played, so two models may "
        "not have met the same ones. In el-farol, volunteer and commons, full cooperation is not "
        "the best outcome."
    )
    by_game = []
    for game in plotter.results.design.games():
        found = plotter.by_model("cooperation", game.conditions)
        if len(found) > 1:
            found += present([plotter.pooled("cooperation", "all", game.conditions)])
        by_game.append((game.label, found))
    yield with_legend(
        plotter,
        "cooperation",
        "Cooperation by model and game",
        note,
        panels_of("cooperation", by_game),
    )
    yield over_rounds(plotter, "cooperation-rounds", "Cooperation over rounds", "", "cooperation")


def defences_chart(plotter: Plotter) -> Chart:
    panels = []
    for group, rows in plotter.results.defences.items():
        victims = " or ".join(dict.fromkeys(row["worst_off"] for row in rows))
        for metric, what in (("payoff", f"payoff of {victims}"), ("efficiency", "efficiency")):
            found = present(
                plotter.pooled(
                    metric,
                    defences.ranked(row),
                    row["conditions"],
                    row["worst_off"] if metric == "payoff" else None,
                )
                for row in rows
            )
            panels += panels_of(metric, [(f"{group.label}: {what}", found)])
    note = (
        "The defences are ranked by the payoff a round of the player that earns least without a "
        "defence, leaving out adversaries. A defence has no rank if its effect could be chance."
    )
    return Chart("defences", "Defences, ranked", note, panels)
