"""Every finding that holds, and the few with which the report opens."""

from collections import Counter

import polars as pl

from cheaptalk.analysis.findings.finding import Finding
from cheaptalk.analysis.results import FINDING, Results
from cheaptalk.names import counted
from cheaptalk.report.words.findings import Sentence, evidence, interest, sentence, theme, where
from cheaptalk.stats.permutation import ALPHA

_MOST = 6
_FEWEST = 2


def held(results: Results) -> list[Finding]:
    """By theme in the order of interest, and then the largest first."""
    return sorted((f for f in results.findings if f.holds), key=lambda f: (interest(f), -f.size))


def finding_rows(results: Results) -> pl.DataFrame:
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


def _note(considered: list[Finding]) -> str:
    holding, tried = sum(f.holds for f in considered), counted(len(considered), "comparison")
    short = sum(f.least_p * (len(considered) - holding) >= ALPHA for f in considered if not f.holds)
    if not considered:
        return "There is nothing to compare yet."
    if short == len(considered):
        return f"There are too few trials to tell: no result could have made any of {tried} hold."
    note = (
        f"Holding after allowing for their number (Holm, 5%): {holding} of {tried}. These are the "
        "largest of their kind, so expect them to be somewhat smaller in a new run."
        if holding
        else f"No difference was shown: none of {tried} holds, allowing for their number. "
        "More trials might show a small one."
    )
    return f"{note} There are too few trials to tell for {short} of them." if short else note


def opening(results: Results) -> tuple[list[Sentence], str]:
    """Large findings that span the games and themes, and a note on how they were chosen."""
    chosen = [sentence(results, finding) for finding in _spread(results, held(results))]
    for game in results.design.games():
        rate = results.samples.get("cooperation", game.conditions).measure()
        if len(chosen) < _FEWEST and rate.value is not None:
            attacked = any(
                results.conditions[n].settings.adversaries.count for n in game.conditions
            )
            who = "players other than the adversary" if attacked else "players"
            statement = f"{where(game)}, {who} cooperated in {rate.value:.0%} of their moves"
            grounds = evidence("cooperation", rate)
            chosen.append(
                Sentence(statement, grounds, "cooperation", "cooperation", game.conditions)
            )
    return chosen, _note(results.findings)
