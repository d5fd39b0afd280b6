"""Panels, their titles and a legend, laid out as one picture: SVG, PDF and PNG."""

import base64
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import vl_convert

from cheaptalk.report.charts import marks
from cheaptalk.report.charts.lettering import length, part_of, wrap
from cheaptalk.report.charts.marks import CONFIG, INK, LINE, MUTED, SMALL, TEXT, Panel

log = logging.getLogger("cheaptalk")
POINTS = 0.75
"""In a pixel."""
GUTTER = 16
_TALLEST = 380
"""The pixels of panels that leave room on a page for a legend and a caption."""
_BOLD = f'font-weight="bold" fill="{INK}"'


def sheets(panels: Sequence[Panel], across: int) -> Iterator[list[Panel]]:
    """The panels of each figure, side by side. One too tall for a page is split."""
    short = []
    for panel in panels:
        parts = list(marks.parts(panel.spec, _TALLEST))
        short += [
            replace(panel, title=part_of(panel.title, number, len(parts)), spec=spec)
            for number, spec in enumerate(parts, 1)
        ]
    sheet: list[Panel] = []
    height = 0
    for start in range(0, len(short), across):
        row = short[start : start + across]
        tall = max(panel.spec["height"] for panel in row) + 5 * LINE
        if sheet and (across == 1 or height + tall > _TALLEST + 7 * LINE):
            yield sheet
            sheet, height = [], 0
        sheet, height = sheet + row, height + tall
    yield sheet


class Drawing:
    """A picture of a fixed width in pixels, which grows downwards."""

    def __init__(self, width: float, margin: float = 0) -> None:
        self.width, self._margin = width, margin
        self._room, self._y = width - 2 * margin, 0.0
        self._parts: list[str] = []

    def _write(self, lines: Sequence[str], x: float, size: int, style: str) -> float:
        """Lines from the current height on. Gives the room that they take."""
        step = size + LINE - TEXT
        self._parts += [
            f'<text x="{x:g}" y="{self._y + size + i * step:g}" font-size="{size}px" {style}>'
            f"{escape(line)}</text>"
            for i, line in enumerate(lines)
        ]
        return step * len(lines)

    def heading(self, title: str, note: str) -> None:
        self._y += self._write(wrap(title, 16, self._room), 0, 16, _BOLD) + 4
        self._y += self._write(wrap(note, TEXT, self._room), 0, TEXT, f'fill="{MUTED}"') + GUTTER

    def panels(self, panels: Sequence[Panel], across: int) -> None:
        across = min(across, len(panels))
        width = (self._room - GUTTER * (across - 1)) // across
        for start in range(0, len(panels), across):
            row = [(i * (width + GUTTER), p) for i, p in enumerate(panels[start : start + across])]
            self._y += GUTTER if start else 0
            titles = [
                self._write(wrap(p.title, TEXT, width - 10), x + 1, TEXT, _BOLD) for x, p in row
            ]
            self._y += max(titles)
            self._y += max([self._plot(panel, x, width) for x, panel in row])

    def _plot(self, panel: Panel, x: float, width: float) -> float:
        frame = {
            "width": width,
            "autosize": {"type": "fit-x", "contains": "padding"},
            "padding": {"left": 1, "right": 1, "top": 6, "bottom": 2},
            "config": CONFIG,
            "background": None,
        }
        svg = vl_convert.vegalite_to_svg(panel.spec | frame, allowed_base_urls=[])
        inner = svg[svg.index(">") + 1 : svg.rindex("</svg>")]
        self._parts.append(f'<g transform="translate({x:g},{self._y:g})">{inner}</g>')
        return float(ElementTree.fromstring(svg).attrib["height"])

    def legend(self, entries: Sequence[tuple[str, str]]) -> None:
        x = tall = 0.0
        self._y += 4 if entries else 0
        for name, colour in entries:
            lines = wrap(name, SMALL, self._room - 20)
            wide = 20 + max(length(line, SMALL) for line in lines)
            if x and x + wide > self._room:
                x, self._y = 0, self._y + tall + 1
            self._parts.append(
                f'<circle cx="{x + 11:g}" cy="{self._y + 7:g}" r="4.5" fill="{colour}"/>'
            )
            tall = self._write(lines, x + 20, SMALL, f'fill="{INK}"')
            x += wide if len(lines) == 1 else self._room
        self._y += tall

    def _sized(self, content: str, unit: str) -> str:
        height = self._y + 2 * self._margin + 2
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width * POINTS:g}{unit}" '
            f'height="{height * POINTS:g}{unit}" viewBox="0 0 {self.width:g} {height:g}">'
            f"{content}</svg>"
        )

    def svg(self, unit: str = "pt") -> str:
        content = (
            f'<rect width="100%" height="100%" fill="white"/><g font-family="{CONFIG["font"]}" '
            f'transform="translate({self._margin:g},{self._margin:g})">{"".join(self._parts)}</g>'
        )
        return self._sized(content, unit)

    def files(self, name: str, dots_an_inch: int) -> dict[str, bytes]:
        bare = self.svg("")  # The converters take a length with no unit to be in points.
        png = vl_convert.svg_to_png(bare, ppi=dots_an_inch)
        try:
            pdf = vl_convert.svg_to_pdf(bare)
        except RuntimeError:
            log.warning(f"{name}.pdf holds a picture: a name needs a font that PDF cannot embed.")
            address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            image = f'<image width="100%" height="100%" href="{address}"/>'
            pdf = vl_convert.svg_to_pdf(self._sized(image, ""))
        return {f"{name}.svg": self.svg().encode(), f"{name}.png": png, f"{name}.pdf": pdf}
