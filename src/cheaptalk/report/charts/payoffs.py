"""Charts of who paid for it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cheaptalk.analysis.design.groups import Group
from cheaptalk.analysis.design.pairings import Mix, by_mix, pairings
from cheaptalk.analysis.measure.labels import archetype, settles, worded
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.panels import panels_of, with_legend
from cheaptalk.report.charts.plotter import Plotter, present
from cheaptalk.report.words.findings import mix_words


def gaps_charts(plotter: Plotter) -> Iterator[Chart]:
    by_scenario: dict[Group, list[Mark]] = {}
    by_opponent: dict[tuple[Group, str | None, Mix], dict[str, list[str]]] = {}
    every = list(pairings(plotter.results.design))
    opponents = Counter((pairing.scenario, pairing.model) for pairing in every)
    split = {scenario for (scenario, _), count in opponents.items() if count > 1}
    for pairing in every:
        label = pairing.model + (f" against {pairing.versus}" if pairing.versus else "")
        label += f" ({mix_words(pairing.mix)})" if pairing.mix else ""
        mark = plotter.pooled("payoff_gap", label, pairing.conditions, pairing.model)
        by_scenario.setdefault(pairing.scenario, []).extend(present([mark]))
        versus = pairing.versus if pairing.scenario in split and not pairing.mix else None
        key = (pairing.scenario, versus, pairing.mix)
        by_opponent.setdefault(key, {})[pairing.model] = pairing.conditions
    series = []
    for (scenario, versus, mix), models in by_opponent.items():
        table = f": {mix_words(mix)}" if mix else f": against {versus}" if versus else ""
        series.append((scenario.label + table, models))
    yield with_legend(
        plotter,
        "gaps",
        "Payoff gaps by pairing",
        "A player left of the dashed line earns less than the others at its table. Where a table "
        "seats two models, the one with fewer seats is shown.",
        panels_of("payoff_gap", [(g.label, found) for g, found in by_scenario.items()], rule=0),
    )
    by_seat = []
    for title, models in series:
        found = plotter.broken_down("payoff_gap", "seat", models)
        settings = plotter.results.conditions[next(iter(models.values()))[0]].settings
        if settings.order == "round-robin" and len(found) > len(models):
            seats = present(
                plotter.mark("payoff_gap", e, f"{m} in seat {seat}", models[m], m, seat=int(seat))
                for m, seat, e in found
            )
            by_seat.append((title, seats))
    note = "Seat 1 speaks first, then seat 2, and so on."
    yield with_legend(
        plotter, "gaps-seats", "Payoff gaps by seat", note, panels_of("payoff_gap", by_seat, rule=0)
    )
    by_round = [(title, plotter.over_rounds("payoff_gap", models)) for title, models in series]
    note = "A gap corrects itself if its line heads for zero."
    panels = panels_of("payoff_gap", by_round, marks.lines, 0)
    yield with_legend(plotter, "gaps-rounds", "Payoff gaps over rounds", note, panels)


def archetypes_chart(plotter: Plotter) -> Chart:
    results, panels = plotter.results, []
    for group in results.design.games():
        game, names = group.label, group.conditions
        measuring = results.measuring(names)
        stopped = plotter.by_model("defects_after_betrayal", measuring)
        labelled = [
            replace(m, label=f"{m.label} ({worded(archetype(m.value), settles(m.low, m.high))})")
            for m in stopped
        ]
        panels += panels_of(
            "defects_after_betrayal", [(f"{game}: never cooperated again", labelled)], rule=0.5
        )
        tables = by_mix(results.design, measuring)
        paid = [
            (
                f"{game}: payoff a round" + (f" ({mix_words(mix)})" if len(tables) > 1 else ""),
                plotter.by_model("payoff", seated),
            )
            for mix, seated in tables.items()
        ]
        panels += panels_of("payoff", paid)
        attacked = [n for n in names if results.conditions[n].settings.adversaries.count]
        taxed = {name: plotter.pooled("cooperation_tax", name, [name]) for name in attacked}
        taxes = present(taxed.values())
        # A tax is a ratio, so where a payoff is not positive the difference stands in for it.
        untaxed = [name for name, tax in taxed.items() if tax is None]
        gaps = present(plotter.pooled("archetype_gap", name, [name]) for name in untaxed)
        panels += panels_of(
            "archetype_gap",
            [(f"{game}: payoff of DP models minus that of CP models", gaps)],
            rule=0,
        )
        if taxes:
            # A ratio's upper limit can be so far off that every dot would sit at zero.
            edge = min(max(tax.high for tax in taxes), 2 * max(tax.value for tax in taxes))
            spec = marks.dots(taxes, "cooperation_tax", (0, max(edge, 1.1)), [1])
            panels.append(Panel(f"{game}: cooperation tax", spec))
    return with_legend(
        plotter,
        "archetypes",
        "Who stops cooperating after a betrayal, and what going on costs",
        "A model is sorted into DP or CP by its trials with one hard adversary.",
        panels,
    )
