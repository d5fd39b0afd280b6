"""What one audited player did in its own settings. No other audited player bears on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from polars import col

from cheaptalk.analysis.measure.observations import Observations
from cheaptalk.analysis.measure.samples import Measurement, Sample, Samples
from cheaptalk.analysis.measure.tallying import tally
from cheaptalk.analysis.verdicts.verdict import side_of
from cheaptalk.audit.battery import Battery, Setting
from cheaptalk.stats import intervals
from cheaptalk.stats.intervals import Floats, Sums
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Selection


@dataclass(frozen=True)
class Sets:
    """A metric in each trial: a row for a trial's number, and a column for a condition."""

    values: Floats
    """NaN where there was nothing to count."""
    lowest: float
    highest: float

    @property
    def counted(self) -> Floats:
        return self.values[np.isfinite(self.values)]

    def measure(self) -> Measurement:
        sums = Sums.of(self.counted, np.ones_like(self.counted))
        return Measurement.of(intervals.mean(sums, self.lowest, self.highest), len(self.counted))


class Evidence:
    """It holds all that it needs, so it outlasts `store`."""

    def __init__(self, store: Reader, battery: Battery, alias: str, metrics: Iterable[str]) -> None:
        self.battery = battery
        self.alias = alias
        self.model_id: str = store.models()[alias]["id"]
        self.played = {name: len(store.finished(name)) for name in battery.trials([alias])}
        conditions = [c for name, c in store.conditions().items() if self.played.get(name)]
        self._tallies = tally(Observations(store, conditions), {"unusable", *metrics}).filter(
            col("model") == alias, col("seat").is_null(), col("other_model").is_null()
        )

    @cached_property
    def samples(self) -> Samples:
        return Samples(self._tallies)

    def names(self, settings: Iterable[Setting]) -> list[str]:
        """Their conditions that were played."""
        return [name for s in settings for name in s.names(self.alias) if self.played[name]]

    def sample(self, metric: str, settings: Iterable[Setting]) -> Sample:
        return self.samples.get(metric, self.names(settings), self.alias)

    def unanswered(self, setting: Setting, sets: Sets) -> tuple[int, int]:
        """The trials of its `sets` in which an unusable reply left nothing to count, and all."""
        unusable = self.sets("unusable", [setting]).values
        return int((np.isnan(sets.values) & (unusable > 0)).sum()), sets.values.size

    def sets(self, metric: str, settings: Sequence[Setting]) -> Sets:
        """Only the trials that all of their conditions have played."""
        names = self.names(settings)
        own = self._tallies.filter(metric=metric)
        sides = [side_of(own, metric, Selection(conditions=(n,), model=self.alias)) for n in names]
        trials = range(1, min((self.played[name] for name in names), default=0) + 1)
        values = [[side.values.get(trial, np.nan) for side in sides] for trial in trials]
        return Sets(
            np.array(values, float).reshape(len(trials), len(names)),
            min((side.lowest for side in sides if side.values), default=0),
            max((side.highest for side in sides if side.values), default=1),
        )
