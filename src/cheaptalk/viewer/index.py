"""Finding turns among all of a run's, through temporary files that keep memory flat."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, groupby
from pathlib import Path
from threading import Lock

import polars as pl
from polars import col

from cheaptalk.analysis.counted import COUNTED, counted_rows
from cheaptalk.analysis.kinds import TAGGED_BY, TAGS, tagged
from cheaptalk.analysis.metrics import Observed
from cheaptalk.analysis.observations import ROUND, Observations
from cheaptalk.analysis.tables import TURN_TYPES, frame
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition

_TURNS_A_FILE = 2000
_PLACE = [*ROUND, "seat"]
_READ = {name: TURN_TYPES[name] for name in ("trial", "round", "seat", "model", *TAGGED_BY)}


@dataclass(frozen=True)
class Query:
    conditions: Sequence[StoredCondition]
    metric: Observed | None
    """With one, the rows are those that it counts. Without, they are the turns."""
    models: Sequence[str]
    equal: dict[str, str | int]
    tag: str | None
    pattern: str | None


def _blocks(store: Reader, condition: StoredCondition) -> Iterator[tuple[range, Hashable]]:
    """Neighbouring finished trials, with a stamp that changes if one is added or played again."""
    size = max(1, _TURNS_A_FILE // (condition.settings.rounds * len(condition.settings.players)))
    for number, own in groupby(store.stamped(condition.name), lambda row: row[0] // size):
        yield range(number * size, (number + 1) * size), tuple(own)


def _turns(store: Reader, condition: StoredCondition, trials: range) -> pl.DataFrame:
    rows = store.turns_with_text(list(_READ), condition.name, trials)
    turns = tagged(frame(rows, _READ | {"text": pl.String}), condition.game.cooperative)
    return turns.with_columns(condition=pl.lit(condition.name)).select(
        *_PLACE, "model", *TAGS, "text"
    )


def _counted(
    metric: Observed, store: Reader, condition: StoredCondition, trials: range
) -> pl.DataFrame:
    rows = counted_rows(Observations(store, [condition], trials), metric)
    return rows.sort("trial", "round", "seat", "other_seat")


class Index:
    def __init__(self, folder: Path) -> None:
        self._paths = (folder / f"{number}.parquet" for number in count())
        self._files: dict[tuple[Observed | None, str, range], tuple[Hashable, Path]] = {}
        self._lock = Lock()

    def _scans(
        self, store: Reader, query: Query, metric: Observed | None
    ) -> Iterator[pl.LazyFrame]:
        """The turns, or a metric's rows, block by block. Only what has changed is read again."""
        read: Callable[..., pl.DataFrame] = partial(_counted, metric) if metric else _turns
        meta = store.meta()
        # A judge adds readings to trials that stay the same.
        judged = metric and metric.model_labelled and (meta.get("reader"), *store.usage())
        for condition in query.conditions:
            for trials, played in _blocks(store, condition):
                key, stamp = (metric, condition.name, trials), (meta.get("created"), judged, played)
                known, path = self._files.get(key) or (None, next(self._paths))
                if known != stamp:
                    rows = read(store, condition, trials)
                    rows.write_parquet(path, compression="uncompressed", statistics=False)
                    self._files[key] = stamp, path
                yield pl.scan_parquet(path, glob=False)

    def _turns(self, store: Reader, query: Query) -> pl.DataFrame:
        found = []
        with self._lock:
            for turns in self._scans(store, query, None):
                if query.tag:
                    turns = turns.filter(query.tag)
                if query.pattern:
                    turns = turns.filter(col("text").str.contains(f"(?i){query.pattern}"))
                found.append(turns.select(*_PLACE, "model").collect())
        return pl.concat([pl.DataFrame(schema=COUNTED), *found], how="diagonal")

    def find(self, store: Reader, query: Query) -> pl.DataFrame:
        """In the order of play, but with the rows in which a rate's event happened first."""
        if query.metric is None:
            rows = self._turns(store, query)
        else:
            with self._lock:
                parts = [part.collect() for part in self._scans(store, query, query.metric)]
            rows = pl.concat([pl.DataFrame(schema=COUNTED), *parts])
            if query.tag or query.pattern:
                turns = self._turns(store, query)
                rows = rows.join(turns, on=_PLACE, how="semi", maintain_order="left")
            if query.metric.counts:
                rows = rows.sort("value", descending=True, maintain_order=True)
        wanted = col("model").is_in(query.models) if query.models else pl.lit(True)
        return rows.filter(wanted, **query.equal)
