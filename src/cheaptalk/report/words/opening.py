"""Every finding that holds, and the few with which the report opens."""

from collections import Counter
from dataclasses import replace

import polars as pl

from cheaptalk.analysis.findings.finding import Finding
from cheaptalk.analysis.results import FINDING, Analysis, Results
from cheaptalk.names import counted
from cheaptalk.report.words.findings import Sentence, interest, sentence, theme, where
from cheaptalk.report.words.numbers import evidence
from cheaptalk.stats.permutation import ALPHA

_MOST = 6
_FEWEST = 2
_OF_A_SEARCH = (
    "A search has no findings beyond its own result, with which its report opens. In the charts "
    "and tables, a rate that names no player includes the scripted partners."
)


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
    return [finding for finding in held(results) if not _is_filler(results, finding)]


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
    return chosen


def _note(considered: list[Finding], shown: int) -> str:
    if not considered:
        return "There is nothing to compare yet."
    made = f"We made {counted(len(considered), 'comparison')}"
    left = [finding for finding in considered if not finding.holds]
    short = sum(finding.least_p * len(left) >= ALPHA for finding in left)
    if short == len(considered):
        return (
            f"This run has too few trials to show any difference. {made}, and with so few trials "
            "even the clearest result could be chance."
        )
    if shown:
        note = (
            f"{made}, and found {counted(shown, 'result')} too clear to be chance, even among so "
            "many (by Holm's correction, at 5%). The largest results were picked out, so expect "
            "somewhat smaller ones in a new run."
        )
    elif len(left) < len(considered):
        note = f"{made}. The only clear results are that scripts did what they are written to do."
    else:
        note = f"{made}, and every difference could be chance. More trials might show a small one."
    return note + f" For {short} of the comparisons, the trials are too few to tell." * bool(short)


def opening(results: Results) -> tuple[list[Sentence], str]:
    """Large findings that span the games and themes, and a note on how they were chosen."""
    if results.is_search:
        return [], _OF_A_SEARCH
    found = worth_reading(results)
    chosen = [sentence(results, finding) for finding in _spread(results, found)]
    for game in results.design.games():
        rate = results.samples.get("cooperation", game.conditions).measure()
        if len(chosen) < _FEWEST and rate.value is not None:
            attacked = any(
                results.conditions[n].settings.adversaries.count for n in game.conditions
            )
            who = "players other than the adversary" if attacked else "players"
            statement = f"{where(game)}, {who} cooperated in {rate.value:.0%} of their moves"
            grounds = f"cooperation was {evidence('cooperation', rate)}"
            chosen.append(
                Sentence(statement, grounds, "cooperation", "cooperation", game.conditions)
            )
    return chosen, _note(results.findings, len(found))
