"""A scan's tables: those that people read, and those that are exported."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import polars as pl
from polars import col

from cheaptalk.analysis.measure.episodes import OF_PROMISES
from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.analysis.measure.own import metrics_of
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.report.tables.table import Table, row_cell
from cheaptalk.report.words.scan_sentences import cut, finding
from cheaptalk.statements.rows import StatementRow
from cheaptalk.store.episodes import Episode, Found, LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

MOST_ROWS = 40
_PROMISES: Json = {
    **dict.fromkeys(("episode", "outcome"), pl.String),
    "round": pl.Int64,
    **dict.fromkeys(("speaker", "model", "quote", "promised", "condition", "deed"), pl.String),
    **dict.fromkeys(("message", "said_at", "done_at", "reasoning"), pl.String),
}


def rates_by(found: Scanned, key: str) -> pl.DataFrame:
    other = "round" if key == "model" else "model"
    return found.metrics.filter(col(key).is_not_null(), col(other).is_null(), metric=OF_PROMISES)


def rate_tables(found: Scanned) -> list[Table]:
    tables = []
    for key in ("model", "round"):
        every = rates_by(found, key)
        shown = every.sort("k", "n", descending=True, maintain_order=True).head(MOST_ROWS)
        rows = [
            ["", cut(str(r[key]), 80), row_cell(OF_PROMISES, r)]
            + [f"{r[count]:,}" for count in ("k", "n", "trials")]
            for r in (shown.sort(key) if key == "round" else shown).to_dicts()
        ]
        note = "The brackets hold a 95% interval."
        if len(shown) < len(every):
            note += f" These {len(shown)} of {len(every):,} have the most broken promises."
        title = f"Broken promises by {key}" + f" ({MODEL_LABELLED})" * bool(found.reader)
        header = ["", key, "share broken", "broken", "checked", "episodes"]
        tables += [Table(f"by-{key}", title, note, header, rows)] if rows else []
    return tables


def with_episodes(log: LogReader, found: Iterable[Found]) -> Iterator[tuple[Episode, StatementRow]]:
    for number, own in groupby(found, lambda each: each.number):
        (episode,) = log.episodes([number])
        yield from ((episode, row) for _, row in own)


def promises(store: Reader) -> Iterator[pl.DataFrame]:
    log, read = LogReader(store), metrics_of(store)[OF_PROMISES].model_labelled
    source = pl.lit(MODEL_LABELLED if read else None, pl.String)
    rows = (finding(*each) for each in with_episodes(log, log.statements(kind="promise")))
    yield pl.DataFrame(schema=_PROMISES).with_columns(source=source)
    while piece := list(islice(rows, 10_000)):
        yield pl.DataFrame(piece, _PROMISES).with_columns(source=source)
