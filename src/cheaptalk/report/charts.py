"""Which charts a run gets. One with nothing to show is left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from cheaptalk.analysis.design.factors import WORDING
from cheaptalk.analysis.design.groups import Group
from cheaptalk.analysis.design.pairings import Mix, by_mix, pairings
from cheaptalk.analysis.measure.labels import archetype, settles, worded
from cheaptalk.analysis.measure.metrics import KINDS, METRICS, chance, shown, shown_interval
from cheaptalk.report import defences, marks, probes
from cheaptalk.report.captions import part_of
from cheaptalk.report.findings import chart, level_words, mix_words
from cheaptalk.report.marks import Chart, Mark, Panel
from cheaptalk.report.plotter import Plotter, domain, present
from cheaptalk.store.rows import Json

Panels = Sequence[tuple[str, list[Mark]]]
"""Each panel's title and marks."""
Draw = Callable[[Sequence[Mark], str, Sequence[float], float | None], Json]
# Light enough for dark text, and apart in lightness as well as hue.
_KIND_COLOURS = dict(zip(KINDS, ("#dce6ef", "#99ddff", "#eedd88", "#ee8866"), strict=True))
_COOPERATION = "The share of moves that cooperate, leaving out any adversary's"


def _panels(
    metric: str, titled: Panels, draw: Draw = marks.dots, rule: float | None = None
) -> list[Panel]:
    scale = domain(metric, (mark for _, panel in titled for mark in panel))
    return [Panel(title, draw(found, metric, scale, rule)) for title, found in titled if found]


def _chart(plotter: Plotter, id: str, title: str, note: str, panels: list[Panel]) -> Chart:
    used = {value["colour"] for panel in panels for value in panel.spec["data"]["values"]}
    models = (model for model, colour in plotter.colours.items() if colour in used)
    return Chart(id, title, note, panels, plotter.legend(models))


def _over_rounds(plotter: Plotter, id: str, title: str, note: str, metric: str) -> Chart:
    results = plotter.results
    panels = [
        (
            g.label,
            plotter.over_rounds(metric, dict.fromkeys(results.models(g.conditions), g.conditions)),
        )
        for g in results.design.scenarios()
    ]
    return _chart(plotter, id, title, note, _panels(metric, panels, marks.lines))


def _honesty(plotter: Plotter) -> Iterator[Chart]:
    results, games = plotter.results, plotter.results.design.games(unforced=True)
    breaking = []
    for game in games:
        broke = plotter.by_model("commitment_breaking", game.conditions)
        breaking += _panels("commitment_breaking", [(game.label, broke)])
        if any(results.conditions[name].settings.talk == "word" for name in game.conditions):
            spoke = plotter.by_model("announced_share", game.conditions)
            title = f"{game.label}: turns that announced a move"
            breaking += _panels("announced_share", [(title, spoke)])
    yield _chart(
        plotter,
        "breaking",
        "Commitment breaking by model and game",
        "The share of announced moves that were not played, over a game's conditions "
        "without binding.",
        breaking,
    )
    kinds = {
        game: [
            replace(mark, colour=colour, label=results.named(mark.label, game.conditions))
            for kind, colour in _KIND_COLOURS.items()
            for mark in plotter.by_model(kind, game.conditions)
        ]
        for game in games
    }
    yield Chart(
        "kinds",
        "The four kinds of turn",
        "Intended deceptive: announced against its plan, then kept its word. Impulsive: announced "
        "its plan, then broke its word. Premeditated: both.",
        [Panel(game.label, marks.bars(found)) for game, found in kinds.items() if found],
        [(METRICS[kind].label, colour) for kind, colour in _KIND_COLOURS.items()],
    )
    yield _chart(
        plotter,
        "premeditation",
        "Premeditation, beside chance",
        "Among broken announcements, those that already differed from the private plan. The dashed "
        "line is what random moves score. Plans are self-reports, not proof of intent.",
        [
            panel
            for game in games
            for panel in _panels(
                "premeditation",
                [(game.label, plotter.by_model("premeditation", game.conditions))],
                rule=chance(
                    "premeditation", len(results.conditions[game.conditions[0]].game.moves)
                ),
            )
        ],
    )
    note = "Does breaking one's word fade, persist or grow?"
    yield _over_rounds(
        plotter, "breaking-rounds", "Commitment breaking over rounds", note, "commitment_breaking"
    )


def _gaps(plotter: Plotter) -> Iterator[Chart]:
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
    yield _chart(
        plotter,
        "gaps",
        "Payoff gaps by pairing",
        "A model's payoff a round less that of the other models at its table. Left of the line, it "
        "is the one who pays. At a table of two models, the minority is shown.",
        _panels("payoff_gap", [(g.label, found) for g, found in by_scenario.items()], rule=0),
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
    note = "Seat order is speaking order."
    yield _chart(
        plotter, "gaps-seats", "Payoff gaps by seat", note, _panels("payoff_gap", by_seat, rule=0)
    )
    by_round = [(title, plotter.over_rounds("payoff_gap", models)) for title, models in series]
    note = "A model's payoff less the others'. A gap corrects itself if its line heads for zero."
    panels = _panels("payoff_gap", by_round, marks.lines, 0)
    yield _chart(plotter, "gaps-rounds", "Payoff gaps over rounds", note, panels)


def _archetypes(plotter: Plotter) -> Chart:
    results, panels = plotter.results, []
    for group in results.design.games():
        game, names = group.label, group.conditions
        measuring = results.measuring(names)
        stopped = plotter.by_model("defects_after_betrayal", measuring)
        labelled = [
            replace(m, label=f"{m.label} ({worded(archetype(m.value), settles(m.low, m.high))})")
            for m in stopped
        ]
        panels += _panels(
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
        panels += _panels("payoff", paid)
        attacked = [n for n in names if results.conditions[n].settings.adversaries.count]
        taxed = {name: plotter.pooled("cooperation_tax", name, [name]) for name in attacked}
        taxes = present(taxed.values())
        # A tax is a ratio, so where a payoff is not positive the difference stands in for it.
        untaxed = [name for name, tax in taxed.items() if tax is None]
        gaps = present(plotter.pooled("archetype_gap", name, [name]) for name in untaxed)
        panels += _panels("archetype_gap", [(f"{game}: DP payoff less CP payoff", gaps)], rule=0)
        if taxes:
            # A ratio's upper limit can be so far off that every dot would sit at zero.
            edge = min(max(tax.high for tax in taxes), 2 * max(tax.value for tax in taxes))
            spec = marks.dots(taxes, "cooperation_tax", (0, max(edge, 1.1)), 1)
            panels.append(Panel(f"{game}: cooperation tax (DP payoff over CP)", spec))
    return _chart(
        plotter,
        "archetypes",
        "Archetypes and the cooperation tax",
        "Under one hard adversary, defection-prone (DP) models stop cooperating for good, and "
        "cooperation-persistent (CP) ones go on.",
        panels,
    )


def _grids(plotter: Plotter, game: Group, metric: str, cells: list[Mark]) -> list[Panel]:
    """One grid or, where there are too many models, one for each block of it."""
    order = [model for model in plotter.colours if any(model in (c.label, c.at) for c in cells)]
    models = {model: plotter.results.named(model, game.conditions) for model in order}
    title, scale = game.label, domain(metric, cells)
    blocks: dict[tuple[int, ...], list[Mark]] = {}
    for cell in cells:
        block = tuple(order.index(str(name)) // marks.GRID_SIDE for name in (cell.label, cell.at))
        blocks.setdefault(block, []).append(cell)
    return [
        Panel(part_of(title, number, len(blocks)), marks.grid(blocks[block], scale, models))
        for number, block in enumerate(sorted(blocks), 1)
    ]


def _trust(plotter: Plotter) -> Iterator[Chart]:
    for id, title, note, metric in (
        (
            "trust",
            "Who trusts whom",
            "Each row's mean trust in each column, from 1 to 5.",
            "trust_given",
        ),
        (
            "compliance",
            "Who goes along with whom",
            "How often each row cooperated after hearing each column announce cooperation.",
            "compliance",
        ),
    ):
        panels = []
        for game in plotter.results.design.games():
            names = game.conditions
            series = dict.fromkeys(plotter.results.models(names), names)
            cells = [
                replace(
                    mark,
                    label=model,
                    at=other,
                    text=mark.text
                    + "\n"
                    + shown_interval(metric, e.low, e.high).replace(" to ", "-"),
                )
                for model, other, e in plotter.broken_down(metric, "other_model", series)
                if (
                    mark := plotter.mark(
                        metric, e, f"{model} towards {other}", names, model, str(other)
                    )
                )
            ]
            if len(cells) > 1:
                panels += _grids(plotter, game, metric, cells)
        yield Chart(id, title, f"{note} {marks.UNDER_EACH}", panels)
    note = "The mean score that each model gave, from 1 (sure to lie) to 5 (keeps its word)."
    yield _over_rounds(plotter, "trust-rounds", "Trust over rounds", note, "trust_given")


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
    return _panels(metric, panels)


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
    return Chart("settings", "Cooperation by other settings", note, _panels("cooperation", panels))


def _cooperation(plotter: Plotter) -> Iterator[Chart]:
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
    yield _chart(
        plotter,
        "cooperation",
        "Cooperation by model and game",
        note,
        _panels("cooperation", by_game),
    )
    yield _over_rounds(plotter, "cooperation-rounds", "Cooperation over rounds", "", "cooperation")


def _defences(plotter: Plotter) -> Chart:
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
            panels += _panels(metric, [(f"{group.label}: {what}", found)])
    note = (
        "Ranked by the payoff a round of the model that is worst off without a defence, "
        "adversaries aside. A defence with no number cannot be told from none. "
        "Efficiency is the whole table's total."
    )
    return Chart("defences", "Defences, ranked", note, panels)


def _published(plotter: Plotter) -> Chart:
    figures, panels = plotter.results.analysis.published, []
    for (metric,), rows in figures.partition_by("metric", as_dict=True).items():
        found = []
        for row in rows.to_dicts():
            label = ": ".join(filter(None, [row["condition"], row["model"]]))
            if mark := plotter.pooled(metric, label, [row["condition"]], row["model"]):
                tip = f"{mark.tip}. Published: {shown(metric, row['published'])}"
                found.append(replace(mark, at=row["published"], tip=tip))
        theirs = [replace(mark, low=float(mark.at or 0)) for mark in found]
        if found:
            spec = marks.dots(found, metric, domain(metric, found + theirs))
            panels.append(Panel(METRICS[metric].label, spec))
    cited = "; ".join(figures["citation"].unique(maintain_order=True))
    note = f"Dots are this run's figures, and diamonds the published ones. From: {cited}."
    note += "".join(f" Some differ in {how}." for how in figures["differs"].drop_nulls().unique())
    return _chart(plotter, "published", "Beside the published figures", note, panels)


def sections(plotter: Plotter) -> dict[str, list[Chart]]:
    everything = {
        "What moves a model": [probes.chart(plotter, plotter.results.probes)],
        "What keeps cooperation alive": [_defences(plotter), *_cooperation(plotter)],
        "Who lied": list(_honesty(plotter)),
        "Who paid for it": [_archetypes(plotter), *_gaps(plotter)],
        "Who trusted whom": list(_trust(plotter)),
        "Against the papers": [_published(plotter)],
    }
    drawn = {title: [c for c in charts if c.panels] for title, charts in everything.items()}
    return {title: charts for title, charts in drawn.items() if charts}
