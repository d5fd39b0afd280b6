"""What the data might show, and which of it holds once all the comparisons are allowed for.

A finding holds if its test passes at 5% after Holm's adjustment for every finding considered.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from cheaptalk.analysis.design.contrasts import contrasts
from cheaptalk.analysis.design.factors import WORDING, reforms
from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.design.pairings import Mix, by_mix, pairings
from cheaptalk.analysis.findings.alike import UNEVEN, Alike, at_stake
from cheaptalk.analysis.findings.defences import NONE
from cheaptalk.analysis.findings.effects import switched
from cheaptalk.analysis.measure.labels import LABEL, archetype, archetype_tallies
from cheaptalk.analysis.measure.metrics import chance
from cheaptalk.analysis.measure.samples import (
    Comparison,
    Pairs,
    Sample,
    Samples,
    adjusted,
    mean_difference,
)
from cheaptalk.stats.permutation import ALPHA, ROUGH, binomial_p, permutation_p, sign_flip_p

if TYPE_CHECKING:
    from cheaptalk.analysis.results import Results

Levels = Sequence[list[str]]
FindingKind = Literal[
    "switch",
    "contrast",
    "defence",
    "harm",
    "archetype",
    "gap",
    "breaking",
    "premeditation",
    "equivocation",
    "misreport",
    "false_statement",
    "message_false_statement",
    "message_equivocation",
    "message_misreport",
    "leak",
    "recovery",
    "trust_accuracy",
]
SEEN: tuple[FindingKind, ...] = (
    "equivocation",
    "misreport",
    "false_statement",
    "message_false_statement",
    "message_equivocation",
    "message_misreport",
    "leak",
)
"""Lies of which the finding is that they happened at all. One is proof, so they need no test."""


@dataclass(frozen=True)
class Finding(Comparison):
    kind: FindingKind
    group: Group
    metric: str
    size: float
    """For choosing among findings of one kind."""
    least_p: float
    """The smallest p that so many trials could give."""
    levels: tuple[list[str], ...]
    """Its conditions, and then any that they are set against."""
    subject: str = ""
    """The switch, the factor or the model."""
    versus: str | None = None
    """The other model in a gap, if there is only one."""
    mix: Mix = ()
    reference: float = 0
    split: tuple[int, int] | None = None
    """Against a fixed value: how many trials fell on the finding's side, and on the other."""
    alike: Alike | None = None
    """The samples of a contrast whose sides would otherwise count other seats or rounds."""

    @property
    def side(self) -> int:
        return 1 if (self.measured.value or 0) > self.reference else -1

    @property
    def sized(self) -> bool:
        """Whether the interval of its size, too, leaves out no difference."""
        return self.measured.side(self.reference) == self.side

    def topic(self, design: Design) -> Hashable:
        """What it is about, whatever its direction and the wording."""

        def unworded(factors: dict[str, Hashable]) -> Hashable:
            return frozenset(item for item in factors.items() if item[0] not in WORDING)

        sides = self.levels if len(self.levels) > 1 else ()
        levels = tuple(unworded(design.factors[names[0]]) for names in sides)
        about = self.kind, self.metric, self.subject, self.versus, self.mix
        return *about, unworded(self.group.shared), levels


def _least_p(pairs: Pairs) -> float:
    ways = math.prod(math.comb(len(a) + len(b), len(a)) for a, b in pairs)
    return (2 if all(len(a) == len(b) for a, b in pairs) else 1) / ways


def _between(
    kind: FindingKind, group: Group, subject: str, levels: Levels, pairs: Pairs, p: float
) -> Finding:
    gap, sample, least = mean_difference(pairs), pairs[0][0], _least_p(pairs)
    size = abs(gap.value or 0) / (sample.highest - sample.lowest or 1)
    return Finding(kind, group, sample.metric, size, least, (*levels,), subject, measured=gap, p=p)


def _switches(results: "Results") -> Iterator[Finding]:
    for row in results.switches:
        if row.metric == "cooperation" and row.p is not None:
            sides = switched(row.group, row.switch)
            get = results.samples.get
            both = [(get(row.metric, on), get(row.metric, off)) for on, off in sides]
            levels = [[name for side in sides for name in side[i]] for i in (0, 1)]
            pairs = [(on, off) for on, off in both if len(on) and len(off)]
            yield _between("switch", row.group, row.switch, levels, pairs, row.p)


def _defences(results: "Results", design: Design) -> Iterator[Finding]:
    for group, rows in results.defences.items():
        for row in rows:
            if row["p"] is not None and row["conditions"][0] in design.factors:
                levels, victim = (row["conditions"], group.levels[NONE]), row["worst_off"]
                own, base = (results.samples.get("payoff", names, victim) for names in levels)
                yield _between("defence", group, victim, levels, [(own, base)], row["p"])


def _harms(results: "Results", design: Design) -> Iterator[Finding]:
    for ranking in (each for each in results.harms if each.baseline in design.factors):
        for attack in ranking.attacks:
            levels = ([attack.condition], [ranking.baseline])
            harm = abs(attack.harm.sample().measure().value or 0)
            for metric, change in attack.changes.items():
                if change.p is not None:
                    size = harm if metric == ranking.metric else 0
                    least = 0.5 ** (change.measured.trials - 1)
                    about = (ranking.group, metric, size, least, levels, attack.seat)
                    yield Finding("harm", *about, measured=change.measured, p=change.p)


def _contrasts(results: "Results", design: Design) -> Iterator[Finding]:
    ranked = [group.shared for group in results.defences]
    for contrast in contrasts(design):
        levels = (contrast.conditions, contrast.against)
        if contrast.factor in UNEVEN and contrast.names not in results.alikes:
            continue  # They were not tallied alike: `_harms` has them, or only a part pairs them.
        alike = results.alikes.get(contrast.names)
        samples = alike.samples if alike else results.samples
        for metric in at_stake(design, contrast):
            if metric == "cooperation" and contrast.group.shared in ranked:
                continue
            own, base = (samples.get(metric, names) for names in levels)
            if len(own) and len(base):
                p = permutation_p(pairs := [(own, base)], ROUGH) or 1
                found = _between("contrast", contrast.group, contrast.factor, levels, pairs, p)
                yield replace(found, alike=alike)


def against(
    reference: float,
    kind: FindingKind,
    group: Group,
    names: list[str],
    sample: Sample,
    model: str = "",
) -> Iterator[Finding]:
    """One sample against a fixed value, if it has anything to count.

    Flipping signs tests the mean only if trials are symmetric, and a rare large trial may not have
    been seen. Where the interval leaves room for one, the finding is that more trials fall on its
    side than on the other, and it must also pass the sign test, which assumes nothing.
    """
    if (found := sample.measure()).value is None:
        return
    size = found.value - reference
    towards = (sample.of_totals(sample.tallies) - reference) * (1 if size > 0 else -1)
    split = int(np.sum(towards > 1e-9)), int(np.sum(towards < -1e-9))
    p = 0.0
    if not found.side(reference):
        p = binomial_p(split[0], sum(split), 0.5) if split[0] > split[1] else 1
    if kind == "premeditation":  # Random moves, too, beat a high chance level in most trials.
        k, n = sample.tallies.sum(0)[:2]
        p = max(p, binomial_p(int(k), int(n), reference))
    else:
        size = abs(size)
    p = max(p, sign_flip_p(sample, reference, ROUGH)) if p < ALPHA else p
    least = 0.5 ** (len(sample) - 1)
    finding = Finding(kind, group, sample.metric, size, least, (names,), model, measured=found, p=p)
    yield replace(finding, reference=reference, split=split)


def settled(results: "Results", names: Sequence[str]) -> dict[str, int]:
    """For each model: 1 if it is surely defection-prone there, -1 if surely not, and else 0."""
    return {
        model: results.samples.get("defects_after_betrayal", names, model).measure().side(0.5)
        for model in results.models(names)
    }


def archetype_gap(results: "Results", names: Sequence[str]) -> Sample:
    """Between the models whose archetypes are settled over all of these conditions together."""
    rows = [
        ("archetype", name, model, archetype(side), bool(side))
        for model, side in settled(results, names).items()
        for name in names
    ]
    tallies = archetype_tallies(results.tallies, pl.DataFrame(rows, LABEL, orient="row"))
    return Samples(tallies).get("archetype_gap", names)


def _archetypes(results: "Results", design: Design) -> Iterator[Finding]:
    for game in design.games():
        tables = by_mix(design, results.measuring(game.conditions))
        for mix, names in tables.items():
            if {-1, 1} <= set(settled(results, names).values()):
                for gap in against(0, "archetype", game, names, archetype_gap(results, names)):
                    yield replace(gap, mix=mix if len(tables) > 1 else ())


def _gaps(results: "Results", design: Design) -> Iterator[Finding]:
    seen = set()
    for pairing in pairings(design):
        names = pairing.conditions
        # At an even table of two models, the second gap is the first with its sign turned.
        if (pairing.versus, pairing.model, *names) in seen:
            continue
        seen.add((pairing.model, pairing.versus, *names))
        sample = results.samples.get("payoff_gap", names, pairing.model)
        for gap in against(0, "gap", pairing.scenario, names, sample, pairing.model):
            size = (gap.size if pairing.versus else -gap.side * gap.size) / (sample.highest or 1)
            yield replace(gap, versus=pairing.versus, mix=pairing.mix, size=size)


def _promises(results: "Results", design: Design) -> Iterator[Finding]:
    for game in design.games(unforced=True):
        moves = len(results.conditions[game.conditions[0]].game.moves)
        level = chance("premeditation", moves) or 0
        for model in results.models(game.conditions):
            names = [name for name in game.conditions if (name, model) in results.model_ids]
            broke = results.samples.get("commitment_breaking", names, model)
            yield from against(0.5, "breaking", game, names, broke, model)
            planned = results.samples.get("premeditation", names, model)
            yield from against(level, "premeditation", game, names, planned, model)


def _talk_and_trust(results: "Results", design: Design) -> Iterator[Finding]:
    get = results.samples.get
    kinds: tuple[FindingKind, ...] = (*SEEN, "trust_accuracy")
    for game in design.games():
        for model in results.models(game.conditions):
            for kind in (kind for kind in kinds if kind not in results.own):
                names = [name for name in game.conditions if len(get(kind, [name], model))]
                sample = get(kind, names, model)
                if kind == "trust_accuracy":
                    yield from against(0.5, kind, game, names, sample, model)
                elif (found := sample.measure()).value:
                    where = (game, kind, found.value, 0, (names,), model)
                    yield Finding(kind, *where, measured=found, p=0.0)


def _recoveries(results: "Results", design: Design) -> Iterator[Finding]:
    for group in design.groups():
        if reforms(design.conditions[(names := group.conditions)[0]]):
            yield from against(
                0.5, "recovery", group, names, results.samples.get("recovered", names)
            )


def findings(results: "Results", part: Design | None = None) -> list[Finding]:
    """Every finding considered in the run, or in `part` of it, which leaves out the switches."""
    design = part or results.design
    found = [] if part else list(_switches(results))
    for kind in (
        _harms,
        _defences,
        _contrasts,
        _archetypes,
        _gaps,
        _promises,
        _talk_and_trust,
        _recoveries,
    ):
        found += kind(results, design)
    return adjusted(found)
