"""The claims as a table for a paper."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.report.tables.table import Table, cell
from cheaptalk.report.words.numbers import with_reason
from cheaptalk.report.words.terms import capital
from cheaptalk.report.words.verdicts import (
    at_odds_with_interval,
    bound,
    by_turns,
    error_rates,
    worded,
)


def _beside_the_interval(verdict: Verdict) -> str:
    if not at_odds_with_interval(verdict):
        return ""
    if verdict.outcome == "undecided":
        return "the interval alone does not decide it"
    return "the mean is less certain"


def _row(standing: Standing) -> list[str]:
    claim, size, said = standing.claim, standing.verdict.measured, worded(standing)
    metric = standing.verdict.metric
    return [
        said.statement,
        with_reason(said.qualified, _beside_the_interval(standing.verdict)),
        f"{metric.label} {bound(standing.verdict)}",
        cell(metric, size.value, size.low, size.high, difference=bool(claim.against)),
        str(size.trials),
        claim.published or "-",
    ]


def claims_table(found: Sequence[Standing]) -> Table:
    note = "Where a claim compares two groups of trials, the estimate is the difference."
    if any(by_turns(standing.verdict) for standing in found):
        note += " It counts each trial equally, while other tables count each turn equally."
    header = ["claim", "verdict", "tested", "estimate", "trials", "published"]
    return Table("claims", "Claims", f"{note} {error_rates(found)}", header, list(map(_row, found)))


def by_verdict(claims: Table) -> Table:
    """To take less of a page: each verdict once above its claims, and each test in its claim."""
    sizes = Counter(verdict for _, verdict, *_ in claims.rows)
    rows = [
        [verdict, f"{claim} ({capital(tested)}.)", *rest]
        for common, _ in sizes.most_common()
        for claim, verdict, tested, *rest in claims.rows
        if verdict == common
    ]
    return replace(claims, header=["verdict", "claim (and test)", *claims.header[3:]], rows=rows)
