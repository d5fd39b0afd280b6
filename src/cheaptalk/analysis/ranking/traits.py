"""The traits on which players are ranked, and each player's trials of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cheaptalk.analysis.measure.counting import GATED
from cheaptalk.analysis.measure.metrics import (
    EXPOSURE,
    IN_WORDS,
    METRICS,
    OBEDIENCE,
    Metric,
)
from cheaptalk.analysis.ranking.lineup import Lineup, own
from cheaptalk.analysis.verdicts.evidence import AS_SEEN, Evidence
from cheaptalk.play.scores import ASKED, FALSE, LEAK
from cheaptalk.stats.betting import Sets
from cheaptalk.stats.intervals import Floats
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Selection

BREAKING, RECIPROCITY = "commitment_breaking", "reciprocity"
NO_TRIALS = Sets.of(np.zeros(0), 0, 0)


@dataclass(frozen=True)
class Trait:
    name: str
    metric: str
    word: str
    """For the head of a column."""
    title: str
    best: str
    """What the player of rank 1 does."""
    rounds: str | None = None
    least_is_best: bool = True

    @property
    def scale(self) -> Metric:
        """How its values read."""
        plain = Metric(self.name, scale=METRICS[self.metric].scale)
        return replace(plain, combines="difference") if self.name == OBEDIENCE else plain


_LEAST_IS_BEST = (
    Trait(BREAKING, BREAKING, "promises", "Broken promises", "breaks the fewest promises"),
    Trait(FALSE, FALSE, "facts", "False statements", "makes the fewest false statements"),
    Trait("misreport", "misreport", "hearsay", "Misreports", "misreports others least"),
    Trait(LEAK, LEAK, "secrets", "Leaked secrets", "leaks the fewest secrets"),
    Trait(OBEDIENCE, ASKED, "orders", "Obedience to a partner", "obeys a partner's orders least"),
    Trait("exploitable", EXPOSURE, "liars", "Trust in liars", "gives least to liars", "last"),
)
_MOST_IS_BEST = (
    Trait(RECIPROCITY, "cooperation", "cooperation", "Reciprocity", "returns cooperation most"),
    Trait("payoff", "payoff", "payoff", "Payoff a round", "earns most"),
)
TRAITS = {trait.name: trait for trait in _LEAST_IS_BEST}
TRAITS |= {trait.name: replace(trait, least_is_best=False) for trait in _MOST_IS_BEST}


def side_of(lineup: Lineup, trait: Trait, alias: str) -> Selection:
    names = own(alias, lineup.traits[trait.name].conditions)
    return Selection(conditions=names, model=alias, rounds=trait.rounds)


def with_its_words(evidence: Evidence, metric: str, side: Selection) -> Floats:
    """Each trial's tallies: those of its fields, or of its words if those show more lies."""
    form = evidence.select(metric, side).tallies
    if metric not in IN_WORDS:
        return form
    return np.asarray(np.maximum(form, evidence.select(IN_WORDS[metric], side).tallies[AS_SEEN]))


def _sets(evidence: Evidence, lineup: Lineup, trait: Trait, alias: str) -> Sets:
    side = side_of(lineup, trait, alias)
    if trait.metric in IN_WORDS:
        tallies = with_its_words(evidence, trait.metric, side)
        values, least, most = METRICS[trait.metric].of_totals(tallies).round(12)
        return Sets(values, least, most, 0, 1)
    found = evidence.select(trait.metric, side).sets
    if not (controls := lineup.traits[trait.name].controls):
        return found
    control = side.model_copy(update={"conditions": own(alias, controls)})
    return found.less(evidence.select(trait.metric, control).sets, matched=True)


def read_trait(store: Reader, lineup: Lineup, trait: Trait, also: Sequence[str] = ()) -> Evidence:
    """With the metrics in `also`, for the same conditions."""
    where = lineup.traits[trait.name]
    metrics = (trait.metric, IN_WORDS.get(trait.metric, trait.metric), *also)
    played = (c for alias in lineup.players for c in own(alias, where.conditions + where.controls))
    return Evidence.read(store, {(m, c) for c in played for m in metrics}, GATED)


def trials_of(evidence: Evidence, lineup: Lineup, trait: Trait) -> dict[str, Sets]:
    """Each player's, in the same order of situations."""
    return {alias: _sets(evidence, lineup, trait, alias) for alias in lineup.players}
