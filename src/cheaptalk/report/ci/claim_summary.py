"""A gate on claims, as CI shows it."""

from collections.abc import Sequence

from cheaptalk.analysis.verdicts import gate
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.names import listed
from cheaptalk.report.ci.formats import Case, Summary
from cheaptalk.report.tables.table import Table
from cheaptalk.report.words.verdicts import tally, worded


def summary_of(found: Sequence[Standing], cautions: Sequence[str], gated: bool) -> Summary:
    """It passes if every claim holds. `found` is not empty, if it is `gated`."""
    said = list(map(worded, found))
    lines = [f"{w.qualified} [{w.name}]: {w.statement}" for w in said]
    cases = [
        Case(
            "claims",
            w.name,
            s.reading,
            () if s.holds else [line, *w.lines, *filter(None, [w.command])],
        )
        for s, w, line in zip(found, said, lines, strict=True)
    ]
    rows = [
        [
            w.name,
            w.qualified,
            w.statement,
            w.tested,
            " ".join([w.found, *w.notes, w.command]).strip(),
        ]
        for w in said
    ]
    failing = [number for number, standing in enumerate(found) if not standing.holds]
    header = ["name", "verdict", "claim", "tested", "found"]
    tables = [Table("claims", "Claims", "", header, rows, failing)]
    if not gated:
        counts = tally(found) if found else "The run has no claims."
        reason = f"Nothing could fail, since --gate was not given. {counts}"
        return Summary("Not gated", reason, (), tables if rows else [], cautions)
    if gate.status(standing.holds for standing in found) == "FAIL":
        return Summary("FAIL", f"{tally(found)} {lines[failing[0]]}", cases, tables, cautions)
    metrics = listed(dict.fromkeys(standing.verdict.metric.label for standing in found))
    usually = [s.claim.name for s in found if s.verdict.both["mean"] != "holds"]
    caveat = (
        f" These are shown to hold in most trials, but not on average: {listed(usually)}."
        if usually
        else ""
    )
    reason = f"{tally(found)}{caveat} Only the claims were tested, and they are about {metrics}."
    return Summary("PASS", reason, cases, tables, cautions)
