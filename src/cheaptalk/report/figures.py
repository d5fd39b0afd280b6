"""Each chart as SVG, PDF and PNG, and each table as LaTeX and Markdown, for a paper."""

import base64
import logging
import re
import textwrap
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import vl_convert

from cheaptalk.analysis.results import Results
from cheaptalk.report import charts
from cheaptalk.report.marks import CONFIG, MUTED, Chart
from cheaptalk.report.plotter import Plotter
from cheaptalk.report.run_tables import run_tables
from cheaptalk.report.tables import Table, condition_tables, headline
from cheaptalk.store.rows import Json

log = logging.getLogger("cheaptalk")
_WIDTH, _COLUMNS = 300, 3
_LATEX = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # Braced, or a row that starts with one is read as an argument of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "·": r"$\cdot$",
}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _legend(chart: Chart) -> Json:
    names = [name for name, _ in chart.legend]
    y = {"field": "name", "type": "nominal", "scale": {"domain": names}, "axis": None}
    colour = {"field": "colour", "type": "nominal", "scale": None}
    return {
        "data": {"values": [{"name": name, "colour": colour} for name, colour in chart.legend]},
        "width": _WIDTH,
        "height": 18 * len(names),
        "encoding": {"y": y, "x": {"value": 6}},
        "layer": [
            {"mark": {"type": "square", "size": 120, "opacity": 1}, "encoding": {"color": colour}},
            {
                "mark": {"type": "text", "align": "left", "dx": 12},
                "encoding": {"text": {"field": "name"}},
            },
        ],
    }


def _figure(chart: Chart) -> Json:
    panels = [p.spec | {"width": _WIDTH, "title": textwrap.wrap(p.title, 46)} for p in chart.panels]
    across = 55 * min(len(panels), _COLUMNS)
    body = {
        "concat": panels,
        "columns": _COLUMNS,
        "spacing": 30,
        "resolve": {"scale": {"color": "independent"}},
    }
    return {
        "title": {
            "text": chart.title,
            "fontSize": 16,
            "subtitle": textwrap.wrap(chart.note, across),
            "subtitleColor": MUTED,
            "offset": 14,
        },
        "vconcat": [body, _legend(chart)] if chart.legend else [body],
        "config": CONFIG,
        "background": "white",
        "padding": 12,
    }


def _pdf(chart: Chart, svg: str, png: bytes) -> bytes:
    try:
        return vl_convert.svg_to_pdf(svg)
    except RuntimeError:
        log.warning(f"{chart.id}.pdf holds a picture: a name needs a font that PDF cannot embed.")
    root = ElementTree.fromstring(svg)
    size = f'width="{root.get("width")}" height="{root.get("height")}"'
    image = f'<image {size} href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
    return vl_convert.svg_to_pdf(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>')


def latex(table: Table) -> str:
    def text(cell: str) -> str:
        return _UNPRINTABLE.sub(" ", cell).translate(str.maketrans(_LATEX))

    def line(cells: list[str]) -> str:
        return " & ".join(map(text, cells)) + r" \\"

    lines = [
        r"% Needs \usepackage{booktabs,longtable}.",
        rf"\begin{{longtable}}{{{'l' * len(table.header)}}}",
        rf"\caption{{{text(f'{table.title}. {table.note}'.strip())}}} \\",
        *(r"\toprule", line(table.header), r"\midrule", r"\endhead"),
        *map(line, table.rows),
        *(r"\bottomrule", r"\end{longtable}"),
    ]
    return "\n".join(lines) + "\n"


def markdown(table: Table) -> str:
    def text(cell: str) -> str:
        escaped = re.sub(r"([\\`*_{}\[\]|~$])", r"\\\1", _UNPRINTABLE.sub(" ", cell))
        return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(text, cells))} |"

    rows = [line(table.header), "|---" * len(table.header) + "|", *map(line, table.rows)]
    return "\n".join([f"**{text(table.title)}.** {text(table.note)}".strip(), "", *rows]) + "\n"


def write_figures(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for chart in (chart for group in charts.sections(Plotter(results)).values() for chart in group):
        svg = vl_convert.vegalite_to_svg(_figure(chart), allowed_base_urls=[])
        (folder / f"{chart.id}.svg").write_text(svg, "utf-8")
        png = vl_convert.svg_to_png(svg, scale=2)
        (folder / f"{chart.id}.png").write_bytes(png)
        (folder / f"{chart.id}.pdf").write_bytes(_pdf(chart, svg, png))
    names, seen = list(results.conditions), Counter[str]()
    for table in (
        headline(results, names),
        *run_tables(results),
        *condition_tables(results, names),
    ):
        if table.rows:
            seen[table.id] += 1  # Each judge has tables of its own.
            name = table.id if seen[table.id] == 1 else f"{table.id}-{seen[table.id]}"
            (folder / f"{name}.tex").write_text(latex(table), "utf-8")
            (folder / f"{name}.md").write_text(markdown(table), "utf-8")
