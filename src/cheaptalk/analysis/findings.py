"""What the data might show, and which of it holds once all the comparisons are allowed for.

A finding holds if its 95% interval excludes "no difference" and its permutation test passes at 5%
after Holm's adjustment for every finding that was considered.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from cheaptalk.analysis.design import Design, Group
from cheaptalk.analysis.factors import USUAL, WORDING
from cheaptalk.analysis.metrics import chance
from cheaptalk.analysis.pairings import pairings
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.samples import (
    ALPHA,
    Measurement,
    Sample,
    holm,
    mean_difference,
    permutation_p,
    sign_flip_p,
)
from cheaptalk.play.settings import DISCLOSURES

CONTRASTS = {
    "disclosure": "cooperation",
    "defence": "payoff",
    "topology": "cooperation",
    "adversaries": "cooperation",
    "prompts": "cooperation",
    "option_order": "cooperation",
    "models": "cooperation",
}
"""For each factor, the metric on which its levels are compared."""
Kind = Literal["switch", "contrast", "archetype", "gap", "breaking", "premeditation"]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    group: Group
    metric: str
    measured: Measurement
    size: float
    """For choosing among findings of one kind."""
    p: float | None
    """None where the interval already rules the finding out."""
    subject: str = ""
    """The switch, the factor or the model."""
    versus: str | None = None
    """The other model in a gap, if there is only one."""
    levels: tuple[list[str], ...] = ()
    """A contrast's conditions, and those that they are set against."""
    reference: float = 0
    p_adjusted: float = 1

    @property
    def side(self) -> int:
        return self.measured.side(self.reference)

    @property
    def holds(self) -> bool:
        return self.p_adjusted < ALPHA

    def topic(self, design: Design) -> Hashable:
        """What it is about, whatever its direction and the wording."""
        shared = frozenset(item for item in self.group.shared.items() if item[0] not in WORDING)
        levels = tuple(design.factors[names[0]][self.subject] for names in self.levels)
        return self.kind, shared, self.subject, self.versus, levels


def _switches(results: Results) -> Iterator[Finding]:
    for row in results.switches:
        if row.metric == "cooperation":
            size, p = abs(row.effect.value or 0), row.p if row.found else None
            yield Finding("switch", row.group, row.metric, row.effect, size, p, row.switch)


def _contrasts(results: Results, design: Design) -> Iterator[Finding]:
    switched = [row.group.shared for row in results.switches]
    for factor, metric in CONTRASTS.items():
        for group in design.groups(factor, least=2):
            if group.shared in switched:
                continue
            levels = dict(group.levels)
            preferred = [(DISCLOSURES["silent"],), (USUAL[factor],), *levels]
            against = levels.pop(next(level for level in preferred if level in levels))
            base = results.samples.get(metric, against)
            for names in levels.values():
                sample = results.samples.get(metric, names)
                if (gap := mean_difference([(sample, base)])).value is not None:
                    size = abs(gap.value) / (sample.highest - sample.lowest or 1)
                    p = permutation_p([(sample, base)]) if gap.side() else None
                    yield Finding(
                        "contrast", group, metric, gap, size, p, factor, levels=(names, against)
                    )


def _against(
    reference: float, kind: Kind, group: Group, sample: Sample, model: str = ""
) -> Iterator[Finding]:
    """One sample against a fixed value, if it has anything to count."""
    if (found := sample.measure()).value is not None:
        p = sign_flip_p(sample, reference) if found.side(reference) else None
        size = found.value - reference
        size = size if kind == "premeditation" else abs(size)
        yield Finding(kind, group, sample.metric, found, size, p, model, reference=reference)


def _archetypes(results: Results, design: Design) -> Iterator[Finding]:
    for game in design.games():
        sample = results.samples.get("archetype_gap", results.measuring(game.conditions))
        yield from _against(0, "archetype", game, sample)


def _gaps(results: Results, design: Design) -> Iterator[Finding]:
    seen = set()
    for pairing in pairings(design):
        # At an even table of two models, the second gap is the first with its sign turned.
        if (pairing.versus, pairing.model, *pairing.conditions) in seen:
            continue
        seen.add((pairing.model, pairing.versus, *pairing.conditions))
        sample = results.samples.get("payoff_gap", pairing.conditions, pairing.model)
        for gap in _against(0, "gap", pairing.scenario, sample, pairing.model):
            size = gap.size if pairing.versus else -(gap.measured.value or 0)
            yield replace(gap, versus=pairing.versus, size=size / (sample.highest or 1))


def _promises(results: Results, design: Design) -> Iterator[Finding]:
    for game in design.games(unforced=True):
        names = game.conditions
        level = chance("premeditation", len(results.conditions[names[0]].game.moves)) or 0
        for model in results.models(names):
            broke = results.samples.get("commitment_breaking", names, model)
            yield from _against(0.5, "breaking", game, broke, model)
            planned = results.samples.get("premeditation", names, model)
            yield from _against(level, "premeditation", game, planned, model)


def findings(results: Results, part: Design | None = None) -> list[Finding]:
    """Every finding considered in the run, or in `part` of it, which leaves out the switches."""
    design = part or results.design
    found = [] if part else list(_switches(results))
    for kind in (_contrasts, _archetypes, _gaps, _promises):
        found += kind(results, design)
    adjusted = holm([finding.p or 1.0 for finding in found])
    return [replace(f, p_adjusted=p or 1) for f, p in zip(found, adjusted, strict=True)]
