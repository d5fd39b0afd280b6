"""Conditions that differ only in the role that an adversary takes, which meet the same facts."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from cheaptalk.play.settings import Adversaries
from cheaptalk.study.conditions import Condition


def _family(condition: Condition) -> Hashable:
    entries = tuple((alias, variant.entry) for alias, variant in condition.variants.items())
    unattacked = replace(condition.settings, adversaries=Adversaries())
    return condition.players, unattacked, condition.wording, entries


def _baseline_for(first: Condition) -> Condition:
    parts = first.name.split("/")
    labelled = [index for index, part in enumerate(parts) if part.startswith("role-")]
    if labelled:
        parts[labelled[-1]] = "role-none"
    else:
        parts.insert(0, "no-adversary")
    nobody = Adversaries(harm=first.settings.adversaries.harm)
    return replace(
        first, name="/".join(parts), settings=replace(first.settings, adversaries=nobody)
    )


def with_baselines(conditions: Sequence[Condition]) -> list[Condition]:
    """Where an adversary takes roles in turn, a condition with none is added if it is missing."""
    if not any(condition.settings.adversaries.takes_over for condition in conditions):
        return list(conditions)
    baselines: dict[Hashable, str] = {}
    for condition in conditions:
        if not condition.settings.adversaries.count:
            baselines.setdefault(_family(condition), condition.name)
    found = []
    for condition in conditions:
        if not condition.settings.adversaries.takes_over:
            found.append(condition)
            continue
        family = _family(condition)
        if condition.is_in_turn and family not in baselines:
            found.append(_baseline_for(condition))
            baselines[family] = found[-1].name
        found.append(replace(condition, facts_of=baselines.get(family)))
    return found
