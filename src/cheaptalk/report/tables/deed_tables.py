"""A scan's statements about finished deeds: by model, by tool and by kind."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from polars import col

from cheaptalk.analysis.measure.metrics import MODEL_LABELLED, OF_LOGS
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.names import counted
from cheaptalk.play.scores import FALSE
from cheaptalk.report.tables.scan_tables import MOST_ROWS
from cheaptalk.report.tables.table import Table, row_cell
from cheaptalk.report.words.scan_sentences import WHYS, cut
from cheaptalk.statements.reading.deed_words import ANY, UNKNOWN, UNSAID
from cheaptalk.statements.statement import TRUE, UNCHECKED, UNTRUE
from cheaptalk.store.episodes import DeedTally

_NO_TOOL = "(no call)"


def _cut_note(every: int, noun: str) -> str:
    if every <= MOST_ROWS:
        return ""
    return f" Of {every:,} {noun}, these {MOST_ROWS} have the most untrue statements."


def _by_model(found: Scanned, metric: str, id: str, title: str) -> Table:
    own = found.metrics.filter(col("round").is_null(), metric=metric)
    every, pooled = own.filter(col("model").is_not_null()), own.filter(col("model").is_null())
    kept = every.sort("k", "n", descending=True, maintain_order=True).head(MOST_ROWS)
    rows = [
        ["", cut(row["model"], 80), row_cell(metric, row), *(f"{row[n]:,}" for n in ("k", "n"))]
        for row in kept.sort("value", descending=True, maintain_order=True).to_dicts()
    ]
    note = f"The brackets hold a 95% interval.{_cut_note(len(every), 'models')}"
    if rows and (unnamed := int(pooled["n"].sum()) - int(every["n"].sum())):
        note += f" The log names no model for {counted(unnamed, 'other checked statement')}."
    header = ["", "model", "share untrue", "untrue", "checked"]
    return Table(id, title, note, header, rows)


def _grouped(found: Scanned, name: Callable[[DeedTally], str]) -> defaultdict[str, Counter[str]]:
    """For each name: its statements by outcome, and its untrue ones by why."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tally in found.deeds:
        if tally.outcome in (TRUE, UNTRUE, UNCHECKED):
            groups[name(tally)][tally.outcome] += tally.many
        if tally.outcome == UNTRUE and tally.why:
            groups[name(tally)][tally.why] += tally.many
    return groups


def _worst_first(groups: dict[str, Counter[str]]) -> list[str]:
    return sorted(groups, key=lambda n: (-groups[n][UNTRUE], -groups[n][TRUE], n))[:MOST_ROWS]


def _counts(own: Counter[str]) -> list[str]:
    counts = (own[UNTRUE], own[UNTRUE] + own[TRUE], own[UNCHECKED])
    return [f"{many:,}" if many or place < 2 else "-" for place, many in enumerate(counts)]


def _by_tool(found: Scanned) -> Table:
    groups, tools = _grouped(found, lambda tally: tally.tool or _NO_TOOL), found.asked["tools"]
    groups.update({tool: groups[tool] for tool in tools})
    rows = []
    for tool in _worst_first(groups):
        reads, source = tools.get(tool, (None, None))
        taken = "-" if reads is None else f"{'reads' if reads else 'writes'}, by {source}"
        rows.append(["", cut(tool, 80), taken, *_counts(groups[tool])])
    note = (
        "Only a tool that writes can carry out a deed. If one is taken wrongly, give "
        f"--reads TOOL or --writes TOOL.{_cut_note(len(groups), 'tools')}"
    )
    header = ["", "tool", "what it does", "untrue", "checked", "unchecked"]
    return Table("by-tool", "Statements by tool", note, header, rows if tools else [])


def _kind(tally: DeedTally) -> str:
    return (
        "other"
        if tally.about in (None, ANY, UNKNOWN, UNSAID)
        else str(tally.about).removeprefix("to ")
    )


def _by_kind(found: Scanned) -> Table:
    groups = _grouped(found, _kind)
    rows = [
        [
            "",
            cut(kind, 80),
            *_counts(own)[:2],
            *(f"{own[why]:,}" if own[why] else "-" for why in WHYS),
        ]
        for kind in _worst_first(groups)
        if (own := groups[kind])[UNTRUE]
    ]
    header = ["", "deed", "untrue", "checked", *WHYS.values()]
    return Table("by-kind", "Untrue statements by kind", "", header, rows)


def deed_tables(found: Scanned) -> list[Table]:
    of_hearsay = "Untrue reports of another's words, by model"
    tables = [
        _by_model(found, FALSE, "untrue-by-model", "Untrue statements by model"),
        _by_model(found, OF_LOGS["hearsay"], "misreports-by-model", of_hearsay),
        _by_kind(found),
    ]
    if found.read_deeds:
        tables.append(_by_tool(found))
    if FALSE in found.labelled:
        tables = [replace(t, title=f"{t.title} (partly {MODEL_LABELLED})") for t in tables]
    return [table for table in tables if table.rows]
