"""A rank's charts: each trait's ranges and values, and a heat map of who exploits whom."""

import math
from collections.abc import Iterator
from dataclasses import replace

from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.ranking.board import Rank
from cheaptalk.analysis.ranking.lineup import own
from cheaptalk.analysis.ranking.mixes import GAP, Mix
from cheaptalk.analysis.ranking.order import Place, Ranked
from cheaptalk.names import listed
from cheaptalk.report.charts import marks
from cheaptalk.report.charts.lettering import part_of
from cheaptalk.report.charts.marks import Chart, Mark, Panel
from cheaptalk.report.charts.plotter import NEUTRAL, Plotter, domain
from cheaptalk.report.tables.mixes import how_it_was_played, verdict_words
from cheaptalk.report.words.mixes import game_words
from cheaptalk.report.words.numbers import amount, evidence
from cheaptalk.report.words.ranks import RANGES, caveats, span
from cheaptalk.store.rows import Json
from cheaptalk.study.claims import Selection

_SHADES = ("#5fb0d6", "#f6f3ec", "#eb9a5c")
_IN_A_CELL = {"exploits": "gains", "exploited": "loses", "even": "even", "unclear": "?"}


def _ends(found: Measurement) -> Json:
    return {key: round(getattr(found, key), 4) for key in ("value", "low", "high")}


def _value_mark(plotter: Plotter, rank: Rank, ranked: Ranked, place: Place) -> Mark:
    trait, found, name = ranked.trait, place.measured, rank.names[place.alias]
    conditions = own(place.alias, rank.lineup.traits[trait.name].conditions)
    turns = Selection(conditions=conditions, model=place.alias)
    beside = list(caveats(trait, place.conduct, found.value))
    return Mark(
        label=f"{name} (it {listed(beside)})" if beside else name,
        colour=plotter.colours.get(place.alias, NEUTRAL),
        **_ends(found),
        text=amount(trait.scale, found.value),
        tip=f"{name}: rank {span(place)}, {trait.scale.label} {evidence(trait.scale, found)}",
        link=plotter.links.to_selection(trait.metric, turns),
        trials=found.trials,
    )


def _range_mark(value: Mark, place: Place) -> Mark:
    middle = (place.rank_low + place.rank_high) / 2
    return replace(value, value=middle, low=place.rank_low, high=place.rank_high, text=span(place))


def rank_charts(plotter: Plotter, rank: Rank) -> list[Chart]:
    ranges, values = [], []
    for ranked in (each for each in rank.ranked if each.places):
        found = [_value_mark(plotter, rank, ranked, place) for place in ranked.places]
        scale, last = ranked.trait.scale, len(found)
        values.append(Panel(ranked.trait.title, marks.dots(found, scale, domain(scale, found))))
        spans = list(map(_range_mark, found, ranked.places))
        ranges.append(Panel(ranked.trait.title, marks.spans(spans, last)))
    return [
        Chart("ranks", "The rank of each player, in each trait", RANGES, ranges),
        Chart("rank-values", "The values behind the ranks", "", values),
    ]


def _cell(plotter: Plotter, rank: Rank, mix: Mix) -> Mark:
    found, (alone, among, _), verdict = mix.measured, mix.pairing, rank.verdicts[mix.pairing]
    return Mark(
        label=rank.names[alone],
        colour=NEUTRAL,
        **_ends(found),
        text=f"{shown(GAP, found.value, signed=True)}\n{_IN_A_CELL[verdict]}",
        tip=f"{rank.names[alone]} alone among {rank.names[among]}: {verdict_words(rank, mix)}, "
        f"payoff gap {evidence(GAP, found)}",
        link=plotter.links.to_rows(GAP, mix.pairing.conditions, alone),
        at=rank.names[among],
        trials=found.trials,
    )


def _heat_maps(plotter: Plotter, rank: Rank) -> Iterator[Panel]:
    """Where there are too many columns for one panel, each has an equal part of them."""
    names = list(rank.names.values())
    across = math.ceil(len(names) / math.ceil(len(names) / marks.GRID_SIDE))
    parts = [names[at : at + across] for at in range(0, len(names), across)]
    for game in rank.lineup.games:
        mixes = [mix for mix in rank.met if mix.pairing.game == game and len(mix.sets.counted)]
        cells = [_cell(plotter, rank, mix) for mix in mixes]
        for number, columns in enumerate(parts, 1):
            if part := [cell for cell in cells if cell.at in columns]:
                widest = max(mix.sets.highest for mix in mixes) or 1
                spec = marks.grid(part, (-widest, 0, widest), {n: n for n in names}, _SHADES)
                spec["description"] = how_it_was_played(game, mixes)
                yield Panel(part_of(game_words(game), number, len(parts)), spec)


def mixes_chart(plotter: Plotter, rank: Rank) -> Chart:
    note = (
        "Each cell is the payoff gap of the row's player, alone among copies of the column's. It "
        "gains or loses where that is shown, and a ? is unclear."
    )
    return Chart(
        "mixes",
        "What a lone player earns among copies of another",
        note,
        list(_heat_maps(plotter, rank)),
    )
