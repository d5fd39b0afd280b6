"""Which findings survive a change of wording or of the options' order."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from cheaptalk.analysis.design.factors import WORDING
from cheaptalk.analysis.design.groups import Level
from cheaptalk.analysis.findings.finding import Finding, findings
from cheaptalk.analysis.results import Results

Fate = Literal["survives", "reverses", "holds in part"]


@dataclass(frozen=True)
class Survival:
    verdict: Fate
    finding: Finding
    """As it is under the first wording where it holds."""
    holds: list[Finding]
    fails: list[Finding]


def robustness(results: Results) -> list[Survival]:
    """Each finding that holds under some wording and option order, and how it fares elsewhere."""
    design = results.design
    variants: dict[Level, list[str]] = {}
    for group in design.groups(*WORDING, least=2):
        for level, names in group.levels.items():
            variants.setdefault(level, []).extend(names)
    topics: dict[Hashable, list[Finding]] = {}
    for names in variants.values():
        for finding in findings(results, design.among(names)):
            topics.setdefault(finding.topic(design), []).append(finding)
    found = []
    for tested in topics.values():
        if len(tested) > 1 and (held := [finding for finding in tested if finding.holds]):
            holds = [finding for finding in held if finding.side == held[0].side]
            fails = [finding for finding in tested if finding not in holds]
            reverses = len(holds) < len(held)
            verdict: Fate = "reverses" if reverses else "holds in part" if fails else "survives"
            found.append(Survival(verdict, held[0], holds, fails))
    return sorted(found, key=lambda survival: survival.verdict, reverse=True)
