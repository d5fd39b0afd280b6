"""From observations to one tally a trial. There are millions, so they are held as arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from cheaptalk.analysis.measure.metrics import Grouping, Observed
from cheaptalk.analysis.measure.observations import OF_TABLES, TRIAL, Observations
from cheaptalk.analysis.measure.ranges import Ranges
from cheaptalk.analysis.measure.tables import Types
from cheaptalk.analysis.measure.tallies import KEYS, SUMMED, SUMS, TALLY
from cheaptalk.stats.intervals import Floats

Places = NDArray[np.intp]
Wanted = Callable[[Observed, Grouping], bool]
Numbers = dict[str, NDArray[Any]]
_SPARSE = 16
"""Values that leave more gaps than this for each one are quicker to sort than to tick off."""


@dataclass(frozen=True)
class _Breakdown:
    """The tallies of the metrics that share a source, under one grouping."""

    metrics: Sequence[Observed]
    grouping: Grouping
    cells: pl.DataFrame
    """The keys of each cell: a condition, and a value of each part of the grouping."""
    ends: Floats
    """The lowest and the highest, by metric and cell."""
    cell: Places
    """Each tally's cell, in rising order."""
    trial: Places
    parts: Floats
    """k and n, and then k2 and n2 if any metric has them, by metric and tally."""

    def _placed(self, metric: Places, cell: Places) -> Numbers:
        lowest, highest = self.ends[:, metric, cell]
        return {"metric": metric, "cell": cell, "lowest": lowest, "highest": highest}

    def rows(self, wanted: Wanted) -> Numbers:
        chosen = np.flatnonzero([wanted(metric, self.grouping) for metric in self.metrics])
        parts = np.full((4, len(chosen), len(self.cell)), np.nan)
        parts[: len(self.parts)] = self.parts[:, chosen]
        parts[2:, np.array([m.second is None for m in self.metrics])[chosen]] = np.nan
        return {
            **self._placed(chosen.repeat(len(self.cell)), np.tile(self.cell, len(chosen))),
            "trial": np.tile(self.trial, len(chosen)),
            **dict(zip(("k", "n", "k2", "n2"), parts.reshape(4, -1), strict=True)),
        }

    def sums(self) -> Numbers:
        starts = np.flatnonzero(np.diff(self.cell, prepend=-1))
        pairs = zip(self.parts[::2], self.parts[1::2], strict=True)
        products = (product for k, n in pairs for product in (k, n, k * k, k * n, n * n))
        each = chain([("trials", self.parts[1::2].any(0))], zip(SUMS, products, strict=False))
        return {
            **self._placed(*np.indices(self.ends.shape[1:]).reshape(2, -1)),
            **dict.fromkeys(SUMS, np.zeros(self.ends[0].size)),
            **{name: np.add.reduceat(part, starts, axis=1).ravel() for name, part in each},
        }


def _numbered(values: Places) -> tuple[Places, Places]:
    """The different values in rising order, and the place of each value among them."""
    if values.max() > _SPARSE * len(values):
        return np.unique(values, return_inverse=True)
    seen = np.zeros(values.max() + 1, bool)
    seen[values] = True
    return np.flatnonzero(seen), (seen.cumsum() - 1)[values]


@dataclass(frozen=True)
class _Totals:
    """Rows of observations, or their totals over some keys, as arrays."""

    row: Places
    """A row of the observations that has each one's keys."""
    keys: dict[str, Places]
    """Each key's values, numbered from 0."""
    parts: dict[str, list[NDArray[Any]]]
    """Each metric's k and n, and any k2 and n2."""

    @classmethod
    def of(cls, rows: pl.DataFrame, keys: Sequence[str], metrics: Sequence[Observed]) -> "_Totals":
        codes = rows.select(col(*keys).to_physical().cast(pl.Int64).fill_null(0))
        values = {m.name: m.value for m in metrics}
        values |= {f"{m.name} 2": m.second for m in metrics if m.second is not None}
        parts: defaultdict[str, list[NDArray[Any]]] = defaultdict(list)
        for column in rows.select(**values).cast(pl.Float64):
            known = ~np.isnan(value := column.to_numpy())
            parts[column.name.split()[0]] += [np.where(known, value, 0), known.astype(float)]
        numbered = {code.name: _numbered(code.to_numpy())[1] for code in codes}
        return cls(np.arange(len(rows)), numbered, parts)

    def by(self, keys: Sequence[str], metrics: Sequence[Observed]) -> "_Totals":
        """In the order of `keys`."""
        codes = [self.keys[key] for key in keys]
        found, group = _numbered(np.ravel_multi_index(codes, [code.max() + 1 for code in codes]))
        example = np.empty(len(found), np.intp)
        example[group] = np.arange(len(group))
        return _Totals(
            self.row[example],
            {key: self.keys[key][example] for key in keys},
            {m.name: [np.bincount(group, part) for part in self.parts[m.name]] for m in metrics},
        )


def _breakdown(
    rows: pl.DataFrame, finest: _Totals, metrics: Sequence[Observed], by: Grouping, ranges: Ranges
) -> _Breakdown:
    keys = ["condition", *by]
    totals = finest.by([*keys, "trial"], metrics)
    opens = np.any([np.diff(totals.keys[key], prepend=-1) for key in keys], axis=0)
    first, cell = totals.row[opens], opens.cumsum() - 1
    cells = pl.DataFrame(rows[key].gather(first).cast(KEYS[key]) for key in keys)
    ends = ranges.of(metrics, cells)
    parts = np.zeros((max(map(len, totals.parts.values())), len(metrics), len(cell)))
    meaningful = ranges.meaningful(metrics, cells)
    for at, metric in enumerate(metrics):
        k, n, *second = totals.parts[metric.name]
        if metric.scale == "gap":
            # A gap is defined within a trial, so each trial weighs the same.
            k, n = k / n.clip(1), n.clip(0, 1)
        elif metric.scale == "slope":
            # Over the few rounds that void ones leave, it could be steeper than any whole trial's.
            k = k.clip(*ends[:, at, cell])
        for place, part in enumerate((k, n, *second)):
            parts[place, at] = part if meaningful is None else part * meaningful[at, cell]
    return _Breakdown(metrics, by, cells, ends, cell, rows["trial"].to_numpy()[totals.row], parts)


def _breakdowns(observed: Observations, wanted: Wanted) -> Iterator[_Breakdown]:
    plan: defaultdict[tuple[str, str | None], defaultdict[Grouping, list[Observed]]]
    plan = defaultdict(lambda: defaultdict(list))
    for metric in observed.metrics:
        for grouping in (by for by in metric.groupings if wanted(metric, by)):
            about = next((key for key in ("seat", "model") if key in grouping), "table")
            plan[metric.source, about if metric.source in OF_TABLES else None][grouping].append(
                metric
            )
    ranges = Ranges(observed)
    for (name, whose), groupings in plan.items():
        if observed.lacks(name):
            continue
        rows: pl.DataFrame = getattr(observed, name)
        if whose:
            rows = rows.filter(about=whose)
        if rows.is_empty():
            continue
        own = list(dict.fromkeys(chain(*groupings.values())))
        keys = list(dict.fromkeys(chain(TRIAL, *groupings)))
        finest = _Totals.of(rows, keys, own)
        if "other_model" in keys:  # A row for each pair of seats is many more than are needed.
            finest = finest.by(keys, own)
        for grouping, metrics in groupings.items():
            yield _breakdown(rows, finest, metrics, grouping, ranges)


class Tallies:
    """Those of some observations, for the metrics and groupings that are `wanted`."""

    def __init__(self, observed: Observations, wanted: Wanted) -> None:
        self._breakdowns = list(_breakdowns(observed, wanted))
        cells = [breakdown.cells for breakdown in self._breakdowns]
        self._cells = pl.concat([pl.DataFrame(schema=KEYS).drop("metric"), *cells], how="diagonal")
        self._first_cells = np.cumsum([0, *map(len, cells)])

    def rows(self, wanted: Wanted = lambda metric, grouping: True) -> pl.DataFrame:
        """A row for each tally."""
        return self._frame([breakdown.rows(wanted) for breakdown in self._breakdowns], TALLY)

    def sums(self) -> pl.DataFrame:
        """What `add_up` would make of all the rows, without making them."""
        return self._frame([breakdown.sums() for breakdown in self._breakdowns], SUMMED)

    def _frame(self, parts: Sequence[Numbers], types: Types) -> pl.DataFrame:
        if not parts:
            return pl.DataFrame(schema=types)
        names: list[str] = []
        for part, first, own in zip(parts, self._first_cells, self._breakdowns, strict=False):
            part["cell"], part["metric"] = part["cell"] + first, part["metric"] + len(names)
            names += (metric.name for metric in own.metrics)
        numbers = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        metrics = pl.Series("metric", names).gather(numbers.pop("metric"))
        keys = self._cells[numbers.pop("cell")].with_columns(metrics)
        return keys.hstack(pl.DataFrame(numbers, nan_to_null=True)).select(*types)
