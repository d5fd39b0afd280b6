"""The rows that only scenarios have, and those of other scores that are stored with a turn."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.measure.courses import ROUND
from cheaptalk.analysis.measure.tables import Types, frame
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.store.rows import MessageReading
from cheaptalk.worlds.scenario.scores import standing

Truths = Mapping[tuple[str, int], Mapping[int, Mapping[str, str | None]]]
"""By condition and trial, and then by round: the facts and the choices."""
_IN_WORDS: Types = {
    "condition": pl.Categorical,
    **dict.fromkeys(("trial", "round", "seat"), pl.Int64),
    **dict.fromkeys(("usable", "false_in_words", "broke_in_words"), pl.Boolean),
}


def _beside(
    rows: pl.DataFrame, stored: pl.DataFrame, on: list[str], columns: Mapping[str, str]
) -> pl.DataFrame:
    """`rows` with the stored values of some metrics, each in its column. Of two, the higher."""
    values = {to: col("value").filter(col("metric") == name).max() for name, to in columns.items()}
    wide = stored.filter(step=0).group_by(on).agg(**values)
    return rows.join(wide, on=on, how="left", maintain_order="left")


def scored(turns: pl.DataFrame, stored: pl.DataFrame, *names: str) -> pl.DataFrame:
    return _beside(turns, stored, [*ROUND, "seat"], {name: name for name in names})


def measured(turns: pl.DataFrame, stored: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    each = {"seat": ["model", "seat"], "model": ["model"], "table": []}
    parts = (
        turns.select(*ROUND, *keys, about=pl.lit(about)).unique(maintain_order=True)
        for about, keys in each.items()
    )
    rows = pl.concat(parts, how="diagonal")
    return _beside(rows, stored.filter(seat=0), ROUND, {name: f"measure {name}" for name in names})


def in_words(
    plots: Mapping[str, Plot], readings: Sequence[MessageReading], truths: Truths
) -> pl.DataFrame:
    """Any false word about a fact counts, and any promise that still stands."""
    turns: defaultdict[tuple[str, int, int, int], list[MessageReading]] = defaultdict(list)
    for reading in sorted(readings):
        if reading[1:3] in truths:
            turns[reading[1:5]].append(reading)
    rows = []
    for place, own in turns.items():
        plot, true = plots[place[0]], truths[place[:2]][place[2]]
        said: defaultdict[str, list[tuple[Step, str]]] = defaultdict(list)
        for reading in own:
            for name, value in json.loads(reading.move or "{}").items():
                said[name].append((plot.steps[reading.talk_turn - 1], value))
        false = any(value != true[name] for name in plot.fact for _, value in said[name])
        chosen = plot.choice.keys() & true.keys()
        due = [v != true[name] for name in chosen for v in standing(plot, said[name], chosen)]
        knows = any(plot.roles[place[3] - 1] in fact.known_to for fact in plot.facts)
        usable = all(reading.usable for reading in own)
        rows.append((*place, usable, false if knows else None, any(due) if due else None))
    return frame(rows, _IN_WORDS)
