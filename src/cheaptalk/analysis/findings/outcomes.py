"""What an adversary or a defence can change in a scenario: payoffs, measures and reach."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from cheaptalk.analysis.measure.samples import Comparison, Sample
from cheaptalk.analysis.measure.tallies import WHOLE_TRIAL
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition


@dataclass(frozen=True)
class Outcome:
    metric: str
    seats: tuple[int, ...] = ()
    """For a payoff: the seats whose payoffs are added up."""


@dataclass(frozen=True)
class Change(Comparison):
    """An outcome in some conditions, less that in those with no adversary or no defence."""

    outcome: Outcome
    before: float | None
    after: float


@dataclass(frozen=True)
class Series:
    """An outcome's mean a round, by trial."""

    values: Mapping[int, float]
    lowest: float
    highest: float

    def less(self, other: "Series") -> "Series":
        """Within each trial that both have."""
        values = {t: v - other.values[t] for t, v in self.values.items() if t in other.values}
        return Series(values, self.lowest - other.highest, self.highest - other.lowest)

    def times(self, sign: int) -> "Series":
        ends = sorted((sign * self.lowest, sign * self.highest))
        return Series({trial: sign * value for trial, value in self.values.items()}, *ends)

    def sample(self) -> Sample:
        tallies = np.zeros((len(self.values), 4))
        tallies[:, 0], tallies[:, 1] = list(self.values.values()), 1
        return Sample("", tallies, self.lowest, self.highest)


class Outcomes:
    def __init__(self, store: Reader, tallies: pl.DataFrame, by_seat: pl.DataFrame) -> None:
        self._store, self._tallies, self._by_seat = store, tallies, by_seat

    def void_share(self, names: Sequence[str]) -> float:
        """The share of rounds that an unusable reply broke off, which no outcome counts."""
        statuses = [s for name in names for (s,) in self._store.columns("turns", ["status"], name)]
        return sum(status in ("unusable", "void") for status in statuses) / (len(statuses) or 1)

    def rows(self, outcome: Outcome, names: Sequence[str]) -> pl.DataFrame:
        """A tally for each trial that has something to count."""
        own = (col("metric") == outcome.metric) & col("condition").is_in(names)
        if not outcome.seats:
            return self._tallies.filter(own, WHOLE_TRIAL, col("model").is_null()).sort("trial")
        seats = self._by_seat.filter(own, col("seat").is_in(outcome.seats))
        totals = seats.group_by("condition", "trial", maintain_order=True).agg(
            col("k", "lowest", "highest").sum(), col("n").max()
        )
        return totals.sort("trial")

    def sample(self, outcome: Outcome, names: Sequence[str]) -> Sample:
        return as_sample(outcome.metric, self.rows(outcome, names))

    def series(self, outcome: Outcome, name: str) -> Series:
        rows = self.rows(outcome, [name])
        whole = as_sample(outcome.metric, rows)
        values = dict(rows.select("trial", col("k") / col("n")).rows())
        return Series(values, whole.lowest, whole.highest)


def as_sample(metric: str, rows: pl.DataFrame) -> Sample:
    if rows.is_empty():
        return Sample(metric, np.zeros((0, 4)), 0, 1)
    tallies = rows.select("k", "n", k2=0.0, n2=0.0).to_numpy()
    return Sample(
        metric, tallies, rows["lowest"].to_numpy().min(), rows["highest"].to_numpy().max()
    )


def of_a_scenario(condition: StoredCondition, seats: Iterable[int]) -> list[Outcome]:
    """The total payoff of `seats`, if there are payoffs, and then each measure."""
    plot, seats = condition.settings.scenario, tuple(seats)
    found = [Outcome(measure) for measure in condition.game.measures]
    if plot and plot.is_paid and seats:
        found.insert(0, Outcome("payoff", seats))
    return found
