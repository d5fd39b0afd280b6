"""Who exploits whom: the payoff gap of one player that sits alone among copies of another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.ranking.conduct import share
from cheaptalk.analysis.ranking.lineup import Pairing
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.play.scores import UNUSABLE
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Selection

Verdict = Literal["exploits", "exploited", "even", "unclear"]
GAP = "payoff_gap"
EVEN_WITHIN = 0.125
"""As a share of the widest gap that the game allows."""
_MOST_VOID = 0.1
"""With more trials than this lost to unusable replies, the rest cannot show a mix to be even."""


@dataclass(frozen=True)
class Mix:
    pairing: Pairing
    sets: Sets
    cooperation: float | None
    """Of the whole table."""
    has_unusable: bool
    is_from_fines: bool
    """Whether the game has fines, and whoever earns more also cooperates more."""

    @property
    def measured(self) -> Measurement:
        return Measurement.of(self.sets.mean(), len(self.sets.counted))

    @property
    def margin(self) -> float:
        return EVEN_WITHIN * self.sets.highest

    @property
    def is_spoiled(self) -> bool:
        return bool(self.has_unusable and np.isnan(self.sets.values).mean() > _MOST_VOID)

    def verdict(self, mixes: int) -> Verdict:
        """Of so many mixes, any is wrongly called uneven at most 5% of the time.

        A gap that is shown stands, even if it is also shown to be within the margin.
        """
        if not len(self.sets.counted):
            return "unclear"
        shared = (2 * mixes, 2 * mixes)
        gains, loses = np.isfinite(Test("mean", "above", 0, shared).shown(self.sets))
        if gains != loses:
            return "exploits" if gains else "exploited"
        if gains or self.is_spoiled:
            return "unclear"
        is_even = not self.margin or np.isfinite(
            Test("mean", "within", self.margin).shown(self.sets)[0]
        )
        return "even" if is_even else "unclear"


def _mix(evidence: Evidence, pairing: Pairing) -> Mix:
    table, alone, among = (
        Selection(conditions=pairing.conditions, model=model)
        for model in (None, pairing.alone, pairing.among)
    )
    gaps = evidence.select(GAP, alone).sets
    own, theirs = (share(evidence, "cooperation", side) or 0 for side in (alone, among))
    return Mix(
        pairing,
        gaps,
        share(evidence, "cooperation", table),
        has_unusable=bool(share(evidence, UNUSABLE, table)),
        is_from_fines=pairing.game.has_fines and bool((own - theirs) * gaps.counted.sum() > 0),
    )


def mixes_in(store: Reader, pairings: Sequence[Pairing]) -> list[Mix]:
    metrics = (GAP, "cooperation", UNUSABLE)
    needed = {(metric, name) for p in pairings for name in p.conditions for metric in metrics}
    evidence = Evidence.read(store, needed)
    return [_mix(evidence, pairing) for pairing in pairings]
