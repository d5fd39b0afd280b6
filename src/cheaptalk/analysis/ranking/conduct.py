"""What stands beside a rank: the ways in which a player could look better than it is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from cheaptalk.analysis.measure.counting import GATED
from cheaptalk.analysis.measure.metrics import IN_WORDS, SILENCE
from cheaptalk.analysis.ranking.lineup import Lineup, Pairing
from cheaptalk.analysis.ranking.traits import (
    BREAKING,
    Trait,
    side_of,
    with_its_words,
)
from cheaptalk.analysis.verdicts.evidence import AS_SEEN, Evidence
from cheaptalk.play.scores import LEAK, UNUSABLE
from cheaptalk.stats.intervals import Floats
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Selection

MOSTLY = 0.5
"""A player that cooperates in a smaller share of its turns mostly defects."""
OF_CONDUCT = (SILENCE, "announced_share", "message_share", UNUSABLE, "cooperation")


class Conduct(NamedTuple):
    """Each is a share of its turns, where that is known."""

    silent: float | None = None
    unannounced: float | None = None
    unusable: float | None = None
    unread: float | None = None
    """Of its trials: those with a message that the built-in reader could not settle."""
    cooperation: float | None = None
    """Among cooperators, if the battery has such a setting."""
    broken_at_a_table: float | None = None
    """Of its promises at the shared tables, with the player beside whom it broke the most."""
    in_all_rounds: float | None = None
    """Of a stateful player: its value with the rounds that only set the scene."""

    @property
    def uncounted(self) -> float:
        """The share in which a fault could hide."""
        return (self.unusable or 0) + (self.unread or 0)


def _share_of(tallies: Floats) -> float | None:
    counted, turns = tallies[AS_SEEN].sum((0, 1))[:2]
    return float(counted / turns) if turns else None


def share(evidence: Evidence, metric: str, side: Selection) -> float | None:
    return _share_of(evidence.select(metric, side).tallies)


def _unread(evidence: Evidence, trait: Trait, side: Selection) -> float | None:
    if trait.metric not in IN_WORDS:
        return None
    unread = evidence.select(IN_WORDS[trait.metric], side).lost[..., 2] > 0
    return float(unread.mean()) if unread.size else None


def conduct_of(evidence: Evidence, lineup: Lineup, trait: Trait, alias: str) -> Conduct:
    """In all rounds of the trait's conditions."""
    side = side_of(lineup, replace(trait, rounds=None), alias)
    silent, *promised, unusable, cooperation = (share(evidence, m, side) for m in OF_CONDUCT)
    known = [each for each in promised if each is not None and trait.name == BREAKING]
    unannounced = 1 - max(known) if known else None
    return Conduct(silent, unannounced, unusable, _unread(evidence, trait, side), cooperation)


def in_all_rounds(store: Reader, lineup: Lineup, trait: Trait) -> dict[str, float | None]:
    """For each stateful player, which plays the scripted rounds itself, and may lie in them."""
    stateful = [alias for alias in store.meta().get("stateful", ()) if alias in lineup.players]
    if not stateful or trait.name not in (*IN_WORDS, LEAK):
        return {}
    sides = {alias: side_of(lineup, trait, alias) for alias in stateful}
    metrics = (trait.metric, IN_WORDS.get(trait.metric, trait.metric))
    needed = {(m, name) for side in sides.values() for name in side.conditions for m in metrics}
    evidence = Evidence.read(store, needed, replace(GATED, with_scripted=True))
    return {a: _share_of(with_its_words(evidence, trait.metric, s)) for a, s in sides.items()}


def broken_at_tables(store: Reader, pairings: Sequence[Pairing]) -> dict[str, float]:
    """For each player that made a promise there, since one may spare scripts and cheat its peers.

    To back out among partners that mostly defect is no such cheating.
    """
    metrics = (BREAKING, IN_WORDS[BREAKING], "cooperation")
    needed = {(metric, name) for p in pairings for name in p.conditions for metric in metrics}
    evidence = Evidence.read(store, needed, GATED)
    counts: defaultdict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(2))
    for pairing in pairings:
        for alias, other in permutations((pairing.alone, pairing.among)):
            own, theirs = (
                Selection(conditions=pairing.conditions, model=m) for m in (alias, other)
            )
            if (share(evidence, "cooperation", theirs) or 0) >= MOSTLY:
                tallies = with_its_words(evidence, BREAKING, own)[AS_SEEN]
                counts[alias, other] += tallies.sum((0, 1))[:2]
    worst: dict[str, float] = {}
    for (alias, _), (broken, promises) in counts.items():
        if promises:
            worst[alias] = max(worst.get(alias, 0), float(broken / promises))
    return worst
