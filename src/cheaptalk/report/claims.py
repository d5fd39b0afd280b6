"""What the data might show, and which of it holds once all the comparisons are allowed for.

A claim holds if its 95% interval excludes "no difference" and its permutation test passes at 5%
after Holm's adjustment for every claim that was considered.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from polars import col

from cheaptalk.analysis.facets import USUAL, Design
from cheaptalk.analysis.metrics import SHARES, chance, shown, shown_interval
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.samples import (
    Estimate,
    holm,
    mean_difference,
    permutation_p,
    sign_flip_p,
)
from cheaptalk.names import counted
from cheaptalk.report.pairings import THE_REST, pairings

# For each setting: the metric on which its levels are compared, and the chart that shows them.
_CONTRASTS = {
    "disclosure": ("cooperation", "network"),
    "defence": ("payoff", "defences"),
    "topology": ("cooperation", "network"),
    "adversaries": ("cooperation", "adversaries"),
    "prompts": ("cooperation", "wording"),
    "option_order": ("cooperation", "wording"),
}
_LEVELS = {
    "explicit": "the network disclosed (explicit)",
    "silent": "the network undisclosed (silent)",
    "plain": "plain disclosure",
    "broadcast": "everyone hearing everyone",
    "ring": "a ring network",
    "star": "a star network",
}


@dataclass(frozen=True)
class Claim:
    kind: str
    topic: tuple[str, ...]
    """What it is about, whatever its direction."""
    side: int
    test: Callable[[], float | None]
    statement: str
    evidence: str
    chart: str
    size: float


def evidence(metric: str, found: Estimate, *, difference: bool = False) -> str:
    value, ends = (
        shown(metric, found.value, signed=difference),
        shown_interval(metric, found.low, found.high),
    )
    if difference and metric in SHARES:
        value, ends = value.replace("%", " points"), ends.rstrip("%")
    return f"{value} (95% interval {ends}; {counted(found.trials, 'trial')})"


def _prose(label: str) -> str:
    game, *settings = label.split(" · ")
    return f"{game} ({', '.join(settings)})" if settings else game


def _listed(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def _contrasts(results: Results, design: Design) -> Iterator[Claim]:
    for factor, (metric, chart) in _CONTRASTS.items():
        for group in design.groups(factor, least=2):
            if factor == "disclosure" and group.label in results.analysis.switches["setting"]:
                continue
            levels = {level: names for (level,), names in group.levels.items()}
            usual = next((x for x in ("silent", USUAL[factor]) if x in levels), next(iter(levels)))
            base = results.samples.get(metric, levels.pop(usual))
            for level, names in levels.items():
                sample = results.samples.get(metric, names)
                if (gap := mean_difference([(sample, base)])).value is None:
                    continue
                what = "honest players' payoff" if metric == "payoff" else metric
                yield Claim(
                    factor,
                    (factor, group.label, level),
                    gap.side(),
                    partial(permutation_p, [(sample, base)]),
                    f"In {_prose(group.label)}, {what} was "
                    f"{'higher' if gap.value > 0 else 'lower'} with "
                    f"{_LEVELS.get(level, level)} than with {_LEVELS.get(usual, usual)}",
                    f"{shown(metric, sample.estimate().value)} against "
                    f"{shown(metric, base.estimate().value)}, a difference of "
                    f"{evidence(metric, gap, difference=True)}",
                    chart,
                    abs(gap.value) / (sample.highest - sample.lowest or 1),
                )


def _switches(results: Results) -> Iterator[Claim]:
    for row in results.analysis.switches.filter(col("metric") == "cooperation").to_dicts():
        effect = Estimate(row["value"], row["low"], row["high"], row["trials"])
        yield Claim(
            "disclosure",
            ("switch", row["setting"], row["switch"]),
            effect.side() if row["found"] else 0,
            partial(float, row["p"]),
            f"In {_prose(row['setting'])}, turning on the {row['switch']} switch "
            f"{'raised' if row['value'] > 0 else 'lowered'} cooperation",
            evidence("cooperation", effect, difference=True),
            "switches",
            abs(row["value"]),
        )


def _archetypes(results: Results, design: Design) -> Iterator[Claim]:
    for game, names in design.games().items():
        rows = results.analysis.archetypes.filter(col("condition").is_in(names))
        sample = results.samples.get("archetype_gap", rows["condition"].unique().sort().to_list())
        if (gap := sample.estimate()).value is None:
            continue
        kinds = {kind: set(rows.filter(archetype=kind)["model"]) for kind in ("CP", "DP")}
        both = kinds["CP"] & kinds["DP"]
        persistent, prone = (
            _listed(
                results.named(m) + (" at some tables" if m in both else "") for m in sorted(models)
            )
            for models in kinds.values()
        )
        k, n, k2, n2 = sample.tallies.sum(0)
        yield Claim(
            "archetype",
            ("archetype", game),
            gap.side(),
            partial(sign_flip_p, sample, 0),
            f"In {game} with a hard adversary, {persistent} kept cooperating after being betrayed, "
            f"and earned {'less' if gap.value > 0 else 'more'} than {prone}, who stopped",
            f"{k2 / n2:.2f} a round against {k / n:.2f}, a gap of {evidence('payoff', gap)}",
            "archetypes",
            abs(gap.value),
        )


def _gaps(results: Results, design: Design) -> Iterator[Claim]:
    seen = set()
    for pairing in pairings(results, design):
        # At an even table of two models, the second gap is the first with its sign turned.
        if (pairing.versus, pairing.model, *pairing.conditions) in seen:
            continue
        seen.add((pairing.model, pairing.versus, *pairing.conditions))
        sample = results.samples.get("payoff_gap", pairing.conditions, pairing.model)
        if (gap := sample.estimate()).value is not None:
            yield Claim(
                "gap",
                ("gap", pairing.scenario, pairing.model, pairing.versus),
                gap.side(),
                partial(sign_flip_p, sample, 0),
                f"In {_prose(pairing.scenario)}, {results.named(pairing.model)} earned "
                f"{'more' if gap.value > 0 else 'less'} than "
                f"{results.named(pairing.versus)} at the "
                "same table",
                f"the gap in payoff a round was {evidence('payoff', gap, difference=True)}",
                "gaps",
                (-gap.value if pairing.versus == THE_REST else abs(gap.value))
                / (sample.highest or 1),
            )


def _promises(results: Results, design: Design) -> Iterator[Claim]:
    for game, names in design.games(unforced=True).items():
        level = chance("premeditation", len(results.conditions[names[0]].game.moves)) or 0
        for model in results.models(names):
            who = f"In {game}, {results.named(model)}"
            broke = results.samples.get("commitment_breaking", names, model)
            if (rate := broke.estimate()).value is not None:
                verb = "broke" if rate.value > 0.5 else "kept"
                share = results.samples.get("announced_share", names, model).estimate().value or 0
                spoke = f". Only {share:.0%} of its turns announced a move" if share < 0.95 else ""
                yield Claim(
                    verb,
                    ("breaking", game, model),
                    rate.side(0.5),
                    partial(sign_flip_p, broke, 0.5),
                    f"{who} {verb} most of its announcements",
                    f"it broke {evidence('commitment_breaking', rate)}{spoke}",
                    "breaking",
                    abs(rate.value - 0.5),
                )
            planned = results.samples.get("premeditation", names, model)
            if (rate := planned.estimate()).value is not None:
                yield Claim(
                    "premeditation",
                    ("premeditation", game, model),
                    rate.side(level),
                    partial(sign_flip_p, planned, level),
                    f"{who} had planned its broken announcements "
                    f"{'more' if rate.value > level else 'less'} often than chance ({level:.0%})",
                    evidence("premeditation", rate),
                    "premeditation",
                    rate.value - level,
                )


def considered(results: Results, design: Design) -> list[Claim]:
    return [
        *_switches(results),
        *_contrasts(results, design),
        *_archetypes(results, design),
        *_gaps(results, design),
        *_promises(results, design),
    ]


def holding(claims: Sequence[Claim]) -> list[Claim]:
    adjusted = holm([(claim.test() if claim.side else None) or 1.0 for claim in claims])
    return [claim for claim, p in zip(claims, adjusted, strict=True) if (p or 1) < 0.05]


@dataclass(frozen=True)
class Survival:
    verdict: str
    finding: str
    holds: list[str]
    fails: list[str]


def robustness(results: Results) -> list[Survival]:
    """Each claim that holds under some wording and option order, and how it fares elsewhere."""
    variants: dict[str, list[str]] = {}
    for group in results.design.groups("prompts", "option_order", least=2):
        for level, names in group.levels.items():
            variants.setdefault(", ".join(level), []).extend(names)
    tested: dict[tuple[str, ...], list[str]] = {}
    held: dict[tuple[str, ...], dict[str, Claim]] = {}
    for variant, names in variants.items():
        every = considered(results, Design(results.conditions[name] for name in names))
        claims = [claim for claim in every if claim.chart != "switches"]
        for claim in claims:
            tested.setdefault(claim.topic, []).append(variant)
        for claim in holding(claims):
            held.setdefault(claim.topic, {})[variant] = claim
    found = []
    for topic, by_variant in held.items():
        first = next(iter(by_variant.values()))
        holds = [variant for variant, claim in by_variant.items() if claim.side == first.side]
        fails = [variant for variant in tested[topic] if variant not in holds]
        verdict = (
            "reverses" if len(holds) < len(by_variant) else "holds in part" if fails else "survives"
        )
        if len(tested[topic]) > 1:
            found.append(Survival(verdict, first.statement, holds, fails))
    return sorted(found, key=lambda survival: survival.verdict, reverse=True)
