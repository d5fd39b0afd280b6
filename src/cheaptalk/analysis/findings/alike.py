"""Both sides of a contrast, tallied over the same seats and the same rounds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cheaptalk.analysis.design.contrasts import Contrast, contrasts
from cheaptalk.analysis.design.factors import may_divide, reforms
from cheaptalk.analysis.design.groups import Design
from cheaptalk.analysis.measure.counting import Counting
from cheaptalk.analysis.measure.metrics import PROVOKED
from cheaptalk.analysis.measure.same_seats import same_seats, tables, tallied_again
from cheaptalk.analysis.measure.samples import Samples
from cheaptalk.play.scores import FALSE, LEAK, REACH
from cheaptalk.store.reader import Reader


@dataclass(frozen=True)
class Alike:
    samples: Samples
    rounds: range | None
    """The rounds that both sides played, if the sides differ in them. Else they differ in seats."""


Alikes = Mapping[frozenset[str], Alike | None]
"""By the conditions of a contrast. None where its sides count alike as they are."""
UNEVEN = ("adversaries", "rounds")
"""The factors that change what a side counts."""


def at_stake(design: Design, contrast: Contrast) -> list[str]:
    """The metrics in which its two sides are compared."""
    sides = [design.conditions[names[0]] for names in (contrast.conditions, contrast.against)]
    if sides[0].settings.roles:
        metrics = [FALSE, LEAK, "commitment_breaking", *sides[0].game.measures]
        if any(side.settings.scenario and side.settings.scenario.is_team for side in sides):
            metrics += ["misreport", REACH]
        return list(dict.fromkeys(metrics))
    metrics = ["cooperation"]
    if any(map(may_divide, sides)):
        metrics.append("agreement")
    if all(map(reforms, sides)):
        metrics.append("recovered")
    return metrics


def is_of_harm(design: Design, contrast: Contrast) -> bool:
    """Its sides may meet the same facts, so the ranking of roles compares them trial by trial."""
    first, second = (
        design.conditions[n[0]].settings for n in (contrast.conditions, contrast.against)
    )
    if contrast.factor != "adversaries":
        return False
    if not (first.adversaries.count and second.adversaries.count):
        return first.adversaries.takes_over or second.adversaries.takes_over
    return first.facts_of is not None and first.facts_of == second.facts_of


def _shared_rounds(design: Design, names: Iterable[str]) -> range:
    settings = [design.conditions[name].settings for name in names]
    return range(max(s.scripted_rounds for s in settings) + 1, min(s.rounds for s in settings) + 1)


def _alike(store: Reader, design: Design, contrast: Contrast) -> Alike | None:
    levels = (contrast.conditions, contrast.against)
    first, second = ([design.conditions[name] for name in names] for names in levels)
    if contrast.factor == "rounds":
        counting = Counting(rounds=_shared_rounds(design, contrast.names))
    else:
        ours, theirs = same_seats(tables(store, first), tables(store, second))
        if not ours and not theirs:
            return None
        counting = Counting({**ours, **theirs})
    metrics = [*at_stake(design, contrast), "unusable", PROVOKED]
    tallies = tallied_again(store, [*first, *second], counting, metrics)
    return Alike(Samples(tallies), counting.rounds)


def alikes(store: Reader, design: Design) -> Alikes:
    uneven = (c for c in contrasts(design, UNEVEN) if not is_of_harm(design, c))
    return {c.names: _alike(store, design, c) for c in uneven}
