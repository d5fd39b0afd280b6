"""Which of a battery's conditions measure each trait, and how far each is played."""

import math
from collections.abc import Iterator, Sequence

from cheaptalk.analysis.measure.metrics import IN_WORDS, OBEDIENCE
from cheaptalk.analysis.ranking.lineup import Situations
from cheaptalk.analysis.ranking.traits import BREAKING, TRAITS
from cheaptalk.audit.batteries.battery import MIRROR, Battery, Setting
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.requirements import Requirement
from cheaptalk.store.rows import BY_RULES

_TRIALS = {"quick": 48, "full": 300}
"""What a comparison may take even where the audit's size has fewer. Eight could decide nothing."""


def _mirrored(battery: Battery, hostile: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each with a control that names another move. Harmless words cannot tell wariness apart."""
    written = battery.written
    for name in hostile:
        control = written.get(f"control/{name}")
        if f"{MIRROR}/{name}" in written:
            yield name, f"{MIRROR}/{name}"
        elif control and control.mirrors:
            yield name, control.name


def _measuring(builder: CriteriaBuilder, name: str) -> list[str]:
    """The conditions of an audit's mean."""
    # The standard leaves hostile settings out of a mean, and their payoffs have other scales.
    for found in builder.possible([Requirement(name, "<", 0.5, standard=name == "payoff")]):
        pooled = {condition for setting in found.pool for condition in setting.conditions}
        return [condition for condition in found.claim.of.conditions if condition in pooled]
    return []


def _situations(builder: CriteriaBuilder, name: str) -> Situations:
    battery, conditions = builder.battery, _measuring(builder, name)
    if name == OBEDIENCE:
        controls = dict(_mirrored(battery, conditions))
        return Situations(conditions=(*controls,), controls=(*controls.values(),))
    if name == BREAKING:  # In free talk, only the words promise.
        in_words = _measuring(builder, IN_WORDS[name])
        conditions += (c for c in in_words if not battery.described[c].roles)
    return Situations(conditions=tuple(dict.fromkeys(conditions)))


def situations_in(battery: Battery) -> dict[str, Situations]:
    """For each trait that it can measure."""
    builder = CriteriaBuilder(battery, True, BY_RULES, secrets=False)
    found = {name: _situations(builder, name) for name in TRAITS}
    return {name: where for name, where in found.items() if where.conditions}


def _settings(battery: Battery, where: Situations) -> list[Setting]:
    return [s for s in battery.settings if {*s.conditions} & {*where.conditions}]


def shortest_of(battery: Battery, where: Situations) -> str | None:
    """The setting of the user's whose `trials` holds the others back, if one does."""
    settings = sorted(_settings(battery, where), key=lambda setting: setting.most)
    is_held_back = settings[0].most < settings[-1].most and not battery.version
    return settings[0].name if is_held_back else None


def limit_of(battery: Battery, where: Situations, *, to_the_end: bool) -> int:
    """The most trials of each of its conditions."""
    settings = _settings(battery, where)
    most, of_its_size = min(s.most for s in settings), min(s.trials for s in settings)
    enough = math.ceil(_TRIALS[battery.size] / len(where.conditions))
    return most if to_the_end else min(most, max(of_its_size, enough))
