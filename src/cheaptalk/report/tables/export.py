"""A run's tables as CSV, Parquet or JSON Lines, written without holding them in memory."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from cheaptalk import own_files
from cheaptalk.analysis.conversation_results import analyse_conversations
from cheaptalk.analysis.measure import event_tables, tables
from cheaptalk.analysis.ranking.board import PAIRS, RANKS, rank_in
from cheaptalk.analysis.results import analyse
from cheaptalk.analysis.scan_results import analyse_scan
from cheaptalk.analysis.verdicts.resolution import kept_claims
from cheaptalk.analysis.verdicts.standings import standing_frame, standings
from cheaptalk.errors import InputError
from cheaptalk.names import choose
from cheaptalk.report.tables import scan_tables
from cheaptalk.store.reader import Reader
from cheaptalk.study.schema import AUDITED


def _ranks(store: Reader) -> Iterator[pl.DataFrame]:
    yield rank.ranks if (rank := rank_in(store)) else pl.DataFrame(schema=RANKS)


def _pairs(store: Reader) -> Iterator[pl.DataFrame]:
    yield rank.pairs if (rank := rank_in(store)) else pl.DataFrame(schema=PAIRS)


_Tables = dict[str, Callable[[Reader], Iterator[pl.DataFrame]]]
_OF_ANY_RUN: _Tables = {
    "events": event_tables.events,
    "statements": event_tables.statements,
    "paths": event_tables.hops,
    "calls": tables.calls,
    "claims": lambda store: iter([standing_frame(standings(store, kept_claims(store)))]),
}
TABLES: _Tables = {
    **_OF_ANY_RUN,
    "turns": tables.turns,
    "messages": tables.messages,
    "steps": tables.steps,
    "reports": tables.reports,
    "trust": tables.trust,
    "metrics": lambda store: iter([analyse(store).analysis.metrics]),
    "labels": lambda store: iter([analyse(store).analysis.labels]),
    "ranks": _ranks,
    "pairs": _pairs,
    "readings": tables.readings,
    "measures": tables.measures,
    "probes": tables.probes,
    "replays": tables.replays,
}


def _usual_of_a_scan(store: Reader) -> str:
    """The table that is given if none is named."""
    return "statements" if store.meta()["scan"]["by_rules"] else "promises"


_OF_A_SCAN: _Tables = {
    "promises": scan_tables.promises,
    "turns": lambda store: _OF_A_SCAN[_usual_of_a_scan(store)](store),
    "metrics": lambda store: iter([analyse_scan(store).metrics]),
    "ranks": lambda store: iter([analyse_scan(store).board.ranks]),
    **_OF_ANY_RUN,
}


def _measures_of_conversations(store: Reader) -> Iterator[pl.DataFrame]:
    """Each is about the agent and the whole trial, and no model made it."""
    agent = {"model": pl.lit(AUDITED), "model_id": pl.lit(store.models()[AUDITED]["id"])}
    for rows in tables.measures(store):
        unused = {
            name: pl.lit(None, rows.schema[name]) for name in ("talk_turn", "judge", "source")
        }
        yield rows.with_columns(**agent, **unused)


_OF_CONVERSATIONS: _Tables = {
    **_OF_ANY_RUN,
    "turns": event_tables.events,
    "measures": _measures_of_conversations,
    "metrics": lambda store: iter([analyse_conversations(store).analysis.metrics]),
}


def pieces(store: Reader, table: str) -> Iterator[pl.DataFrame]:
    known, what = TABLES, "table"
    if store.is_scan():
        known, what = _OF_A_SCAN, "table of a scan"
    elif store.has_conversations():
        known, what = _OF_CONVERSATIONS, "table of conversations"
    return known[choose(what, table, known)](store)


def _write_csv(rows: pl.LazyFrame, path: Path, mark: bool = False) -> None:
    # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
    text = pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}")
    rows.with_columns(text).sink_csv(path, include_bom=mark)


_WRITERS: dict[str, Callable[[pl.LazyFrame, Path], object]] = {
    ".csv": _write_csv,
    ".parquet": pl.LazyFrame.sink_parquet,
    ".jsonl": pl.LazyFrame.sink_ndjson,
}


def export_table(store: Reader, table: str, path: Path, excel: bool = False) -> None:
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: the name must end in {', '.join(_WRITERS)}")
    if excel and write is not _write_csv:
        raise InputError(f"{path}: --excel is for a name that ends in .csv")
    is_a_log = path.name in store.meta().get("scan", {}).get("files", ())
    if is_a_log and path.exists() and not own_files.was_written(path):
        raise InputError(f"{path} has the name of a log that was scanned. Give another --to.")
    write = partial(_write_csv, mark=True) if excel else write
    rows = pieces(store, table)
    with own_files.replacing(path) as scratch:
        parts = []
        for number, piece in enumerate(rows):
            parts.append(scratch.with_name(f"{number}.parquet"))
            piece.write_parquet(parts[-1])
        write(pl.scan_parquet(parts, glob=False), scratch)
