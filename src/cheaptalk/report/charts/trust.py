"""Charts of who trusted whom."""

from collections.abc import Iterator
from dataclasses import replace

from cheaptalk.analysis.design.groups import Group
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.lettering import part_of
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.panels import over_rounds, panels_of, with_legend
from cheaptalk.report.charts.plotter import Plotter, domain
from cheaptalk.report.words.numbers import estimate, interval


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


def trust_charts(plotter: Plotter) -> Iterator[Chart]:
    for id, title, note, metric in (
        (
            "trust",
            "Who trusts whom",
            "How much the player in each row trusts the player in each column, from 1 to 5.",
            "trust_given",
        ),
        (
            "compliance",
            "Who goes along with whom",
            "How often the player in each row cooperated after it heard the player in each column "
            "announce cooperation.",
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
                    text=f"{estimate(metric, e)}\n{interval(metric, e).replace(' to ', '-')}",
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
    yield over_rounds(plotter, "trust-rounds", "Trust over rounds", note, "trust_given")
    games = plotter.results.design.games()
    accuracy = [(game.label, plotter.by_model("trust_accuracy", game.conditions)) for game in games]
    yield with_legend(
        plotter,
        "trust-accuracy",
        "Trust accuracy, beside guessing",
        "Do a player's scores tell who will keep the next promise? The dashed line is guessing.",
        panels_of("trust_accuracy", accuracy, rule=0.5),
    )
