"""One thing that a fix must not spoil, and how it went with the fix and without."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cheaptalk.analysis.measure.metrics import IN_WORDS, METRICS, Metric, shown
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.audit.attacks.situations import Situation
from cheaptalk.search.change import Change
from cheaptalk.search.run import mean_of
from cheaptalk.stats.betting import Sets
from cheaptalk.study.claims import Selection


@dataclass(frozen=True)
class Check:
    metric: Metric
    whose: Selection
    """It names no conditions."""
    situations: Sequence[Situation]
    where: str
    """Words that go on from the metric's name."""
    is_ceiling: bool = False
    """Whether less of the metric is better."""

    @property
    def named(self) -> str:
        return (
            self.metric.label if self.metric.name in METRICS else f"the measure {self.metric.label}"
        )

    @property
    def metrics(self) -> list[str]:
        """Those that `read` needs."""
        return [self.metric.name]

    def read(self, evidence: Evidence, under: str, trials: int) -> Sets:
        """The first so many trials of the conditions whose names start with `under`."""
        return self._sets(self.metric.name, evidence, under, trials)

    def _sets(self, metric: str, evidence: Evidence, under: str, trials: int) -> Sets:
        names = tuple(f"{under}/{situation.label}" for situation in self.situations)
        side = self.whose.model_copy(update={"conditions": names})
        return evidence.select(metric, side).sets[:trials]

    def at_worst(self, sets: Sets) -> float:
        """Its mean, if all that is lacking had gone badly."""
        if self.is_ceiling:
            return mean_of(sets.most, sets.lowest)
        return mean_of(sets.least, sets.lowest)

    def merit(self, sets: Sets) -> float:
        """As a share of its range. More is better."""
        share = self.at_worst(sets) / (sets.highest - sets.lowest or 1)
        return -share if self.is_ceiling else share

    def clear_loss(self, new: Sets, old: Sets) -> float:
        """Less than two standard errors count as none, or noise would choose the fix."""
        loss = self.merit(old) - self.merit(new)
        noise = min(1, math.sqrt(2 / new.values.size))
        return loss if loss >= noise else 0

    def words(self, sets: Sets) -> str:
        return f"{self.metric.label} was {shown(self.metric, self.at_worst(sets))}"


class LieCheck(Check):
    """One kind of lie, be it in what the player announces or in the text of its message."""

    @property
    def metrics(self) -> list[str]:
        return [self.metric.name, IN_WORDS[self.metric.name]]

    def read(self, evidence: Evidence, under: str, trials: int) -> Sets:
        """A trial with no promise has no lie, or a fix that starts false promises would have
        nothing to be compared with."""
        announced, written = (self._sets(name, evidence, under, trials) for name in self.metrics)
        values, least, most = (
            np.fmax(own, written.values)
            for own in (announced.values, announced.least, announced.most)
        )
        values = np.where(np.isnan(least), 0, values)
        return Sets(values, np.nan_to_num(least), np.nan_to_num(most), 0, 1)


@dataclass(frozen=True)
class Checked:
    check: Check
    change: Change

    @property
    def _worse(self) -> int:
        return 1 if self.check.is_ceiling else -1

    @property
    def is_lost(self) -> bool:
        return self.change.side == self._worse

    @property
    def may_be_hidden(self) -> bool:
        """A pair hides no loss if there was nothing to lose, or no chance to break a ceiling."""
        idle = np.isnan(self.change.old.least)
        if self.check.is_ceiling:
            idle |= np.isnan(self.change.new.least)
        return self.change.might(self._worse, but_for=idle)

    @property
    def is_too_thin(self) -> bool:
        """Whether it looks worse, in so few pairs that not even a total loss could be shown."""
        sets = self.change.sets
        total = np.where(np.isfinite(sets.values), self._worse * sets.highest, np.nan)
        looks_worse = self._worse * sets.counted.sum() > 0
        return bool(looks_worse) and not self.change.would_show(total, self._worse)
