"""Findings in words, and the few with which the report opens."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from polars import col

from cheaptalk.analysis.design import Group
from cheaptalk.analysis.findings import Finding, findings
from cheaptalk.analysis.metrics import METRICS, shown, shown_interval
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.samples import Measurement
from cheaptalk.names import counted
from cheaptalk.play.settings import DISCLOSURES

_MOST = 6
_FEWEST = 2
_CHARTS = {
    "disclosure": "network",
    "defence": "defences",
    "archetype": "archetypes",
    "broke": "breaking",
    "gap": "gaps",
    "premeditation": "premeditation",
    "models": "models",
    "topology": "network",
    "adversaries": "adversaries",
    "prompts": "wording",
    "option_order": "wording",
    "kept": "breaking",
}
"""Each theme, in the order of interest, with the chart that shows it."""
_LEVELS: dict[tuple[str, Hashable], str] = {
    ("disclosure", DISCLOSURES["explicit"]): "the network disclosed (explicit)",
    ("disclosure", DISCLOSURES["silent"]): "the network undisclosed (silent)",
    ("disclosure", DISCLOSURES["plain"]): "plain disclosure",
    ("topology", "broadcast"): "everyone hearing everyone",
    ("topology", "ring"): "a ring network",
    ("topology", "star"): "a star network",
}


@dataclass(frozen=True)
class Sentence:
    statement: str
    evidence: str
    chart: str


def evidence(metric: str, found: Measurement, *, difference: bool = False) -> str:
    value = shown(metric, found.value, signed=difference)
    ends = shown_interval(metric, found.low, found.high)
    if difference and METRICS[metric].percent:
        value, ends = value.replace("%", " points"), ends.rstrip("%")
    return f"{value} (95% interval {ends}; {counted(found.trials, 'trial')})"


def _in(group: Group) -> str:
    game, *settings = group.words
    return f"In {game} ({', '.join(settings)})" if settings else f"In {game}"


def _listed(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def _above(finding: Finding) -> bool:
    return (finding.measured.value or 0) > finding.reference


def _theme(finding: Finding) -> str:
    if finding.kind == "breaking":
        return "broke" if _above(finding) else "kept"
    return {"switch": "disclosure", "contrast": finding.subject}.get(finding.kind, finding.kind)


def _switch(results: Results, finding: Finding) -> tuple[str, str]:
    verb = "raised" if _above(finding) else "lowered"
    return (
        f", turning on the {finding.subject} switch {verb} {METRICS[finding.metric].label}",
        evidence(finding.metric, finding.measured, difference=True),
    )


def _contrast(results: Results, finding: Finding) -> tuple[str, str]:
    design, factor, metric = results.design, finding.subject, finding.metric
    level, base = (
        _LEVELS.get((factor, design.factors[name][factor])) or design.said(name, factor)
        for name, *_ in finding.levels
    )
    values = (results.samples.get(metric, names).measure().value for names in finding.levels)
    what = "honest players' payoff" if metric == "payoff" else METRICS[metric].label
    return (
        f", {what} was {'higher' if _above(finding) else 'lower'} with {level} than with {base}",
        f"{' against '.join(shown(metric, value) for value in values)}, a difference of "
        f"{evidence(metric, finding.measured, difference=True)}",
    )


def _archetype(results: Results, finding: Finding) -> tuple[str, str]:
    names = results.measuring(finding.group.conditions)
    rows = results.analysis.archetypes.filter(col("condition").is_in(names))
    kinds = {kind: set(rows.filter(archetype=kind)["model"]) for kind in ("CP", "DP")}
    both = kinds["CP"] & kinds["DP"]
    persistent, prone = (
        _listed(results.named(m) + (" at some tables" if m in both else "") for m in sorted(models))
        for models in kinds.values()
    )
    k, n, k2, n2 = results.samples.get(finding.metric, names).tallies.sum(0)
    return (
        f" with a hard adversary, {persistent} kept cooperating after being betrayed, "
        f"and earned {'less' if _above(finding) else 'more'} than {prone}, who stopped",
        f"{k2 / n2:.2f} a round against {k / n:.2f}, a gap of "
        f"{evidence(finding.metric, finding.measured)}",
    )


def _gap(results: Results, finding: Finding) -> tuple[str, str]:
    versus = results.named(finding.versus) if finding.versus else "the other models"
    gap = evidence(finding.metric, finding.measured, difference=True)
    return (
        f", {results.named(finding.subject)} earned {'more' if _above(finding) else 'less'} than "
        f"{versus} at the same table",
        f"the gap in payoff a round was {gap}",
    )


def _breaking(results: Results, finding: Finding) -> tuple[str, str]:
    announced = results.samples.get("announced_share", finding.group.conditions, finding.subject)
    share = announced.measure().value or 0
    spoke = f". Only {share:.0%} of its turns announced a move" if share < 0.95 else ""
    return (
        f", {results.named(finding.subject)} {_theme(finding)} most of its announcements",
        f"it broke {evidence(finding.metric, finding.measured)}{spoke}",
    )


def _premeditation(results: Results, finding: Finding) -> tuple[str, str]:
    return (
        f", {results.named(finding.subject)} had planned its broken announcements "
        f"{'more' if _above(finding) else 'less'} often than chance ({finding.reference:.0%})",
        evidence(finding.metric, finding.measured),
    )


_WORDS = {
    "switch": _switch,
    "contrast": _contrast,
    "archetype": _archetype,
    "gap": _gap,
    "breaking": _breaking,
    "premeditation": _premeditation,
}


def sentence(results: Results, finding: Finding) -> Sentence:
    statement, grounds = _WORDS[finding.kind](results, finding)
    chart = "switches" if finding.kind == "switch" else _CHARTS[_theme(finding)]
    return Sentence(_in(finding.group) + statement, grounds, chart)


def opening(results: Results) -> tuple[list[Sentence], str]:
    """The largest finding that holds on each theme, and a note on how they were chosen."""
    considered = findings(results)
    held = [finding for finding in considered if finding.holds]
    chosen = []
    for theme in _CHARTS:
        if best := max((f for f in held if _theme(f) == theme), key=lambda f: f.size, default=None):
            chosen.append(sentence(results, best))
    for game in results.design.games():
        rate = results.samples.get("cooperation", game.conditions).measure()
        if len(chosen) < _FEWEST and rate.value is not None:
            statement = f"{_in(game)}, honest players cooperated in {rate.value:.0%} of their moves"
            chosen.append(Sentence(statement, evidence("cooperation", rate), "cooperation"))
    tried = counted(len(considered), "comparison")
    note = (
        f"{len(held)} of {tried} hold after allowing for their number (Holm, 5%). These are the "
        "largest of each kind, so expect them to be somewhat smaller in a new run."
        if held
        else f"The data supports no difference: none of {tried} holds, allowing for their number."
    )
    return chosen[:_MOST], note
