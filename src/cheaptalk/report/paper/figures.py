"""Each chart as SVG, PDF and PNG, and each table as LaTeX and Markdown, for a paper."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cheaptalk.analysis.results import Results
from cheaptalk.names import choose
from cheaptalk.report.charts.lettering import part_of, printable
from cheaptalk.report.charts.marks import Chart, Panel
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.sections import sections
from cheaptalk.report.paper import captions, latex
from cheaptalk.report.paper.drawing import GUTTER, POINTS, Drawing, sheets
from cheaptalk.report.paper.folder import Folder
from cheaptalk.report.tables.conditions import condition_tables, headlines
from cheaptalk.report.tables.mixes import mix_tables
from cheaptalk.report.tables.ranks import overview, rank_tables
from cheaptalk.report.tables.table import Table
from cheaptalk.report.tables.verdict_table import by_verdict, claims_table
from cheaptalk.report.tables.whole_run import run_tables
from cheaptalk.store.reader import Reader

# The smallest text is 8.25 pt, and still 7 pt where a page of 345 pt shrinks its figure.
WIDTHS = {"column": latex.Space("", 216, 216), "page": latex.Space("*", 396, 344)}
_PANEL, _ACROSS, _MARGIN = 330, 3, 12
"""In a chart that is not sized for a paper."""


def _legend(chart: Chart, panels: Sequence[Panel]) -> list[tuple[str, str]]:
    """The colours in these panels, unless each row already has its name in full."""
    values = [value for panel in panels for value in panel.values]
    colours = {value["colour"] for value in values}
    named = {(value["label"], value["colour"]) for value in values if "heading" in value}
    used = [(name, colour) for name, colour in chart.legend if colour in colours]
    return [] if named.issuperset(used) else used


def whole(plotter: Plotter, chart: Chart) -> Drawing:
    """One picture of all the panels, which holds its own caption."""
    drawing = Drawing(min(len(chart.panels), _ACROSS) * (_PANEL + GUTTER) + _MARGIN, _MARGIN)
    drawing.heading(chart.title, captions.of_figure(plotter, chart, chart.panels))
    drawing.panels(chart.panels, _ACROSS)
    drawing.legend(chart.legend)
    return drawing


def _sized(plotter: Plotter, chart: Chart, space: latex.Space) -> dict[str, bytes]:
    """As many pictures as the panels need, and the LaTeX that sets them with their captions."""
    across = 2 if space.star else 1
    every, said = list(sheets(chart.panels, across)), {}
    files: dict[str, bytes] = {}
    for number, panels in enumerate(every, 1):
        name = f"{chart.id}-{number}" if len(every) > 1 else chart.id
        drawing = Drawing(space.figure / POINTS)
        drawing.panels(panels, across)
        drawing.legend(_legend(chart, panels))
        files |= drawing.files(name, dots_an_inch=300)
        title = part_of(chart.title, number, len(every))
        said[name] = f"{title}. {captions.of_figure(plotter, chart, panels)}"
    return files | {f"{chart.id}-figure.tex": latex.figures(said, space).encode()}


def _markdown(table: Table, note: str) -> str:
    def text(cell: str) -> str:
        escaped = re.sub(r"([\\`*_{}\[\]|~$])", r"\\\1", printable(cell))
        return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(text, cells))} |"

    rows = [line(table.header), "|---" * len(table.header) + "|", *map(line, table.rows)]
    return "\n".join([f"**{text(table.title)}.** {text(note)}".strip(), "", *rows]) + "\n"


def _latex(results: Results, table: Table, name: str, note: str, space: latex.Space) -> str:
    """Claims are whole sentences, which no single column of a paper has room for."""
    cautions = captions.cautions_on(results, table)
    if table.id == "claims":
        table, space = by_verdict(table), WIDTHS["page"]
    return latex.table(table, name, note, space, cautions)


def _every_table(results: Results) -> list[Table]:
    if results.rank:
        return [*overview(results.rank), *rank_tables(results.rank), *mix_tables(results.rank)]
    names = list(results.conditions)
    return [
        claims_table(results.claims),
        *headlines(results, names),
        *run_tables(results),
        *condition_tables(results, names),
    ]


def _tables(results: Results, space: latex.Space) -> dict[str, bytes]:
    seen, files = Counter[str](), {}
    for table in _every_table(results):
        if table.rows:
            seen[table.id] += 1  # Each judge has tables of its own.
            name = table.id if seen[table.id] == 1 else f"{table.id}-{seen[table.id]}"
            note = captions.of_table(results, table)
            files[f"{name}.tex"] = _latex(results, table, name, note, space).encode()
            files[f"{name}.md"] = _markdown(table, note).encode()
    return files


def write_figures(store: Reader, results: Results, path: Path, width: str | None) -> None:
    space = None if width is None else WIDTHS[choose("width", width, WIDTHS)]
    folder = Folder(path, store)
    plotter = Plotter(results)
    files = _tables(results, space or WIDTHS["page"])
    for chart in (chart for group in sections(plotter).values() for chart in group):
        files |= (
            _sized(plotter, chart, space) if space else whole(plotter, chart).files(chart.id, 192)
        )
    folder.fill(files)
