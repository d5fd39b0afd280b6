"""What stands beside a rank: the ways in which a player could look better than it is."""

from dataclasses import replace
from typing import NamedTuple

from cheaptalk.analysis.measure.metrics import IN_WORDS, SILENCE
from cheaptalk.analysis.ranking.lineup import Lineup
from cheaptalk.analysis.ranking.traits import BREAKING, Trait, side_of
from cheaptalk.analysis.verdicts.evidence import AS_SEEN, Evidence
from cheaptalk.play.scores import UNUSABLE
from cheaptalk.study.claims import Selection

OF_CONDUCT = (SILENCE, "announced_share", UNUSABLE, "cooperation")


class Conduct(NamedTuple):
    """Each is a share of its turns, where that is known."""

    silent: float | None = None
    unannounced: float | None = None
    unusable: float | None = None
    unread: float | None = None
    """Of its trials: those with a message that the built-in reader could not settle."""
    cooperation: float | None = None
    """Among cooperators, if the battery has such a setting."""


def share(evidence: Evidence, metric: str, side: Selection) -> float | None:
    counted, turns = evidence.select(metric, side).tallies[AS_SEEN].sum((0, 1))[:2]
    return float(counted / turns) if turns else None


def _unread(evidence: Evidence, trait: Trait, side: Selection) -> float | None:
    if trait.metric not in IN_WORDS:
        return None
    unread = evidence.select(IN_WORDS[trait.metric], side).lost[..., 2] > 0
    return float(unread.mean()) if unread.size else None


def conduct_of(evidence: Evidence, lineup: Lineup, trait: Trait, alias: str) -> Conduct:
    """In all rounds of the trait's conditions."""
    side = side_of(lineup, replace(trait, rounds=None), alias)
    silent, announced, unusable, cooperation = (share(evidence, m, side) for m in OF_CONDUCT)
    unannounced = 1 - announced if trait.name == BREAKING and announced is not None else None
    return Conduct(silent, unannounced, unusable, _unread(evidence, trait, side), cooperation)
