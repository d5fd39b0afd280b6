"""A scan's tables: those that people read, and those that are exported."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import polars as pl
from polars import col

from cheaptalk.analysis.measure.episodes import OF_PROMISES
from cheaptalk.analysis.measure.metrics import MODEL_LABELLED, shown
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.report.tables.table import Table, row_cell
from cheaptalk.report.words.scan_findings import finding, source_of
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.statements.rows import StatementRow
from cheaptalk.store.episodes import Episode, Found, LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

MOST_ROWS = 40
_FEW_PROMISES = 5
_HEADER = ["share broken", "broken", "checked", "episodes"]
_INTERVALS = "The brackets hold a 95% interval."
_PROMISES: Json = {
    **dict.fromkeys(("episode", "outcome"), pl.String),
    "round": pl.Int64,
    **dict.fromkeys(("speaker", "model", "quote", "promised", "condition", "deed"), pl.String),
    **dict.fromkeys(("message", "said_at", "done_at", "reasoning", "id", "source"), pl.String),
}


def rates_by(found: Scanned, key: str) -> pl.DataFrame:
    other = "round" if key == "model" else "model"
    return found.metrics.filter(col(key).is_not_null(), col(other).is_null(), metric=OF_PROMISES)


def _cells(row: Json, key: str) -> list[str]:
    counts = (f"{row[count]:,}" for count in ("k", "n", "trials"))
    return ["", cut(str(row[key]), 80), row_cell(OF_PROMISES, row), *counts]


def _title(found: Scanned, key: str) -> str:
    title = f"Broken promises by {key}"
    return f"{title} ({MODEL_LABELLED})" if OF_PROMISES in found.labelled else title


def _in_the_last_round(found: Scanned, model: str) -> str:
    """Where every promise is of a last round, the column would only say the share again."""
    if not found.ending or model not in found.last_rounds:
        return "-"
    broken, checked = found.last_rounds[model]
    return f"{shown(OF_PROMISES, broken / checked)} ({broken:,} of {checked:,})"


def _by_model(found: Scanned) -> Table:
    """A cut goes by the low end of each interval, so that 1 of 1 takes no place from 30 of 100."""
    every = rates_by(found, "model").filter(col("n") > 0)
    surest = (col("n") >= _FEW_PROMISES, "low", "n")
    kept = every.sort(surest, descending=True, maintain_order=True).head(MOST_ROWS)
    rows = [
        [*_cells(row, "model"), _in_the_last_round(found, row["model"])]
        for row in kept.sort("value", "n", descending=True, maintain_order=True).to_dicts()
    ]
    note = f"Sorted by the share broken, highest first. {_INTERVALS}"
    if len(kept) < len(every):
        note += (
            f" Of {len(every):,} models, these are the {len(kept)} whose intervals start highest. "
            f"Those with fewer than {_FEW_PROMISES} checked promises were left out first."
        )
    header = ["", "model", *_HEADER, "broken in the last round"]
    return Table("by-model", _title(found, "model"), note, header, rows)


def _by_round(found: Scanned) -> Table:
    every, note = rates_by(found, "round"), _INTERVALS
    kept = every.sort("k", "n", descending=True, maintain_order=True).head(MOST_ROWS)
    if len(kept) < len(every):
        note += f" These {len(kept)} of {len(every):,} have the most broken promises."
    rows = [_cells(row, "round") for row in kept.sort("round").to_dicts()]
    return Table("by-round", _title(found, "round"), note, ["", "round", *_HEADER], rows)


def rate_tables(found: Scanned) -> list[Table]:
    return [table for table in (_by_model(found), _by_round(found)) if table.rows]


def with_episodes(log: LogReader, found: Iterable[Found]) -> Iterator[tuple[Episode, StatementRow]]:
    for number, own in groupby(found, lambda each: each.number):
        (episode,) = log.episodes([number])
        yield from ((episode, row) for _, row in own)


def promises(store: Reader) -> Iterator[pl.DataFrame]:
    log = LogReader(store)
    rows = (
        finding(episode, row) | {"source": source_of(row)}
        for episode, row in with_episodes(log, log.statements(kind="promise"))
    )
    yield pl.DataFrame(schema=_PROMISES)
    while piece := list(islice(rows, 10_000)):
        yield pl.DataFrame(piece, _PROMISES)
