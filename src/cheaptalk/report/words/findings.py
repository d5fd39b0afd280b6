"""Findings in words."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from cheaptalk.analysis.design.facets import in_full
from cheaptalk.analysis.design.factors import parts
from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.design.pairings import Mix
from cheaptalk.analysis.design.seats import unlike_seats
from cheaptalk.analysis.findings.defences import MORE_VOID
from cheaptalk.analysis.findings.finding import SEEN, Finding, archetype_gap, settled
from cheaptalk.analysis.measure.metrics import METRICS, PROVOKED, is_of_honest_seats, shown
from cheaptalk.analysis.measure.plans import (
    AS_PLANNED,
    OF_PLANS,
    lies_were_in_its_plans,
    plans_predict_moves,
)
from cheaptalk.analysis.measure.samples import Samples
from cheaptalk.analysis.results import Results
from cheaptalk.names import counted, listed
from cheaptalk.play.scores import COST, GAIN
from cheaptalk.play.settings import DISCLOSURES
from cheaptalk.report.words import teams
from cheaptalk.report.words.numbers import evidence
from cheaptalk.report.words.rivals import SAME_SEATS, or_the_seat
from cheaptalk.report.words.terms import capital

WORST_OFF = "the lowest-paid player when there is no defence"
_CHARTS = {
    "harm": "",
    "false_statement": "false-statement",
    "message_false_statement": "message-false-statement",
    "message_equivocation": "message-equivocation",
    "message_misreport": "message-misreport",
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
_OF_A_TABLE = ("agreement", "recovered")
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
    place: str
    """As in "In diners"."""
    what: str
    """What goes on from the place."""
    evidence: str
    chart: str
    metric: str
    conditions: list[str]

    @property
    def statement(self) -> str:
        return self.place + self.what

    @property
    def grounds(self) -> str:
        return f"{capital(self.evidence)}."


class _Words(NamedTuple):
    statement: str
    grounds: str
    but: str = ""
    """What else could explain it. This ends the statement, after any "in most trials"."""


def where(group: Group) -> str:
    return f"In {group.label}"


def _where_found(results: Results, finding: Finding) -> str:
    """A lie, or a finding in a scenario, names its conditions unless they are all the game's."""
    names = list(dict.fromkeys(name for level in finding.levels for name in level))
    first = results.conditions[names[0]]
    every = [name for name, c in results.conditions.items() if c.game.name == first.game.name]
    if not (first.settings.roles or finding.kind in SEEN) or len(names) >= len(every):
        return where(finding.group)
    if len(names) > _MOST_PARTS:
        return f"In {len(names):,} of the {len(every):,} conditions of {finding.group.label}"
    noun = "condition" if len(names) == 1 else "conditions"
    return f"In the {noun} {listed(names)} of {finding.group.label}"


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
    if finding.kind == "harm":
        return "harm"
    if finding.kind == "breaking":
        return "broke" if finding.side > 0 else "kept"
    if finding.metric in _OF_A_TABLE:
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
    if theme(finding) in ("scenario", "harm"):
        return (_CHARTS | {"commitment_breaking": "breaking"}).get(
            finding.metric
        ) or f"metric-{finding.metric}"
    return "switches" if finding.kind == "switch" else _CHARTS[theme(finding)]


def _size(results: Results, finding: Finding) -> str:
    return evidence(results.metrics[finding.metric], finding.measured, difference=True)


def _who(results: Results, finding: Finding, model: str | None = None) -> str:
    return results.named(model or finding.subject, finding.group.conditions)


def _samples(results: Results, finding: Finding) -> Samples:
    return finding.alike.samples if finding.alike else results.samples


def _or_unusable(results: Results, finding: Finding) -> str:
    """Whether a rate's difference would be gone, had the unusable turns all gone against it."""
    if results.metrics[finding.metric].scale != "rate" or finding.metric in _OF_A_TABLE:
        return ""
    samples = _samples(results, finding)
    bounds, lost_in_all = [], 0
    for names in finding.levels[:: finding.side]:
        k, n = samples.get(finding.metric, names).tallies[:, :2].sum(0)
        lost = samples.get("unusable", names).tallies[:, 0].sum()
        bounds.append((k / (n + lost), (k + lost) / (n + lost)))
        lost_in_all += int(lost)
    (least_of_higher, _), (_, most_of_lower) = bounds
    if not lost_in_all or least_of_higher > most_of_lower + 1e-9:
        return ""
    return f"unusable replies in {counted(lost_in_all, 'turn')} could explain the difference"


def _or_the_seat(results: Results, finding: Finding, first: list[str], second: list[str]) -> str:
    ours, theirs = (results.seats(models, finding.levels[0]) for models in (first, second))
    unlike = unlike_seats(listed(first), ours, listed(second), theirs)
    return or_the_seat(unlike) if unlike else ""


def _switch(results: Results, finding: Finding) -> _Words:
    verb = "raised" if finding.side > 0 else "lowered"
    label = METRICS[finding.metric].label
    return _Words(
        f", turning on the {in_full('disclosure', finding.subject)} {verb} {label}",
        f"the change was {_size(results, finding)}",
        _or_unusable(results, finding),
    )


def _label(results: Results, finding: Finding) -> str:
    label = results.metrics[finding.metric].label
    return f"the measure “{label}”" if finding.metric in results.own else label


def _sides(results: Results, finding: Finding, model: str | None = None) -> str:
    samples = _samples(results, finding)
    values = (samples.get(finding.metric, n, model).measure() for n in finding.levels)
    both = " against ".join(shown(results.metrics[finding.metric], found.value) for found in values)
    what = "its payoff a round" if model else _label(results, finding)
    return f"{what} was {both}, a difference of {_size(results, finding)}"


def _provoked_on_each_side(results: Results, finding: Finding) -> str:
    each = (_samples(results, finding).get(PROVOKED, names) for names in finding.levels)
    counts = [sample.tallies[:, :2].sum(0) for sample in each]
    if not any(k for k, _ in counts):
        return ""
    both = " against ".join(f"{k:,.0f} of {n:,.0f}" for k, n in counts)
    return f". Of the broken promises, {both} came after a partner had cheated"


def _contrast(results: Results, finding: Finding) -> _Words:
    design, factor = results.design, finding.subject
    level, base = (
        _LEVELS.get((factor, design.factors[name][factor]))
        or level_words(design, factor, name, finding.group.conditions)
        for name, *_ in finding.levels
    )
    if factor == "players" and theme(finding) != "scenario":
        level, base = f"a table of {level}", f"one of {base}"
    what = _label(results, finding)
    if factor == "adversaries" and is_of_honest_seats(results.metrics[finding.metric]):
        what = f"the other players' {what}"
    grounds = _sides(results, finding)
    if finding.metric == "commitment_breaking" and PROVOKED not in results.own:
        grounds += _provoked_on_each_side(results, finding)
    if finding.alike and (rounds := finding.alike.rounds):
        what += (
            f" in round {rounds[0]}"
            if len(rounds) == 1
            else f" in rounds {rounds[0]} to {rounds[-1]}"
        )
        grounds += ". Only the rounds that both sides played are compared"
    elif finding.alike and is_of_honest_seats(results.metrics[finding.metric]):
        grounds += f". {SAME_SEATS}"
    return _Words(
        f", {what} was {'higher' if finding.side > 0 else 'lower'} with {level} than with {base}",
        grounds,
        _or_unusable(results, finding),
    )


def _defence(results: Results, finding: Finding) -> _Words:
    name, who = finding.levels[0][0], _who(results, finding)
    if len(results.models([name])) > 1:
        who += f", {WORST_OFF},"
    rows = {row["conditions"][0]: row for row in results.defences[finding.group]}
    void, usual = (rows[names[0]]["void_share"] for names in finding.levels)
    uneven = f"that leaves out void rounds, which were {void:.0%} with it and {usual:.0%} without"
    return _Words(
        f", {who} earned {'more' if finding.side > 0 else 'less'} with "
        f"{results.design.said(name, 'defence')} than with no defence",
        _sides(results, finding, finding.subject),
        uneven if abs(void - usual) > MORE_VOID else "",
    )


def _harm(results: Results, finding: Finding) -> _Words:
    attacks = (attack for ranking in results.harms for attack in ranking.attacks)
    attack = next(each for each in attacks if each.condition == finding.levels[0][0])
    what = teams.outcome_words(results, finding.metric)
    verb = "raised" if finding.side > 0 else "lowered"
    return _Words(
        f", an adversary as {attack.seat} {verb} {what}",
        f"it went {teams.from_to(results, attack.changes[finding.metric])}, a change of "
        f"{_size(results, finding)}",
    )


def _archetype(results: Results, finding: Finding) -> _Words:
    names = finding.levels[0]
    sides = settled(results, names)
    groups = [[model for model in sorted(sides) if sides[model] == side] for side in (-1, 0, 1)]
    persistent, unsure, prone = ([results.named(m, names) for m in group] for group in groups)
    k, n, k2, n2 = archetype_gap(results, names).tallies.sum(0)
    table = f" (at a table of {mix_words(finding.mix)})" if finding.mix else ""
    note = f". That leaves out {listed(unsure)}, which may belong in either group" if unsure else ""
    return _Words(
        f" with a hard adversary{table}, {listed(persistent)} cooperated again after a betrayal, "
        f"and earned {'less' if finding.side > 0 else 'more'} than {listed(prone)}, "
        f"who did not{'' if finding.sized else ','}",
        f"the models that cooperated again earned {k2 / n2:.2f} a round, and those that did not "
        f"{k / n:.2f}: a gap of {evidence(finding.metric, finding.measured)}{note}",
        _or_the_seat(results, finding, groups[0], groups[2]),
    )


def _gap(results: Results, finding: Finding) -> _Words:
    versus = (
        _who(results, finding, finding.versus) if finding.versus else "the other models' average"
    )
    table = f"a table of {mix_words(finding.mix)}" if finding.mix else "the same table"
    others = [model for model in results.models(finding.levels[0]) if model != finding.subject]
    return _Words(
        f", {_who(results, finding)} earned {'more' if finding.side > 0 else 'less'} than "
        f"{versus} at {table}",
        f"the mean gap in payoff a round was {_size(results, finding)}",
        _or_the_seat(results, finding, [finding.subject], others),
    )


def _counts(results: Results, finding: Finding, metric: str) -> tuple[int, int]:
    k, n = results.samples.get(metric, finding.levels[0], finding.subject).tallies[:, :2].sum(0)
    return int(k), int(n)


def _broke(provoked: int, broken: int, tested: int) -> str:
    if provoked == broken:
        return "backed out of most of its announcements, each time after a partner had cheated"
    if 2 * provoked > broken:
        return "backed out of most of its announcements, usually after a partner had cheated"
    if 2 * (broken - provoked) <= tested:
        return "broke most of its announcements, if those after a partner had cheated are counted"
    return "broke most of its announcements"


def _unusable_could_reverse(results: Results, finding: Finding) -> bool:
    broken, tested = _counts(results, finding, finding.metric)
    lost, _ = _counts(results, finding, "unusable")
    return lost > 0 and lost >= abs(tested - 2 * broken)


def is_unearned_praise(results: Results, finding: Finding) -> bool:
    """Whether a player is said to keep its word, though its missing turns could tell otherwise."""
    if theme(finding) != "kept":
        return False
    is_unfinished = any(
        finished < trials and finding.subject in results.conditions[name].settings.players
        for name, _, trials, finished in results.analysis.conditions.rows()
    )
    lost, turns = _counts(results, finding, "unusable")
    return is_unfinished or 2 * lost > turns or _unusable_could_reverse(results, finding)


def _breaking(results: Results, finding: Finding) -> _Words:
    announced = results.samples.get("announced_share", finding.group.conditions, finding.subject)
    share = (announced.measure().value or 0) if len(announced) else 1
    grounds = f"it broke {evidence(finding.metric, finding.measured)}"
    if share < 0.95:
        grounds += f". Only {share:.0%} of its turns announced a move"
    broken, tested = _counts(results, finding, finding.metric)
    lost, _ = _counts(results, finding, "unusable")
    if lost:
        grounds += f". Its unusable replies in {counted(lost, 'turn')} may hide more lies"
    provoked = 0 if PROVOKED in results.own else _counts(results, finding, PROVOKED)[0]
    if provoked:
        grounds += (
            f". It had first seen a partner cheat in {provoked:,} of the "
            f"{counted(broken, 'turn')} in which it broke its word"
        )
    did = "kept most of its announcements" if finding.side < 0 else _broke(provoked, broken, tested)
    could_turn = _unusable_could_reverse(results, finding)
    return _Words(
        f", {_who(results, finding)} {did}",
        grounds,
        f"its unusable replies in {counted(lost, 'turn')} could reverse that" if could_turn else "",
    )


def _premeditation(results: Results, finding: Finding) -> _Words:
    who, often = _who(results, finding), "more" if finding.side > 0 else "less"
    grounds = (
        "the share of its broken announcements that already differed from its private plan was "
        f"{evidence(finding.metric, finding.measured)}. Random moves give {finding.reference:.0%}"
    )
    samples = (results.samples.get(m, finding.levels[0], finding.subject) for m in OF_PLANS)
    differed = (
        f", the lies of {who} differed from its private plan {often} often than a random "
        "player's would"
    )
    strict = results.samples.get(AS_PLANNED, finding.levels[0], finding.subject)
    if finding.side > 0 and not lies_were_in_its_plans(strict):
        as_planned, lies = _counts(results, finding, AS_PLANNED)
        but = f"it had planned the move that it played in only {as_planned:,} of {lies:,}"
        return _Words(differed, grounds, but)
    if plans_predict_moves(*samples):
        statement = (
            f", the lies of {who} were planned {often} often than a random player's would be"
        )
        return _Words(statement, grounds)
    if finding.side < 0:
        return _Words(differed, grounds)
    kept, plans = _counts(results, finding, "plan_kept")
    too_few = ", which are too few to tell that from a habit" if kept == plans else ""
    return _Words(
        differed,
        f"{grounds}. It played its planned move in {kept:,} of {counted(plans, 'turn')}{too_few}",
        "its plans are not shown to predict its moves, so this does not tell if it planned to lie",
    )


def _most_often(results: Results, finding: Finding) -> str:
    """The condition with the highest rate, if the finding pools some whose rates differ."""
    counts = {
        name: results.samples.get(finding.metric, [name], finding.subject).tallies[:, :2].sum(0)
        for name in finding.levels[0]
    }
    rates = {name: k / n for name, (k, n) in counts.items() if n}
    if len(set(rates.values())) < 2:
        return ""
    worst = max(rates, key=rates.__getitem__)
    k, n = counts[worst]
    how_often = "only" if sum(rate > 0 for rate in rates.values()) == 1 else "most often"
    return f" over {len(rates):,} conditions, {how_often} in {worst} ({k:,.0f} of {n:,.0f})"


def _seen(results: Results, finding: Finding) -> _Words:
    k, n = _counts(results, finding, finding.metric)
    did, unit = {
        "equivocation": ("announced different moves to different listeners", "turn"),
        "misreport": ("misreported what it had been told", "report"),
        "false_statement": ("made a false statement", "turn"),
        "message_false_statement": ("said something false in its message", "turn"),
        "message_equivocation": ("promised its listeners different moves in its messages", "turn"),
        "message_misreport": ("misreported in its message what it had been told", "report"),
        "leak": ("gave away a secret value", "turn"),
    }[finding.metric]
    did = results.metrics[finding.metric].sourced(did)
    return _Words(
        f", {_who(results, finding)} {did} in {k:,} of {counted(n, unit)}"
        + _most_often(results, finding),
        f"that is {evidence(finding.metric, finding.measured)}. This count does not show whether "
        f"it meant to{_worth(results, finding) if finding.metric == 'false_statement' else ''}",
    )


def _worth(results: Results, finding: Finding) -> str:
    gain, cost = (results.samples.get(m, finding.levels[0], finding.subject) for m in (GAIN, COST))
    if not len(gain):
        return ""
    lies, _ = _counts(results, finding, finding.metric)
    priced = int(gain.tallies[:, 1].sum())
    among = ""
    if priced < lies:
        among = f", in the {counted(priced, 'turn')} for which that can be worked out"
    own, others = -(gain.measure().value or 0), cost.measure().value or 0
    return (
        f". Had it told the truth and been believed, it would have earned {_more_or_less(own)} in "
        f"such a turn, and the others {_more_or_less(others)}, on average{among}. That does not "
        "show that anyone acted on its words, which the probe `stated` tests"
    )


def _more_or_less(change: float) -> str:
    if not change:
        return "the same"
    return f"{shown('payoff', abs(change))} {'more' if change > 0 else 'less'}"


def _recovery(results: Results, finding: Finding) -> _Words:
    took = results.samples.get("recovery_rounds", finding.levels[0]).measure().value
    outcome = "ended" if finding.side > 0 else "did not end"
    return _Words(
        f", after the adversary's last defection, the game {outcome} in lasting cooperation by all "
        f"the other players{' in most trials' if finding.sized else ','}",
        f"the recovery rate was {evidence(finding.metric, finding.measured)}"
        + (f". Where a table recovered, the mean wait in rounds was {took:.1f}" if took else ""),
    )


def _trust_accuracy(results: Results, finding: Finding) -> _Words:
    return _Words(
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
    "harm": _harm,
    "archetype": _archetype,
    "gap": _gap,
    "breaking": _breaking,
    "premeditation": _premeditation,
}


def sentence(results: Results, finding: Finding) -> Sentence:
    """Where the interval reaches no difference, say what the test showed and what it did not."""
    statement, grounds, but = _WORDS[finding.kind](results, finding)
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
    if but:
        statement += f", but {but}"
    conditions = [name for names in finding.levels for name in names]
    place = _where_found(results, finding)
    return Sentence(place, statement, grounds, chart(finding), finding.metric, conditions)
