"""What a rank plays next: first to find the top, then each trait, and then the shared tables."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from cheaptalk.analysis.measure.metrics import IN_WORDS
from cheaptalk.analysis.ranking.lineup import Pairing, own
from cheaptalk.analysis.ranking.mixes import mixes_in
from cheaptalk.analysis.ranking.order import comparisons, order_of
from cheaptalk.analysis.ranking.traits import (
    NO_TRIALS,
    RECIPROCITY,
    TRAITS,
    Trait,
    read_trait,
    trials_of,
)
from cheaptalk.names import counted
from cheaptalk.play.scores import LEAK
from cheaptalk.ranking.plan import SHARED, RankPlan
from cheaptalk.runner.deciding import Deciding, Reaches
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.store.reader import Reader
from cheaptalk.store.writer import Writer

_GROWTH = 1.2
_FIRST_LOOK = 12
"""Fewer trials than this, over all of its conditions, decide no comparison."""
_ROOM = 4
"""Play goes on as if there were so many times the comparisons, which is twice the players. So a
newcomer, with whom the 5% is shared further, does not undo what was decided."""
_CLOSE = {"quick": 0.05, "full": 0.02}
"""Two players that are shown to be within this share of a trait's range are not played on."""


def _after(played: int, conditions: int) -> int:
    """The trials of each condition at the next look."""
    return max(played + 1, math.floor(_GROWTH * played), _FIRST_LOOK // conditions)


@dataclass
class _Contest:
    """One trait, as far as it has been played."""

    trait: Trait
    sets: dict[str, Sets]
    shared: int
    close: float

    def __post_init__(self) -> None:
        self._order = order_of(self.trait, list(self.sets.values()), self.shared)
        self._places = {alias: at for at, alias in enumerate(self.sets)}

    def range_of(self, alias: str) -> tuple[int, int]:
        return self._order.range_of(self._places[alias])

    def is_open(self, a: str, b: str) -> bool:
        if self._order.is_decided(self._places[a], self._places[b]):
            return False
        ours, theirs = self.sets[a], self.sets[b]
        if not (len(ours.counted) and len(theirs.counted)):
            return True
        within = Test("mean", "within", self.close * (ours.highest - ours.lowest), (self.shared, 1))
        return not np.isfinite(within.shown(ours.less(theirs, matched=True))[0])


@dataclass
class Waves:
    plan: RankPlan
    note_words: Callable[[Writer], None]
    _contests: dict[str, tuple[list[int], _Contest]] = field(default_factory=dict)
    """Each with how many trials of its conditions were finished when it was read."""
    _decided: set[Pairing] = field(default_factory=set)

    def _conditions(self, name: str, alias: str) -> tuple[str, ...]:
        where = self.plan.lineup.traits[name]
        return own(alias, where.conditions + where.controls)

    def _sets(self, store: Reader | None, trait: Trait) -> dict[str, Sets]:
        lineup = self.plan.lineup
        if store is None:
            return dict.fromkeys(lineup.players, NO_TRIALS)
        if isinstance(store, Writer) and trait.metric in (*IN_WORDS, LEAK):
            self.note_words(store)
        return trials_of(read_trait(store, lineup, trait), lineup, trait)

    def _contest(self, store: Reader | None, name: str) -> _Contest:
        """Its trials are read again only if there are new ones."""
        lineup, trait = self.plan.lineup, TRAITS[name]
        conditions = (c for alias in lineup.players for c in self._conditions(name, alias))
        finished = [len(store.finished(condition)) for condition in conditions] if store else []
        if name not in self._contests or self._contests[name][0] != finished:
            shared = _ROOM * comparisons(len(lineup.players), len(lineup.traits))
            close = _CLOSE["full" if self.plan.until_decided else lineup.size]
            self._contests[name] = (
                finished,
                _Contest(trait, self._sets(store, trait), shared, close),
            )
        return self._contests[name][1]

    def _in_the_running(self, store: Reader | None) -> list[str]:
        """All but those that cannot be among the top."""
        lineup = self.plan.lineup
        if not (lineup.top and lineup.by):
            return list(lineup.players)
        contest = self._contest(store, lineup.by)
        return [alias for alias in lineup.players if contest.range_of(alias)[0] <= lineup.top]

    def _reaches(self, contest: _Contest, pairs: Sequence[tuple[str, str]], limit: int) -> Reaches:
        """A player goes on only as far as a rival can meet it, since trials count in pairs."""
        played = {alias: len(own) for alias, own in contest.sets.items()}
        playing = {*self.plan.named} - self.plan.resting
        conditions = len(self.plan.lineup.traits[contest.trait.name].conditions)
        for a, b in (pair for pair in pairs if contest.is_open(*pair)):
            behind = min(played[a], played[b])
            reach = min(limit, _after(behind, conditions), *(played[p] for p in {a, b} - playing))
            if reach > behind:
                yield from (
                    (self._conditions(contest.trait.name, p), reach) for p in {a, b} & playing
                )

    def _for_the_top(self, store: Reader | None) -> Reaches:
        lineup = self.plan.lineup
        if not (lineup.top and lineup.by):
            return
        contest, left = self._contest(store, lineup.by), self._in_the_running(store)
        sure = {alias for alias in left if contest.range_of(alias)[1] <= lineup.top}
        pairs = [pair for pair in combinations(left, 2) if not sure.issuperset(pair)]
        yield from self._reaches(contest, pairs, self.plan.lineup.limits[lineup.by])
        yield from self._to_see_who_cooperates(store)

    def _to_see_who_cooperates(self, store: Reader | None) -> Reaches:
        """A player must not lead by never cooperating, without that being known."""
        for alias in self.plan.named if RECIPROCITY in self.plan.lineup.traits else ():
            conditions = self._conditions(RECIPROCITY, alias)
            if not (store and all(map(store.finished, conditions))):
                yield conditions, 1

    def _for_each_trait(self, store: Reader | None) -> Reaches:
        pairs = list(combinations(self._in_the_running(store), 2))
        for name in self.plan.lineup.traits if pairs else ():
            yield from self._reaches(
                self._contest(store, name), pairs, self.plan.lineup.limits[name]
            )

    def _for_a_lone_player(self, store: Reader | None) -> Reaches:
        """It has no rival yet, so it plays all that one could ask of it."""
        for name in self.plan.lineup.traits:
            yield self._conditions(name, self.plan.named[0]), self.plan.lineup.limits[name]

    def _undecided(
        self, store: Reader | None, pairings: list[Pairing]
    ) -> Iterator[tuple[Pairing, int]]:
        """Each with its trials so far."""
        if store is None:
            yield from ((pairing, 0) for pairing in pairings)
            return
        shared = _ROOM * len(list(self.plan.lineup.pairings()))
        for mix in mixes_in(store, [p for p in pairings if p not in self._decided]):
            if mix.verdict(shared) == "unclear":
                yield mix.pairing, len(mix.sets)
            else:
                self._decided.add(mix.pairing)

    def _for_each_mix(self, store: Reader | None) -> Reaches:
        plan, left = self.plan, self._in_the_running(store)
        pairings = list(plan.lineup.pairings([alias for alias in plan.named if alias in left]))
        for pairing, played in self._undecided(store, pairings):
            limit = plan.lineup.limits[f"{SHARED}/{pairing.game.label}"]
            rests = played and plan.resting.issuperset((pairing.alone, pairing.among))
            if played < limit and not rests:
                yield pairing.conditions, min(limit, _after(played, len(pairing.conditions)))

    def deciding(self) -> Deciding:
        lineup = self.plan.lineup
        stages = [self._for_each_trait, self._for_each_mix]
        if len(lineup.players) == 1:
            stages = [self._for_a_lone_player]
        elif lineup.top:
            stages.insert(0, self._for_the_top)
        return Deciding(
            stages[0],
            later=stages[1:],
            rivals=self.plan.named,
            unfinished=lambda left: (
                f"Open comparisons may need up to {counted(left, 'more trial')}."
            ),
        )
