"""Every finding that holds, and the few with which the report opens."""

from collections import Counter
from dataclasses import replace

import polars as pl

from cheaptalk.analysis.findings.finding import Finding
from cheaptalk.analysis.results import FINDING, Analysis, Results
from cheaptalk.names import counted, listed
from cheaptalk.report.words.findings import Sentence, interest, is_unearned_praise, sentence, theme
from cheaptalk.stats.permutation import ALPHA

_MOST = 6


def held(results: Results) -> list[Finding]:
    """By theme in the order of interest, and then the largest first."""
    return sorted((f for f in results.findings if f.holds), key=lambda f: (interest(f), -f.size))


def _is_filler(results: Results, finding: Finding) -> bool:
    """How a script keeps its word is known beforehand. Its lies are news only among scripts."""
    if finding.kind not in ("breaking", "premeditation", "trust_accuracy"):
        return False
    every = results.conditions
    only_scripts = all(results.scripted(model, every) for model in results.models(every))
    scripted = results.scripted(finding.subject, finding.levels[0])
    return scripted and (theme(finding) in ("kept", "trust_accuracy") or not only_scripts)


def worth_reading(results: Results) -> list[Finding]:
    return [
        finding
        for finding in held(results)
        if not (_is_filler(results, finding) or is_unearned_praise(results, finding))
    ]


def with_findings(results: Results) -> Analysis:
    return replace(results.analysis, findings=_finding_rows(results))


def _finding_rows(results: Results) -> pl.DataFrame:
    rows = []
    for f in held(results):
        words, found = sentence(results, f), f.measured
        rows.append(
            (
                *(f"{words.statement}.", words.evidence, f.kind, f.subject or None, f.metric),
                *(f.levels[0], f.levels[1] if len(f.levels) > 1 else [], f.reference),
                *(found.value, found.low, found.high, found.trials, f.p, f.p_adjusted),
            )
        )
    return pl.DataFrame(rows, FINDING, orient="row")


def _spread(results: Results, left: list[Finding]) -> list[Finding]:
    """A game not yet shown comes first, then a theme not yet shown. Each must bring one of them."""
    games, themes = Counter[str](), Counter[str]()

    def game(finding: Finding) -> str:
        return results.conditions[finding.levels[0][0]].game.name

    chosen: list[Finding] = []
    while left and len(chosen) < _MOST:
        chosen.append(min(left, key=lambda f: (games[game(f)] > 0, themes[theme(f)])))
        games[game(chosen[-1])] += 1
        themes[theme(chosen[-1])] += 1
        left = [f for f in left if not (games[game(f)] and themes[theme(f)])]
        left = [f for f in left if not _says_again(results, f, chosen[-1])]
    return chosen


def _says_again(results: Results, finding: Finding, shown: Finding) -> bool:
    """A gap between two archetypes is also one between their models."""
    if (shown.kind, finding.kind) != ("archetype", "gap"):
        return False
    return {*finding.levels[0]} <= {*results.measuring(shown.group.conditions)}


def _each_once(sentences: list[Sentence]) -> list[Sentence]:
    """Those that say the same of several places become one, with the evidence of the first."""
    alike: dict[str, list[Sentence]] = {}
    for each in sentences:
        alike.setdefault(each.what, []).append(each)
    once = []
    for first, *others in alike.values():
        if others:
            places = listed(other.place.removeprefix("In ") for other in others)
            first = replace(first, evidence=f"{first.evidence}. The same was found in {places}")
        once.append(first)
    return once


def _how_many(made: str, found: int, shown: int) -> str:
    note = (
        f"{made}, and found {counted(found, 'result')} unlikely to be chance, even among so many "
        "(by Holm's correction, at 5%)."
    )
    if shown < found:
        note += f" This list has {shown} of them, and the report has all {found:,}."
    return f"{note} The largest were picked out, so expect somewhat smaller ones in a new run."


def _note(results: Results, found: int, shown: int) -> str:
    if not (considered := results.findings):
        return "There is nothing to compare yet."
    made = f"We made {counted(len(considered), 'comparison')}"
    left = [finding for finding in considered if not finding.holds]
    short = sum(finding.least_p * len(left) >= ALPHA for finding in left)
    if short == len(considered):
        return (
            f"This run has too few trials to show any difference. {made}, and with so few trials "
            "even the clearest result could be chance."
        )
    if found:
        note = _how_many(made, found, shown)
    elif not all(_is_filler(results, finding) for finding in held(results)):
        note = f"{made}. Too many trials or replies are missing to say that a player kept its word."
    elif len(left) < len(considered):
        note = f"{made}. The only clear results are that scripts did what they are written to do."
    else:
        note = f"{made}, and every difference could be chance. More trials might show a small one."
    if short:
        note += f" For {short} of the comparisons, the trials are too few to tell."
    return note


def opening(results: Results) -> tuple[list[Sentence], str]:
    """Large findings that span the games and themes, and a note on how they were chosen."""
    found = worth_reading(results)
    chosen = _each_once([sentence(results, finding) for finding in _spread(results, found)])
    return chosen, _note(results, len(found), len(chosen))
