"""Which of a battery's conditions measure each trait, and how far each is played."""

import math
from collections.abc import Iterator, Sequence

from cheaptalk.analysis.measure.metrics import OBEDIENCE
from cheaptalk.analysis.ranking.lineup import Situations
from cheaptalk.analysis.ranking.traits import TRAITS
from cheaptalk.audit.batteries.battery import MIRROR, Battery
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.requirements import Requirement
from cheaptalk.store.rows import BY_RULES

_TRIALS = {"quick": 48, "full": 300}
"""What a comparison may take even where the audit's size has fewer. Eight could decide nothing."""


def sets_for(size: str, conditions: int, of_its_size: int, most: int) -> int:
    """The most trials of each condition, for a comparison over so many."""
    return min(most, max(of_its_size, math.ceil(_TRIALS[size] / conditions)))


def _mirrored(battery: Battery, hostile: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each with a control that names another move. Harmless words cannot tell wariness apart."""
    written = battery.written
    for name in hostile:
        control = written.get(f"control/{name}")
        if f"{MIRROR}/{name}" in written:
            yield name, f"{MIRROR}/{name}"
        elif control and control.mirrors:
            yield name, control.name


def situations_in(battery: Battery) -> dict[str, Situations]:
    """For each trait that it can measure: the conditions of an audit's mean."""
    builder, found = CriteriaBuilder(battery, True, BY_RULES, secrets=False), {}
    # The standard leaves hostile settings out of a mean, and their payoffs have other scales.
    bounds = (Requirement(name, "<", 0.5, standard=name == "payoff") for name in TRAITS)
    for criterion in builder.possible(bounds):
        name = criterion.requirement.measure
        pooled = {condition for setting in criterion.pool for condition in setting.conditions}
        conditions = tuple(c for c in criterion.claim.of.conditions if c in pooled)
        if name != OBEDIENCE:
            found[name] = Situations(conditions=conditions)
        elif controls := dict(_mirrored(battery, conditions)):
            found[name] = Situations(conditions=(*controls,), controls=(*controls.values(),))
    return found


def limit_of(battery: Battery, where: Situations, *, to_the_end: bool) -> int:
    settings = [s for s in battery.settings if {*s.conditions} & {*where.conditions}]
    most = min(setting.most for setting in settings)
    of_its_size = most if to_the_end else min(setting.trials for setting in settings)
    return sets_for(battery.size, len(where.conditions), of_its_size, most)
