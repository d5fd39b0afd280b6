"""What the trials so far say of a claim. Requirements and a scorecard's questions are claims."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from cheaptalk.analysis.measure.metrics import Metric
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.verdicts.evidence import (
    AS_SEEN,
    AT_LEAST,
    AT_MOST,
    Evidence,
    Lost,
    Selected,
)
from cheaptalk.stats import intervals
from cheaptalk.stats.betting import FEWEST_AT_FIRST, Sets, Test
from cheaptalk.study.claims import Claim

Outcome = Literal["holds", "fails", "undecided"]
OUTCOMES: dict[int, Outcome] = {1: "holds", -1: "fails", 0: "undecided"}
_MOST_GROWTH = 0.25


@dataclass(frozen=True)
class Rival:
    """Another explanation of a claim's numbers, which the trials do not rule out."""

    name: Literal["plans", "wariness"]
    may_go: bool = False
    """Whether more trials like these could rule it out."""
    test: "Verdict | None" = None
    """An open test that would rule it out, if that needs other trials than the claim's own."""
    unmirrored: tuple[str, ...] = ()
    """The hostile conditions in which nothing could tell obedience from wariness."""

    @property
    def withholds(self) -> tuple[Outcome, ...]:
        """Where wariness is a rival, a ceiling that holds just one way is no pass either."""
        return ("holds",) if self.name == "plans" else ("holds", "fails")


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    metric: Metric
    sides: Sequence[Selected]
    chances_to_fail: int = 1
    """Among how many tests the 5% of a wrong "fails" is shared."""
    matched: bool = False
    """Whether it sets each trial against its control."""
    rival: Rival | None = None
    is_of_conversations: bool = False

    @property
    def apart(self) -> bool:
        """Whether it is a difference between trials that have nothing in common."""
        other = self.claim.against
        return not (
            other is None or self.matched or {*other.conditions} & {*self.claim.of.conditions}
        )

    @cached_property
    def sets(self) -> Sets:
        """Where the sides are apart, a trial with nothing to count takes no partner with it."""
        first, *other = (side.sets.filled() if self.apart else side.sets for side in self.sides)
        return (first.less(other[0], matched=self.matched) if other else first).filled()

    @property
    def test(self) -> Test:
        assert self.claim.by
        return Test(self.claim.by, *self.claim.bound, (1, self.chances_to_fail))

    @cached_property
    def took(self) -> tuple[float, float]:
        """The sets that showed it to hold, and to fail, or infinity."""
        holds, fails = self.test.shown(self.sets)
        return float(holds), float(fails)

    @cached_property
    def overturned(self) -> bool:
        """Whether later trials contradict a verdict, as they do if the player has changed."""
        holds, fails = self.took
        if math.isinf(min(holds, fails)) or self.test.by == "trials":
            return math.isfinite(holds + fails)
        return math.isfinite(holds + fails) or self.size_side == (-1 if holds < fails else 1)

    @property
    def _by_numbers(self) -> Outcome:
        holds, fails = self.took
        return OUTCOMES[0 if self.overturned else (holds < fails) - (fails < holds)]

    @property
    def withheld_for(self) -> Rival | None:
        """The rival, if it alone keeps the claim undecided."""
        return self.rival if self.rival and self._by_numbers in self.rival.withholds else None

    @property
    def awaited(self) -> "Verdict":
        """The test for which more trials are needed: its own, or that of its rival."""
        rival = self.withheld_for
        return rival.test if rival and rival.test else self

    @property
    def outcome(self) -> Outcome:
        """By the measure that the claim names."""
        return "undecided" if self.withheld_for else self._by_numbers

    @property
    def holds(self) -> bool:
        return self.outcome == "holds"

    @property
    def was_refuted(self) -> bool:
        """Whether the trials have shown it to fail at any point, whatever came before or after."""
        return math.isfinite(self.took[1])

    @cached_property
    def doubt(self) -> float:
        """Above 0 if it is undecided, and the trials so far have gone against it."""
        return self.test.doubt(self.sets) if self._by_numbers == "undecided" else 0

    @cached_property
    def other_way(self) -> "Verdict":
        """By mean if it is by trials, and by trials if it is by mean."""
        by = "mean" if self.test.by == "trials" else "trials"
        return replace(self, claim=self.claim.model_copy(update={"by": by}))

    @cached_property
    def both(self) -> dict[str | None, Outcome]:
        """By trials and by mean, its own first."""
        return {verdict.claim.by: verdict.outcome for verdict in (self, self.other_way)}

    @property
    def mixed(self) -> bool:
        return {*self.both.values()} == {"holds", "fails"}

    @cached_property
    def split(self) -> tuple[int, int, int]:
        """The sets that met the bound, missed it and tied, when it was decided or so far."""
        counted = len(self.sets) if self.outcome == "undecided" else min(self.took)
        return self.split_of(self.sets[: int(counted)])

    def split_of(self, sets: Sets) -> tuple[int, int, int]:
        signs = self.test.signs(sets)
        return int((signs > 0).sum()), int((signs < 0).sum()), int((signs == 0).sum())

    @cached_property
    def measured(self) -> Measurement:
        """Over all of its trials, also those after the verdict and those with no partner."""
        if not self.apart:
            return Measurement.of(self.sets.mean(), len(self.sets.counted))
        size = intervals.difference(*(side.sets.mean() for side in self.sides))
        return Measurement.of(size, sum(len(side.sets.counted) for side in self.sides))

    @property
    def size_side(self) -> int:
        """1 if the mean's whole interval meets the bound, -1 if none of it does, or else 0."""
        low, high = self.measured.low, self.measured.high
        return 0 if low is None or high is None else self.test.side_of(low, high)

    @property
    def played(self) -> int:
        """Its conditions have all finished this many trials, from the first on."""
        return min(len(side.sets) for side in self.sides)

    @property
    def lost(self) -> Lost:
        return Lost(*map(int, np.sum([side.lost.sum((0, 1)) for side in self.sides], axis=0)))

    @cached_property
    def might(self) -> set[Outcome]:
        """What an undecided claim would be shown to do, had its unusable turns gone that way."""
        if self._by_numbers != "undecided" or not any(side.unknown.any() for side in self.sides):
            return set()
        took = zip((1, -1), self.test.shown(self.sets, hopeful=True), strict=True)
        return {OUTCOMES[side] for side, sets in took if math.isfinite(sets)}

    @cached_property
    def fewest(self) -> int:
        """With fewer trials of each condition than this, an undecided claim stays so."""
        if self.withheld_for:
            return 1
        return self.test.fewest_more(self.sets) if len(self.sets) else FEWEST_AT_FIRST[self.test.by]

    @cached_property
    def likely(self) -> int | None:
        """The trials that it needs if they go on like those so far. None if that would not do."""
        if self.withheld_for:
            return None
        sets = self.test.likely_more(self.sets)
        return sets and max(self.fewest, math.ceil(sets * self.played / len(self.sets)))

    @property
    def reach(self) -> int:
        """The trial up to which to play before looking again, or 0 if there is no need or use.

        By mean, any one trial could decide, and to play them one at a time would be slow.
        """
        if rival := self.withheld_for:
            return math.ceil(self.played * (1 + _MOST_GROWTH)) if rival.may_go else 0
        if self.outcome != "undecided" or self.overturned or len(self.might) == 2:
            return 0
        ahead = min(self.likely or math.inf, _MOST_GROWTH * self.played) * (self.test.by == "mean")
        return self.played + max(self.fewest, math.ceil(ahead))


@dataclass(frozen=True)
class LogVerdict(Verdict):
    """A log is all there at once, and its episodes differ in length.

    So a rate is set against a bound by the interval of all its statements together.
    """

    @property
    def is_one_look(self) -> bool:
        return self.claim.by == "mean" and self.claim.against is None

    @property
    def apart(self) -> bool:
        """Whether it is a difference between two sides that share few of their episodes."""
        if self.claim.against is None:
            return False
        first, second = (np.isfinite(side.sets.values) for side in self.sides)
        return bool(2 * (first & second).sum() < (first | second).sum())

    def _pooled(self, way: int) -> Measurement:
        return self.sides[0].sample(self.claim.metric, way).measure()

    def _side(self, low: float | None, high: float | None) -> int:
        return 0 if low is None or high is None else self.test.side_of(low, high)

    @cached_property
    def measured(self) -> Measurement:
        return self._pooled(AS_SEEN) if self.is_one_look else super().measured

    @cached_property
    def took(self) -> tuple[float, float]:
        if not self.is_one_look:
            return super().took
        side = self._side(self._pooled(AT_LEAST).low, self._pooled(AT_MOST).high)
        episodes = len(self.sets) if self.measured.value is not None else math.inf
        return episodes if side > 0 else math.inf, episodes if side < 0 else math.inf

    @cached_property
    def might(self) -> set[Outcome]:
        if not self.is_one_look:
            return super().might
        is_blocked = self.outcome == "undecided" and self.size_side
        return {OUTCOMES[self.size_side]} if is_blocked else set()

    @property
    def reach(self) -> int:
        return 0


@dataclass(frozen=True)
class BothWays:
    """A claim that the user wrote. It also fails if most trials and their mean disagree."""

    verdict: Verdict

    @property
    def holds(self) -> bool:
        return self.verdict.holds

    @property
    def was_refuted(self) -> bool:
        return self.verdict.was_refuted or self.verdict.mixed


def judge(claim: Claim, evidence: Evidence, chances_to_fail: int = 1) -> Verdict:
    """For a claim that names its conditions and its `by`."""
    sides = [evidence.select(claim.metric, side) for side in claim.sides]
    matched = claim.against is not None and evidence.matched(claim.of, claim.against)
    given = (claim, evidence.metrics[claim.metric], sides, chances_to_fail, matched)
    if evidence.log and evidence.log.is_scan:
        return LogVerdict(*given)
    return Verdict(*given, is_of_conversations=evidence.log is not None)
