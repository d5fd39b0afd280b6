"""What `compare` found, as a table for each game and seating."""

from dataclasses import replace

import polars as pl

from cheaptalk.analysis.measure.metrics import METRICS, Metric, Scale, shown
from cheaptalk.names import counted
from cheaptalk.report.tables.table import Table, cell
from cheaptalk.report.tables.whole_run import p_cell
from cheaptalk.report.words.rivals import SAME_SEATS, or_the_seat
from cheaptalk.report.words.terms import capital
from cheaptalk.store.rows import Json

_HEADER = ["model", "metric", "A", "B", "A minus B", "p", "adjusted p"]
_READING = (
    "A difference is too large to be chance if its adjusted p is under 0.05. That p allows for the "
    "number of rows printed (Holm's correction). The brackets hold the 95% interval of the "
    "difference's size, which is wide on purpose and can include 0 beside a small p. It does not "
    "allow for the number of rows, so it can also leave out 0 beside a large one."
)


def _who(row: Json) -> str:
    ids = " minus ".join(dict.fromkeys(filter(None, [row["model_id"], row["model_id_b"]])))
    named = " ".join(dict.fromkeys(filter(None, [row["model"], ids])))
    return named or ("A minus B" if row["paired"] else "all")


def _note(rows: list[Json]) -> str:
    row, said = rows[0], []
    if row["game_a"] != row["game_b"]:
        said.append("The games differ, so their payoffs are on different scales.")
    if row["paired"]:
        said.append(
            f"A and B played in the same trials, at tables with "
            f"{counted(row['seats_a'], 'seat')} for A and {row['seats_b']} for B."
        )
    else:
        said.append("A and B are from separate trials, so anything else that differs counts too.")
    if row["unlike_seats"]:
        said.append(f"{capital(or_the_seat(row['unlike_seats']))}.")
    if any(each["seats_matched"] for each in rows):
        said.append(f"{SAME_SEATS}, except from the metrics that count adversaries too.")
    if row["conditions_a"] + row["conditions_b"] > 2:
        said.append(
            f"A covers {counted(row['conditions_a'], 'condition')}, and B {row['conditions_b']}."
        )
    return " ".join([*said, _READING])


def _cells(row: Json) -> list[str]:
    scale: Scale = "rate" if row["is_rate"] else "number"
    known = METRICS.get(row["metric"], Metric(row["metric"], scale=scale))
    metric = replace(known, model_labelled=bool(row["source"]))
    return [
        _who(row),
        metric.label,
        *(shown(metric, row[side]) for side in "ab"),
        cell(metric, row["difference"], row["low"], row["high"], difference=True),
        *(p_cell(row[p]) for p in ("p", "p_adjusted")),
    ]


def comparison_tables(rows: pl.DataFrame, a: str, b: str) -> list[Table]:
    tables = []
    for part in rows.partition_by("game_a", "game_b", "seats_a", "seats_b"):
        own = part.to_dicts()
        title = f"A: {a} ({own[0]['game_a']})    B: {b} ({own[0]['game_b']})"
        tables.append(Table("compare", title, _note(own), _HEADER, list(map(_cells, own))))
    return tables
