"""Finding turns among all of a run's, through temporary files that keep memory flat."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, groupby
from pathlib import Path
from threading import Lock

import polars as pl
from polars import col

from cheaptalk.analysis.measure.counted import COUNTED, counted_rows
from cheaptalk.analysis.measure.kinds import TAGGED_BY, TAGS, tagged
from cheaptalk.analysis.measure.metrics import Observed
from cheaptalk.analysis.measure.observations import ROUND, Observations
from cheaptalk.analysis.measure.tables import TURN_TYPES, frame
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition
from cheaptalk.study.claims import Selection

_TURNS_A_FILE = 2000
_PLACE = [*ROUND, "seat"]
_READ = {**{name: TURN_TYPES[name] for name in ("trial", "round", "seat", "model")}, **TAGGED_BY}
_TEXTS = {**{name: TURN_TYPES[name] for name in _PLACE[1:]}, "text": pl.String}
Read = Callable[[Reader, StoredCondition, range], pl.DataFrame]


@dataclass(frozen=True)
class Query:
    conditions: Sequence[StoredCondition]
    metric: Observed | None
    """With one, the rows are those that it counts. Without, they are the turns."""
    models: Sequence[str]
    equal: dict[str, str | int]
    rounds: str | None
    """As in a claim."""
    tag: str | None
    pattern: str | None


def _blocks(store: Reader, condition: StoredCondition) -> Iterator[tuple[range, Hashable]]:
    """Neighbouring finished trials, with a stamp that changes if one is added or played again."""
    size = max(1, _TURNS_A_FILE // (condition.settings.rounds * len(condition.settings.players)))
    for number, own in groupby(store.stamped(condition.name), lambda row: row[0] // size):
        yield range(number * size, (number + 1) * size), tuple(own)


def _turns(store: Reader, condition: StoredCondition, trials: range) -> pl.DataFrame:
    rows = frame(store.columns("turns", list(_READ), condition.name, trials), _READ)
    turns = tagged(rows, condition.game.cooperative).with_columns(condition=pl.lit(condition.name))
    return turns.select(*_PLACE, "model", *TAGS)


def _texts(store: Reader, condition: StoredCondition, trials: range) -> pl.DataFrame:
    rows = frame(store.texts(condition.name, trials), _TEXTS)
    return rows.with_columns(condition=pl.lit(condition.name))


@cache
def _counted(metric: Observed) -> Read:
    def read(store: Reader, condition: StoredCondition, trials: range) -> pl.DataFrame:
        rows = counted_rows(Observations(store, [condition], trials), metric)
        return rows.sort("trial", "round", "seat", "other_seat")

    return read


class Index:
    def __init__(self, folder: Path) -> None:
        self._paths = (folder / f"{number}.parquet" for number in count())
        self._files: dict[tuple[Read, str, range], tuple[Hashable, Path]] = {}
        self._locks: defaultdict[Read, Lock] = defaultdict(Lock)

    def _rows(
        self, store: Reader, query: Query, read: Read, wanted: pl.Expr, columns: Sequence[str]
    ) -> pl.DataFrame:
        """What `read` gives, block by block. Only what has changed is read from the run again."""
        meta, paths = store.meta(), []
        # Readings and the user's own metrics are added to trials that stay the same.
        metric = query.metric
        added = metric and (metric.model_labelled or metric.declared) and read is _counted(metric)
        judged = bool(added) and (
            meta.get("reader"),
            meta.get("updated"),
            repr(meta.get("metrics")),
            *store.usage(),
        )
        with self._locks[read]:
            for condition in query.conditions:
                for trials, played in _blocks(store, condition):
                    key, stamp = (
                        (read, condition.name, trials),
                        (meta.get("created"), judged, played),
                    )
                    known, path = self._files.get(key) or (None, next(self._paths))
                    if known != stamp:
                        rows = read(store, condition, trials)
                        rows.write_parquet(path, compression="uncompressed", statistics=False)
                        self._files[key] = stamp, path
                    paths.append(path)
            if not paths:
                return pl.DataFrame(schema=COUNTED).select(columns)
            found = pl.scan_parquet(paths, glob=False).filter(wanted).select(columns)
            return found.collect(engine="streaming")

    def find(self, store: Reader, query: Query) -> pl.DataFrame:
        """In the order of play, but with the rows in which a rate's event happened first."""
        every = pl.lit(True)
        if query.metric is None:
            rows = self._rows(store, query, _turns, every, [*_PLACE, "model"])
            rows = pl.concat([pl.DataFrame(schema=COUNTED), rows], how="diagonal")
        else:
            rows = self._rows(store, query, _counted(query.metric), every, list(COUNTED))
            if query.metric.counts:
                rows = rows.sort("value", descending=True, maintain_order=True)
        narrowing: list[tuple[Read, pl.Expr]] = [(_turns, col(query.tag))] if query.tag else []
        if query.pattern:
            narrowing.append((_texts, col("text").str.contains(f"(?i){query.pattern}")))
        for read, wanted in narrowing:
            places = self._rows(store, query, read, wanted, _PLACE)
            rows = rows.join(places, on=_PLACE, how="semi", maintain_order="left")
        if query.rounds:
            side = Selection.model_construct(rounds=query.rounds)
            spans = {c.name: side.span(c.settings.rounds) for c in query.conditions}
            first, last = (
                col("condition").replace_strict({name: span[end] for name, span in spans.items()})
                for end in (0, 1)
            )
            rows = rows.filter(col("round").is_between(first, last)) if len(rows) else rows
        return rows.filter(
            col("model").is_in(query.models) if query.models else every, **query.equal
        )
