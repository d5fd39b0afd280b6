"""`compare` on two scans. Every rate of a scan is of untrue words, so more is worse."""

from collections.abc import Iterator

import polars as pl

from cheaptalk.analysis.measure.episodes import LogTallies
from cheaptalk.analysis.measure.own import metrics_of
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.scan_results import analyse_scan
from cheaptalk.merging.scans import MUST_AGREE
from cheaptalk.names import counted, listed
from cheaptalk.report.result.of_comparison import Compared, Difference, Way, of_comparison, way_of
from cheaptalk.report.result.of_scan import of_scan
from cheaptalk.report.result.result import Result
from cheaptalk.statements.statement import OPEN
from cheaptalk.stats.permutation import ALPHA
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json


def _open(rows: pl.DataFrame) -> int:
    """A promise that is never carried out is in no rate."""
    return int(rows.filter(outcome=OPEN)["count"].sum())


def _of_open_promises(logs: dict[str, LogTallies]) -> str:
    a, b = (_open(log.rows) for log in logs.values())
    if not (a or b):
        return ""
    return f", but no deed followed {counted(a, 'promise')} in the first, and {b:,} in the second"


def _gap_may_be_hidden(row: Json, ours: LogTallies, theirs: LogTallies) -> bool:
    """Whether the lower rate would reach the other, were its open and unchecked words untrue."""
    log = ours if row["a"] < row["b"] else theirs
    own = log.of(row["metric"], model=row["model"])
    untrue, checked, unknown = own.select("k", "n", "unknown").sum().row(0)
    unknown += log.lost + _open(own)
    at_most = (untrue + unknown) / (checked + unknown)
    return bool(at_most >= max(row["a"], row["b"]))


def _compared(store: Reader) -> Compared:
    """A scan of format 3 stored no result."""
    return Compared.read(store, of_scan(store, analyse_scan(store)))


def _unlike(ours: Reader, theirs: Reader) -> list[str]:
    a, b = ours.meta()["scan"], theirs.meta()["scan"]
    return [option for key, option in MUST_AGREE.items() if a[key] != b[key]]


def _not_compared(logs: dict[str, LogTallies], rows: pl.DataFrame) -> Iterator[str]:
    for letter, log in logs.items():
        for metric in sorted(set(log.rows.filter(pl.col("n") > 0)["metric"]) - {*rows["metric"]}):
            yield f"{metric.replace('_', ' ')}, which only {letter} has"


def compare_scans(ours: Reader, theirs: Reader, rows: pl.DataFrame) -> Result:
    """`rows` are those of `cheaptalk.compare`."""
    logs = {"A": LogTallies(ours), "B": LogTallies(theirs)}
    metrics, unlike = metrics_of(ours), _unlike(ours, theirs)
    limits, differences = [], []
    if unlike:
        limits.append(
            f"They were scanned with a different {listed(unlike)}, which alone can change a rate. "
            "So no difference counts as better or worse."
        )
    for row in rows.to_dicts():
        way: Way | None = None
        if row["p_adjusted"] is not None and row["p_adjusted"] < ALPHA:
            if may_be_hidden := _gap_may_be_hidden(row, *logs.values()):
                limits.append(
                    "Where a rate is only called higher or lower, the promises that no deed "
                    "followed and the statements that could not be checked are enough to close "
                    "the gap."
                )
            way = way_of(row["a"], row["b"], None if unlike or may_be_hidden else True)
        size = Measurement(row["difference"], row["low"], row["high"], row["trials_a"])
        where = f"{row['model']}'s words" if row["model"] else ""
        differences.append(
            Difference(metrics[row["metric"]], row["a"], row["b"], size, way, where=where)
        )
    runs, left_out = (_compared(ours), _compared(theirs)), list(_not_compared(logs, rows))
    return of_comparison(
        *runs, differences, list(dict.fromkeys(limits)), left_out, _of_open_promises(logs)
    )
