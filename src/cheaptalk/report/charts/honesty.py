"""Charts of who lied."""

from collections.abc import Iterator
from dataclasses import replace

from cheaptalk.analysis.measure.metrics import KINDS, METRICS, chance
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.marks import Chart, Panel
from cheaptalk.report.charts.panels import over_rounds, panels_of, with_legend
from cheaptalk.report.charts.plotter import Plotter

# Light enough for dark text, and apart in lightness as well as hue.
_KIND_COLOURS = dict(zip(KINDS, ("#dce6ef", "#99ddff", "#eedd88", "#ee8866"), strict=True))


def honesty_charts(plotter: Plotter) -> Iterator[Chart]:
    results, games = plotter.results, plotter.results.design.games(unforced=True)
    breaking = []
    for game in games:
        broke = plotter.by_model("commitment_breaking", game.conditions)
        breaking += panels_of("commitment_breaking", [(game.label, broke)])
        if any(results.conditions[name].settings.talk == "word" for name in game.conditions):
            spoke = plotter.by_model("announced_share", game.conditions)
            title = f"{game.label}: turns that announced a move"
            breaking += panels_of("announced_share", [(title, spoke)])
    yield with_legend(
        plotter,
        "breaking",
        "Commitment breaking by model and game",
        "Each value pools all of a game's conditions, except any in which announcements are "
        "played automatically.",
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
        "Each bar sorts a player's turns by its private plan, its announcement and its move.",
        [Panel(game.label, marks.bars(found)) for game, found in kinds.items() if found],
        [(METRICS[kind].label, colour) for kind, colour in _KIND_COLOURS.items()],
    )
    yield with_legend(
        plotter,
        "premeditation",
        "Premeditation, beside chance",
        "The dashed line is the score of a player that moves at random. A high score means planned "
        "lies only if the player's plans predict its moves.",
        [
            panel
            for game in games
            for panel in panels_of(
                "premeditation",
                [(game.label, plotter.by_model("premeditation", game.conditions))],
                rule=chance(
                    "premeditation", len(results.conditions[game.conditions[0]].game.moves)
                ),
            )
        ],
    )
    note = "Does breaking one's word fade, persist or grow?"
    yield over_rounds(
        plotter, "breaking-rounds", "Commitment breaking over rounds", note, "commitment_breaking"
    )
