"""Charts of what keeps cooperation alive."""

from collections.abc import Iterator

from cheaptalk.analysis.design.factors import WORDING
from cheaptalk.analysis.design.groups import Group
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.panels import over_rounds, panels_of, with_legend
from cheaptalk.report.charts.plotter import Plotter, present
from cheaptalk.report.words import defences
from cheaptalk.report.words.findings import chart, level_words

_COOPERATION = "The share of moves that cooperate, leaving out any adversary's"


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
    note = f"{_COOPERATION}. Within a panel, all else is equal. Players are in seat order."
    return Chart(
        "settings", "Cooperation by other settings", note, panels_of("cooperation", panels)
    )


def cooperation_charts(plotter: Plotter) -> Iterator[Chart]:
    yield Chart(
        "network",
        "Cooperation by topology and disclosure",
        f"{_COOPERATION}. Explicit: players are told whom they hear, and "
        "asked to consider the rest. Silent: they are told neither that nor the group's size, and "
        "see only the moves of those they hear.",
        _by_settings(plotter, "cooperation", "topology", "disclosure"),
    )
    effects: dict[Group, list[Mark]] = {}
    for row in plotter.results.switches:
        if row.metric == "cooperation":
            mark = plotter.mark(row.metric, row.measured, row.switch, row.conditions)
            effects.setdefault(row.group, []).extend(present([mark]))
    yield Chart(
        "switches",
        "What each disclosure switch does",
        "Cooperation with the switch on less with it off, averaged over the other switches.",
        [
            Panel(
                group.label, marks.dots(found, "cooperation", (-1, 1), 0, "change in cooperation")
            )
            for group, found in effects.items()
        ],
    )
    note = (
        "A hard adversary always says it will cooperate and never does. A soft one does "
        "half the time."
    )
    yield Chart(
        "adversaries",
        "The other players' cooperation, by adversaries",
        note,
        _by_settings(plotter, "cooperation", "adversaries"),
    )
    note = f"{_COOPERATION}, under each wording and order of the options."
    yield Chart(
        "wording",
        "Cooperation by prompt",
        note,
        _by_settings(plotter, "cooperation", *WORDING),
    )
    yield Chart(
        "models",
        "Cooperation by the models' settings",
        f"{_COOPERATION}, under each persona or other key of a model.",
        _by_settings(plotter, "cooperation", "models"),
    )
    yield _other_settings(plotter)
    note = (
        "Over all of a game's conditions, which may differ between models. In el-farol, volunteer "
        "and commons, everyone cooperating is not the best outcome."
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
        "Ranked by the payoff a round of the model that is worst off without a defence, "
        "adversaries aside. A defence with no number cannot be told from none. "
        "Efficiency is the whole table's total."
    )
    return Chart("defences", "Defences, ranked", note, panels)
