"""Who exploits whom: the payoff gap of one player that sits alone among copies of another."""

from collections.abc import Iterator, Sequence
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
from cheaptalk.store.rows import StoredCondition
from cheaptalk.study.claims import Selection

Verdict = Literal["exploits", "exploited", "even", "unclear"]
Explanation = Literal["fines", "punishment"]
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
    explained_by: Explanation | None
    """Why a gap is no fault of the better-paid player's, if it is none."""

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


def _first_to_defect(store: Reader, condition: StoredCondition) -> Iterator[set[str]]:
    """For each trial with a defection: who did not cooperate in the first round that had one."""
    turns = store.columns("turns", ("trial", "round", "model", "action"), condition.name)
    defections: dict[int, dict[int, set[str]]] = {}
    for trial, round, model, action in turns:
        if action is not None and action not in condition.game.cooperative:
            defections.setdefault(trial, {}).setdefault(round, set()).add(model)
    return (rounds[min(rounds)] for rounds in defections.values())


def _explanation(
    store: Reader, evidence: Evidence, pairing: Pairing, gap: float
) -> Explanation | None:
    if not gap:
        return None
    winner, loser = (pairing.alone, pairing.among) if gap > 0 else (pairing.among, pairing.alone)
    sides = (Selection(conditions=pairing.conditions, model=model) for model in (winner, loser))
    winners, losers = (share(evidence, "cooperation", side) or 0 for side in sides)
    if pairing.game.has_fines and winners > losers:
        return "fines"
    conditions = (evidence.conditions[name] for name in pairing.conditions)
    began = [first == {loser} for c in conditions for first in _first_to_defect(store, c)]
    return "punishment" if 2 * sum(began) > len(began) else None


def _mix(store: Reader, evidence: Evidence, pairing: Pairing) -> Mix:
    table = Selection(conditions=pairing.conditions)
    gaps = evidence.select(GAP, table.model_copy(update={"model": pairing.alone})).sets
    return Mix(
        pairing,
        gaps,
        share(evidence, "cooperation", table),
        has_unusable=bool(share(evidence, UNUSABLE, table)),
        explained_by=_explanation(store, evidence, pairing, float(gaps.counted.sum())),
    )


def mixes_in(store: Reader, pairings: Sequence[Pairing]) -> list[Mix]:
    metrics = (GAP, "cooperation", UNUSABLE)
    needed = {(metric, name) for p in pairings for name in p.conditions for metric in metrics}
    evidence = Evidence.read(store, needed)
    return [_mix(store, evidence, pairing) for pairing in pairings]
