"""The claims as a table for a paper."""

from collections.abc import Sequence

from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.report.tables.table import Table, cell
from cheaptalk.report.words.verdicts import bound, error_rates, worded


def _row(standing: Standing) -> list[str]:
    claim, size, said = standing.claim, standing.verdict.measured, worded(standing)
    metric = standing.verdict.metric
    return [
        said.statement,
        said.qualified,
        f"{metric.label} {bound(standing.verdict)}",
        cell(metric, size.value, size.low, size.high, difference=bool(claim.against)),
        str(size.trials),
        claim.published or "-",
    ]


def claims_table(found: Sequence[Standing]) -> Table:
    note = "Where a claim compares two groups of trials, the estimate is the difference."
    header = ["claim", "verdict", "tested", "estimate", "trials", "published"]
    return Table("claims", "Claims", f"{note} {error_rates(found)}", header, list(map(_row, found)))
