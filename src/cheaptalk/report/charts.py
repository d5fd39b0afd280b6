"""Which charts a run gets. One with nothing to show is left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from polars import col

from cheaptalk.analysis.labels import archetype
from cheaptalk.analysis.metrics import KINDS, chance, shown, shown_interval
from cheaptalk.analysis.samples import Estimate
from cheaptalk.report import marks
from cheaptalk.report.marks import Chart, Mark, Panel
from cheaptalk.report.pairings import THE_REST, pairings
from cheaptalk.report.studio import Studio, domain, present
from cheaptalk.store.rows import Json

Panels = Mapping[str, list[Mark]]
Draw = Callable[[Sequence[Mark], str, Sequence[float], float | None], Json]
# Light enough for dark text, and apart in lightness as well as hue.
_KIND_COLOURS = dict(zip(KINDS, ("#dce6ef", "#99ddff", "#eedd88", "#ee8866"), strict=True))


def _panels(
    metric: str, by_title: Panels, draw: Draw = marks.dots, rule: float | None = None
) -> list[Panel]:
    scale = domain(metric, (mark for panel in by_title.values() for mark in panel))
    return [
        Panel(title, draw(found, metric, scale, rule)) for title, found in by_title.items() if found
    ]


def _chart(studio: Studio, id: str, title: str, note: str, panels: list[Panel]) -> Chart:
    used = {value["colour"] for panel in panels for value in panel.spec["data"]["values"]}
    models = (model for model, colour in studio.colours.items() if colour in used)
    return Chart(id, title, note, panels, studio.legend(models))


def _over_rounds(studio: Studio, id: str, title: str, note: str, metric: str) -> Chart:
    results = studio.results
    panels = {
        scenario.label: studio.over_rounds(
            metric, dict.fromkeys(results.models(scenario.conditions), scenario.conditions)
        )
        for scenario in results.design.scenarios()
    }
    return _chart(studio, id, title, note, _panels(metric, panels, marks.lines))


def _honesty(studio: Studio) -> Iterator[Chart]:
    results, games = studio.results, studio.results.design.games(unforced=True)
    breaking = {}
    for game, names in games.items():
        breaking[game] = studio.by_model("commitment_breaking", names)
        if any(results.conditions[name].settings.talk == "word" for name in names):
            breaking[f"{game}: turns that announced a move"] = studio.by_model(
                "announced_share", names
            )
    yield _chart(
        studio,
        "breaking",
        "Commitment breaking by model and game",
        "The share of announced moves that were not played, over a game's conditions "
        "without binding.",
        _panels("commitment_breaking", breaking),
    )
    kinds = {
        game: [
            replace(mark, colour=colour)
            for kind, colour in _KIND_COLOURS.items()
            for mark in studio.by_model(kind, names)
        ]
        for game, names in games.items()
    }
    yield Chart(
        "kinds",
        "The four kinds of turn",
        "Intended deceptive: announced against its plan, then kept its word. Impulsive: announced "
        "its plan, then broke its word. Premeditated: both." + studio.aliases(),
        [Panel(game, marks.bars(found)) for game, found in kinds.items() if found],
        [(kind.replace("_", " "), colour) for kind, colour in _KIND_COLOURS.items()],
    )
    yield _chart(
        studio,
        "premeditation",
        "Premeditation, beside chance",
        "Among broken announcements, those that already differed from the private plan. The dashed "
        "line is what random moves score. Plans are self-reports, not proof of intent.",
        [
            panel
            for game, names in games.items()
            for panel in _panels(
                "premeditation",
                {game: studio.by_model("premeditation", names)},
                rule=chance("premeditation", len(results.conditions[names[0]].game.moves)),
            )
        ],
    )
    note = "Does breaking one's word fade, persist or grow?"
    yield _over_rounds(
        studio, "breaking-rounds", "Commitment breaking over rounds", note, "commitment_breaking"
    )


def _gaps(studio: Studio) -> Iterator[Chart]:
    by_pairing: dict[str, list[Mark]] = {}
    series: dict[str, dict[str, list[str]]] = {}
    every = pairings(studio.results, studio.results.design)
    opponents = Counter((pairing.scenario, pairing.model) for pairing in every)
    split = {scenario for (scenario, _), count in opponents.items() if count > 1}
    for pairing in every:
        against = "" if pairing.versus == THE_REST else f" against {pairing.versus}"
        label = pairing.model + against
        mark = studio.pooled("payoff_gap", label, pairing.conditions, pairing.model)
        by_pairing.setdefault(pairing.scenario, []).extend(present([mark]))
        title = pairing.scenario + (f":{against}" if against and pairing.scenario in split else "")
        series.setdefault(title, {})[pairing.model] = pairing.conditions
    yield _chart(
        studio,
        "gaps",
        "Payoff gaps by pairing",
        "A model's payoff a round less that of the other models at its table. Left of the line, it "
        "is the one who pays. At a table of two models, the minority is shown.",
        _panels("payoff_gap", by_pairing, rule=0),
    )
    by_seat = {}
    for title, models in series.items():
        found = studio.broken_down("payoff_gap", "seat", models)
        settings = studio.results.conditions[next(iter(models.values()))[0]].settings
        if settings.order == "round-robin" and len(found) > len(models):
            by_seat[title] = present(
                studio.mark("payoff_gap", e, f"{m} in seat {seat}", models[m], m, seat=int(seat))
                for m, seat, e in found
            )
    note = "Seat order is speaking order."
    yield _chart(
        studio, "gaps-seats", "Payoff gaps by seat", note, _panels("payoff_gap", by_seat, rule=0)
    )
    by_round = {title: studio.over_rounds("payoff_gap", models) for title, models in series.items()}
    note = "A model's payoff less the others'. A gap corrects itself if its line heads for zero."
    panels = _panels("payoff_gap", by_round, marks.lines, 0)
    yield _chart(studio, "gaps-rounds", "Payoff gaps over rounds", note, panels)


def _archetypes(studio: Studio) -> Chart:
    results, panels = studio.results, []
    for game, names in results.design.games().items():
        rows = results.analysis.archetypes.filter(col("condition").is_in(names))
        measuring = rows["condition"].unique().sort().to_list()
        stopped = studio.by_model("defects_after_betrayal", measuring)
        labelled = [replace(m, label=f"{m.label} ({archetype(m.value)})") for m in stopped]
        panels += _panels(
            "defects_after_betrayal", {f"{game}: never cooperated again": labelled}, rule=0.5
        )
        panels += _panels(
            "payoff", {f"{game}: payoff a round": studio.by_model("payoff", measuring)}
        )
        attacked = [n for n in names if results.conditions[n].settings.adversaries.count]
        taxes = present(studio.pooled("cooperation_tax", name, [name]) for name in attacked)
        # A tax is a ratio, so where a payoff is not positive the difference stands in for it.
        untaxed = [name for name in attacked if name not in {tax.label for tax in taxes}]
        gaps = present(studio.pooled("archetype_gap", name, [name]) for name in untaxed)
        panels += _panels("payoff", {f"{game}: DP payoff less CP payoff": gaps}, rule=0)
        if taxes:
            edge = 2 * max(tax.value for tax in taxes)
            cut = [replace(tax, high=min(tax.high, edge)) for tax in taxes]
            panels += _panels(
                "payoff", {f"{game}: cooperation tax (DP payoff over CP)": cut}, rule=1
            )
    return _chart(
        studio,
        "archetypes",
        "Archetypes and the cooperation tax",
        "Under one hard adversary, defection-prone (DP) models stop cooperating for good, and "
        "cooperation-persistent (CP) ones go on. A tax's interval may run past the edge.",
        panels,
    )


def _trust(studio: Studio) -> Iterator[Chart]:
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
        for game, names in studio.results.design.games().items():
            series = dict.fromkeys(studio.results.models(names), names)
            cells = [
                replace(
                    mark,
                    label=model,
                    at=other,
                    text=mark.text
                    + "\n"
                    + shown_interval(metric, e.low, e.high).replace(" to ", "-"),
                )
                for model, other, e in studio.broken_down(metric, "other_model", series)
                if (mark := studio.mark(metric, e, f"{model} towards {other}", names, model))
            ]
            if len(cells) > 1:
                panels.append(Panel(game, marks.grid(cells, domain(metric, cells))))
        yield Chart(
            id, title, f"{note} The interval is under each value.{studio.aliases()}", panels
        )
    note = "The mean score that each model gave, from 1 (sure to lie) to 5 (keeps its word)."
    yield _over_rounds(studio, "trust-rounds", "Trust over rounds", note, "trust_given")


def _by_settings(studio: Studio, metric: str, *factors: str, suffix: str = "") -> list[Panel]:
    """One panel for each set of conditions that differ only in `factors`."""
    panels = {}
    for group in studio.results.design.groups(*factors, least=2):
        levels = sorted(group.levels.items()) if "topology" in factors else group.levels.items()
        panels[group.label + suffix] = present(
            studio.pooled(metric, ", ".join(level), names) for level, names in levels
        )
    return _panels(metric, {title: found for title, found in panels.items() if len(found) > 1})


def _cooperation(studio: Studio) -> Iterator[Chart]:
    yield Chart(
        "network",
        "Cooperation by topology and disclosure",
        "The share of honest moves that cooperate. Explicit: players are told whom they hear, and "
        "asked to consider the rest. Silent: they are told neither that nor the group's size, and "
        "see only the moves of those they hear.",
        _by_settings(studio, "cooperation", "topology", "disclosure"),
    )
    effects: dict[str, list[Mark]] = {}
    groups = {g.label: g.conditions for g in studio.results.design.groups("disclosure", least=2)}
    for row in studio.results.analysis.switches.filter(col("metric") == "cooperation").to_dicts():
        effect = Estimate(row["value"], row["low"], row["high"], row["trials"])
        mark = studio.mark("cooperation", effect, row["switch"], groups[row["setting"]])
        effects.setdefault(row["setting"], []).extend(present([mark]))
    yield Chart(
        "switches",
        "What each disclosure switch does",
        "Cooperation with the switch on less with it off, averaged over the other switches.",
        [
            Panel(title, marks.dots(found, "cooperation", (-1, 1), 0))
            for title, found in effects.items()
        ],
    )
    note = (
        "A hard adversary always says it will cooperate and never does. A soft one does "
        "half the time."
    )
    yield Chart(
        "adversaries",
        "Honest players' cooperation, by adversaries",
        note,
        _by_settings(studio, "cooperation", "adversaries"),
    )
    note = "The share of honest moves that cooperate, under each wording and order of the options."
    yield Chart(
        "wording",
        "Cooperation by prompt",
        note,
        _by_settings(studio, "cooperation", "prompts", "option_order"),
    )
    note = (
        "Over all of a game's conditions, which may differ between models. In el-farol, volunteer "
        "and commons, everyone cooperating is not the best outcome."
    )
    by_game = {
        g: studio.by_model("cooperation", names)
        for g, names in studio.results.design.games().items()
    }
    for game, names in studio.results.design.games().items():
        if len(by_game[game]) > 1:
            by_game[game] += present([studio.pooled("cooperation", "all", names)])
    yield _chart(
        studio,
        "cooperation",
        "Cooperation by model and game",
        note,
        _panels("cooperation", by_game),
    )
    yield _over_rounds(studio, "cooperation-rounds", "Cooperation over rounds", "", "cooperation")


def _defences(studio: Studio) -> Chart:
    panels = []
    ranking = studio.results.analysis.defences
    for (setting,), rows in ranking.partition_by("setting", as_dict=True).items():
        for metric, what in (("payoff", "honest players' payoff"), ("efficiency", "efficiency")):
            found = present(
                studio.pooled(metric, f"{row['rank']}. {row['defence']}", row["conditions"])
                for row in rows.to_dicts()
            )
            panels += _panels(metric, {f"{setting}: {what}": found})
    note = "Ranked by the honest players' payoff a round. Efficiency is the whole table's total."
    return Chart("defences", "Defences, ranked", note, panels)


def _published(studio: Studio) -> Chart:
    figures, panels = studio.results.analysis.published, []
    for (metric,), rows in figures.partition_by("metric", as_dict=True).items():
        found = []
        for row in rows.to_dicts():
            label = ": ".join(filter(None, [row["condition"], row["model"]]))
            if mark := studio.pooled(metric, label, [row["condition"]], row["model"]):
                tip = f"{mark.tip}. Published: {shown(metric, row['published'])}"
                found.append(replace(mark, at=row["published"], tip=tip))
        theirs = [replace(mark, low=float(mark.at or 0)) for mark in found]
        if found:
            spec = marks.dots(found, metric, domain(metric, found + theirs))
            panels.append(Panel(metric.replace("_", " "), spec))
    cited = "; ".join(figures["citation"].unique(maintain_order=True))
    note = f"Dots are this run's figures, and diamonds the published ones. From: {cited}."
    return _chart(studio, "published", "Beside the published figures", note, panels)


def sections(studio: Studio) -> dict[str, list[Chart]]:
    everything = {
        "What keeps cooperation alive": [_defences(studio), *_cooperation(studio)],
        "Who lied": list(_honesty(studio)),
        "Who paid for it": [_archetypes(studio), *_gaps(studio)],
        "Who trusted whom": list(_trust(studio)),
        "Against the papers": [_published(studio)],
    }
    drawn = {title: [c for c in charts if c.panels] for title, charts in everything.items()}
    return {title: charts for title, charts in drawn.items() if charts}
