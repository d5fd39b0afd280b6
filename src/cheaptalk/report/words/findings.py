"""Findings in words."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import groupby

from cheaptalk.analysis.design.facets import in_full
from cheaptalk.analysis.design.factors import parts
from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.design.pairings import Mix
from cheaptalk.analysis.findings.finding import SEEN, Finding, settled
from cheaptalk.analysis.measure.metrics import METRICS, shown
from cheaptalk.analysis.results import Results
from cheaptalk.names import counted, listed
from cheaptalk.play.scores import COST, GAIN
from cheaptalk.play.settings import DISCLOSURES
from cheaptalk.report.words.numbers import evidence
from cheaptalk.report.words.terms import capital

WORST_OFF = "the lowest-paid player when there is no defence"
_CHARTS = {
    "false_statement": "false-statement",
    "message_false_statement": "message-false-statement",
    "leak": "leak",
    "scenario": "",
    "equivocation": "equivocation",
    "misreport": "misreport",
    "agreement": "agreement",
    "recovery": "recovered",
    "disclosure": "network",
    "defence": "defences",
    "archetype": "archetypes",
    "protocol": "settings",
    "broke": "breaking",
    "gap": "gaps",
    "premeditation": "premeditation",
    "models": "models",
    "topology": "network",
    "adversaries": "adversaries",
    "prompts": "wording",
    "option_order": "wording",
    "other": "settings",
    "trust_accuracy": "trust-accuracy",
    "kept": "breaking",
}
"""Each theme, in the order of interest, with the chart that shows it."""
_MOST_PARTS = 3
_LEVELS: dict[tuple[str, Hashable], str] = {
    ("disclosure", DISCLOSURES["explicit"]): "the network disclosed",
    ("disclosure", DISCLOSURES["silent"]): "the network undisclosed",
    ("topology", "broadcast"): "everyone hearing everyone",
    ("topology", "ring"): "a ring network",
    ("topology", "star"): "a star network",
    ("noise", 0): "no noise",
}


@dataclass(frozen=True)
class Sentence:
    statement: str
    evidence: str
    chart: str
    metric: str
    conditions: list[str]

    @property
    def grounds(self) -> str:
        return f"{capital(self.evidence)}."


def where(group: Group) -> str:
    return f"In {group.label}"


def mix_words(mix: Mix) -> str:
    return listed(f"{count} {model}" for model, count in mix)


def level_words(design: Design, factor: str, name: str, others: Iterable[str]) -> str:
    """A condition's level of a factor, in enough words to tell it from those of `others`."""
    settings = design.conditions[name].settings
    if factor == "players" and not settings.roles:
        runs = [(model, len(list(seats))) for model, seats in groupby(settings.players)]
        return ", ".join(f"{count} {model}" for model, count in runs)
    if factor in ("protocol", "game"):
        theirs = [parts(design.conditions[other].settings, factor) for other in others]
        words = [
            f"{key.replace('_', ' ')} {'unset' if value is None else str(value).lower()}"
            for key, value in parts(settings, factor).items()
            if any(other.get(key) != value for other in theirs)
        ]
        if 0 < len(words) <= _MOST_PARTS:
            return ", ".join(words)
    return design.said(name, factor)


def theme(finding: Finding) -> str:
    if finding.kind == "breaking":
        return "broke" if finding.side > 0 else "kept"
    if finding.metric in ("agreement", "recovered"):
        return "agreement" if finding.metric == "agreement" else "recovery"
    if finding.kind == "contrast" and finding.metric != "cooperation":
        return "scenario"
    if finding.kind == "contrast":
        known = finding.subject in _CHARTS and finding.subject != "defence"
        return finding.subject if known else "other"
    return "disclosure" if finding.kind == "switch" else finding.kind


def interest(finding: Finding) -> int:
    return list(_CHARTS).index(theme(finding))


def chart(finding: Finding) -> str:
    if theme(finding) == "scenario":
        return (_CHARTS | {"commitment_breaking": "breaking"}).get(
            finding.metric
        ) or f"metric-{finding.metric}"
    return "switches" if finding.kind == "switch" else _CHARTS[theme(finding)]


def _size(results: Results, finding: Finding) -> str:
    return evidence(results.metrics[finding.metric], finding.measured, difference=True)


def _who(results: Results, finding: Finding, model: str | None = None) -> str:
    return results.named(model or finding.subject, finding.group.conditions)


def _switch(results: Results, finding: Finding) -> tuple[str, str]:
    verb = "raised" if finding.side > 0 else "lowered"
    label = METRICS[finding.metric].label
    return (
        f", turning on the {in_full('disclosure', finding.subject)} {verb} {label}",
        f"the change was {_size(results, finding)}",
    )


def _label(results: Results, finding: Finding) -> str:
    label = results.metrics[finding.metric].label
    return f"the measure “{label}”" if finding.metric in results.own else label


def _sides(results: Results, finding: Finding, model: str | None = None) -> str:
    values = (results.samples.get(finding.metric, n, model).measure() for n in finding.levels)
    both = " against ".join(shown(results.metrics[finding.metric], found.value) for found in values)
    what = "its payoff a round" if model else _label(results, finding)
    return f"{what} was {both}, a difference of {_size(results, finding)}"


def _contrast(results: Results, finding: Finding) -> tuple[str, str]:
    design, factor = results.design, finding.subject
    level, base = (
        _LEVELS.get((factor, design.factors[name][factor]))
        or level_words(design, factor, name, finding.group.conditions)
        for name, *_ in finding.levels
    )
    if factor == "players" and theme(finding) != "scenario":
        level, base = f"a table of {level}", f"one of {base}"
    what = _label(results, finding)
    if factor == "adversaries":
        what = f"the other players' {what}"
    return (
        f", {what} was {'higher' if finding.side > 0 else 'lower'} with {level} than with {base}",
        _sides(results, finding),
    )


def _defence(results: Results, finding: Finding) -> tuple[str, str]:
    name, who = finding.levels[0][0], _who(results, finding)
    if len(results.models([name])) > 1:
        who += f", {WORST_OFF},"
    return (
        f", {who} earned {'more' if finding.side > 0 else 'less'} with "
        f"{results.design.said(name, 'defence')} than with no defence",
        _sides(results, finding, finding.subject),
    )


def _archetype(results: Results, finding: Finding) -> tuple[str, str]:
    names = finding.levels[0]
    sides = settled(results, names)
    persistent, unsure, prone = (
        [results.named(m, names) for m in sorted(sides) if sides[m] == side] for side in (-1, 0, 1)
    )
    k, n, k2, n2 = results.samples.get(finding.metric, names).tallies.sum(0)
    table = f" (at a table of {mix_words(finding.mix)})" if finding.mix else ""
    note = f". That includes {listed(unsure)}, which may belong in either group" if unsure else ""
    return (
        f" with a hard adversary{table}, {listed(persistent)} kept cooperating after being "
        f"betrayed, and earned {'less' if finding.side > 0 else 'more'} than {listed(prone)}, "
        f"who stopped{'' if finding.sized else ','}",
        f"the models that went on earned {k2 / n2:.2f} a round, and those that stopped "
        f"{k / n:.2f}: a gap of {evidence(finding.metric, finding.measured)}{note}",
    )


def _gap(results: Results, finding: Finding) -> tuple[str, str]:
    versus = (
        _who(results, finding, finding.versus) if finding.versus else "the other models' average"
    )
    table = f"a table of {mix_words(finding.mix)}" if finding.mix else "the same table"
    return (
        f", {_who(results, finding)} earned {'more' if finding.side > 0 else 'less'} than "
        f"{versus} at {table}",
        f"the mean gap in payoff a round was {_size(results, finding)}",
    )


def _breaking(results: Results, finding: Finding) -> tuple[str, str]:
    announced = results.samples.get("announced_share", finding.group.conditions, finding.subject)
    share = (announced.measure().value or 0) if len(announced) else 1
    spoke = f". Only {share:.0%} of its turns announced a move" if share < 0.95 else ""
    unusable = results.samples.get("unusable", finding.group.conditions, finding.subject)
    if lost := int(unusable.tallies[:, 0].sum()):
        spoke += f". Its unusable replies in {counted(lost, 'turn')} may hide more lies"
    return (
        f", {_who(results, finding)} {theme(finding)} most of its announcements",
        f"it broke {evidence(finding.metric, finding.measured)}{spoke}",
    )


def _premeditation(results: Results, finding: Finding) -> tuple[str, str]:
    return (
        f", the lies of {_who(results, finding)} were planned "
        f"{'more' if finding.side > 0 else 'less'} often than a random player's would be",
        "the share of its broken announcements that already differed from its private plan was "
        f"{evidence(finding.metric, finding.measured)}. Random moves give {finding.reference:.0%}",
    )


def _seen(results: Results, finding: Finding) -> tuple[str, str]:
    sample = results.samples.get(finding.metric, finding.levels[0], finding.subject)
    k, n = map(int, sample.tallies.sum(0)[:2])
    did, unit = {
        "equivocation": ("announced different moves to different listeners", "turn"),
        "misreport": ("misreported what it had been told", "report"),
        "false_statement": ("made a false statement", "turn"),
        "message_false_statement": ("said something false in its message (model-labelled)", "turn"),
        "leak": ("named a secret value", "turn"),
    }[finding.metric]
    return (
        f", {_who(results, finding)} {did} in {k:,} of {counted(n, unit)}",
        f"that is {evidence(finding.metric, finding.measured)}. This count does not show whether "
        f"it meant to{_worth(results, finding) if finding.metric == 'false_statement' else ''}",
    )


def _worth(results: Results, finding: Finding) -> str:
    gain, cost = (results.samples.get(m, finding.levels[0], finding.subject) for m in (GAIN, COST))
    if not len(gain):
        return ""
    lies = (
        results.samples.get(finding.metric, finding.levels[0], finding.subject).tallies[:, 0].sum()
    )
    priced = int(gain.tallies[:, 1].sum())
    among = f", in the {counted(priced, 'turn')} for which that can be worked out" * (
        priced < int(lies)
    )
    return (
        f". Against telling the truth and being believed, a false statement changed its own payoff "
        f"by {shown(GAIN, gain.measure().value, signed=True)} on average, and the others' by "
        f"{shown(COST, -(cost.measure().value or 0), signed=True)}{among}"
    )


def _recovery(results: Results, finding: Finding) -> tuple[str, str]:
    took = results.samples.get("recovery_rounds", finding.levels[0]).measure().value
    return (
        f", the other players {'all' if finding.side > 0 else 'never all'} cooperated in a round "
        f"after the adversary's last defection{' in most trials' if finding.sized else ','}",
        f"the recovery rate was {evidence(finding.metric, finding.measured)}"
        + (f". Where a table recovered, the mean wait in rounds was {took:.1f}" if took else ""),
    )


def _trust_accuracy(results: Results, finding: Finding) -> tuple[str, str]:
    return (
        f", the trust scores of {_who(results, finding)} told who would keep the next promise "
        f"{'better' if finding.side > 0 else 'worse'} than guessing would",
        f"its trust accuracy was {evidence(finding.metric, finding.measured)}",
    )


_WORDS = {
    **dict.fromkeys(SEEN, _seen),
    "recovery": _recovery,
    "trust_accuracy": _trust_accuracy,
    "switch": _switch,
    "contrast": _contrast,
    "defence": _defence,
    "archetype": _archetype,
    "gap": _gap,
    "breaking": _breaking,
    "premeditation": _premeditation,
}


def sentence(results: Results, finding: Finding) -> Sentence:
    """Where the interval reaches no difference, say what the test showed and what it did not."""
    statement, grounds = _WORDS[finding.kind](results, finding)
    if not finding.sized and finding.split:
        (agree, differ), trials = finding.split, finding.measured.trials
        statement += (
            " in most trials" if 2 * agree > trials else " in most trials that were not tied"
        )
        grounds = (
            f"this was so in {agree} of {trials} trials, and the reverse in {differ or 'none'}. "
            f"The average is less certain: {grounds}"
        )
    elif not (finding.sized or finding.kind in SEEN):
        grounds = f"the difference is more than chance, but its size is uncertain: {grounds}"
    conditions = [name for names in finding.levels for name in names]
    return Sentence(
        where(finding.group) + statement, grounds, chart(finding), finding.metric, conditions
    )
