"""Figures and tables as LaTeX floats that fit their width and their page.

Nothing is scaled down to fit. A table's text wraps, its intervals go under their values, and what
is still too wide or too long goes on in another float, under the same number.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise

from cheaptalk.report.charts.lettering import length, part_of, pieces, printable, wrap
from cheaptalk.report.tables.table import MEASURE, Table

# All lengths are in points.
_SIZE, _LINE, _GAP = 8, 9.5, 7
_PAGE_HEIGHT = 520
_NARROW_TEXT, _EASY_TEXT = 66, 120
"""What a column of text shrinks to before a table is split, and before intervals move down."""
_FLOATS_AT_ONCE = 12
"""LaTeX stops with an error when some fifty are waiting for a page."""
_SAME_NUMBER = r"\addtocounter{table}{-1}"
_MINUS = "\N{MINUS SIGN}"
_NUMBER = re.compile(r"[-+<]?[\d./]*%?")
_ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # Braced, or a row that starts with one is read as an argument of the line break before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "·": r"$\cdot$",
        _MINUS: "$-$",
    }
)


@dataclass(frozen=True)
class Space:
    """Where in a paper a float goes."""

    star: str
    """`*` for a float that spans both columns, where there are two."""
    figure: float
    """The width that a figure is drawn at."""
    table: float
    """The width that a table must fit: the narrowest such space in the common styles."""


def _text(text: str, room: float = math.inf) -> str:
    """Escaped, with places to break in any word that is wider than `room`."""
    words = (pieces(word, _SIZE, room) for word in printable(text).split())
    joined = " ".join(r"\hspace{0pt}".join(p.translate(_ESCAPES) for p in word) for word in words)
    return re.sub(r"-(?=-)", "-{}", joined)


def _caption_height(caption: str, space: Space) -> float:
    return 12 * len(wrap(caption, 10, space.table)) + 30


def _float(kind: str, space: Space, label: str, caption: str, body: Sequence[str]) -> str:
    said = [rf"\caption{{{_text(caption, 100)}}}", rf"\label{{{label}}}"]
    inside = [*said, r"\medskip", *body] if kind == "table" else [*body, *said]
    begin, end = (rf"\{edge}{{{kind}{space.star}}}" for edge in ("begin", "end"))
    return "\n".join([f"{begin}[tp]", r"\centering", *inside, end])


def _file(needs: str, floats: Sequence[str]) -> str:
    lines = [f"% Needs {needs}."]
    for number, one in enumerate(floats):
        lines += [r"\clearpage", one] if number and not number % _FLOATS_AT_ONCE else [one]
    return "\n".join(lines) + "\n"


def figures(captions: dict[str, str], space: Space) -> str:
    """A float for each picture, from its name and caption."""
    floats = []
    for name, caption in captions.items():
        wide = f"{space.figure:g}bp"
        spare = min(_caption_height(caption, space), _PAGE_HEIGHT / 1.5)
        size = (
            rf"width=\ifdim\linewidth<{wide}\linewidth\else {wide}\fi,"
            rf"height=\dimexpr\textheight-{spare:.0f}pt\relax,keepaspectratio"
        )
        picture = rf"\includegraphics[{size}]{{{name}.pdf}}"
        floats.append(_float("figure", space, f"fig:{name}", caption, [picture]))
    return _file(r"\usepackage{graphicx}, and this folder in \graphicspath", floats)


def _widest(texts: Sequence[str]) -> float:
    return math.ceil(max((length(text, _SIZE) for text in texts), default=0))


class _Column:
    def __init__(self, header: str, cells: Sequence[str], narrow: float) -> None:
        self.header = header
        self.plain = all(_NUMBER.fullmatch(cell) for cell in cells)
        self.numeric = all(_NUMBER.fullmatch(cell) or MEASURE.fullmatch(cell) for cell in cells)
        self.cells = [re.sub(r"-(?=\d)", _MINUS, c) if self.numeric else c for c in cells]
        whole, heading = _widest(self.cells), min(_widest(header.split()), _NARROW_TEXT)
        stacked = _widest([line for cell in self.cells for line in cell.rsplit(" ", 1)])
        self.least = max(heading, stacked if self.numeric else min(whole, narrow))
        self.easy = max(heading, whole if self.numeric else min(whole, _EASY_TEXT))
        self.whole = max(heading, whole)

    def lines(self, cell: str, width: float, stacked: bool) -> list[str]:
        if self.numeric:
            return cell.rsplit(" ", 1) if stacked else [cell]
        return wrap(cell, _SIZE, width)

    def set(self, cell: str, width: float, stacked: bool) -> str:
        lines = self.lines(cell, width, stacked)
        if self.numeric and len(lines) > 1:
            return _box(r"\\".join(map(_text, lines)), width)
        return _wrapped(cell, width)


def _box(text: str, width: float, align: str = "t") -> str:
    return rf"\parbox[{align}]{{{width:.0f}pt}}{{\raggedright\strut {text}\strut}}"


def _wrapped(text: str, width: float, align: str = "t") -> str:
    fits = length(text, _SIZE) <= width
    return _text(text) if fits else _box(_text(text, width), width, align)


def _span(widths: Sequence[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _widths(columns: Sequence[_Column], room: float, stacked: bool) -> list[float]:
    """Each column's least, and what is spare shared out: first to cells, then to headers."""
    widths = [column.least if stacked else column.easy for column in columns]
    for wishes in (
        [0 if stacked and column.numeric else column.whole for column in columns],
        [_widest([column.header]) for column in columns],
    ):
        more = [max(0, wish - width) for wish, width in zip(wishes, widths, strict=True)]
        share = min(1, max(0, room - _span(widths)) / (sum(more) or 1))
        widths = [width + math.floor(share * x) for width, x in zip(widths, more, strict=True)]
    return widths


def _side_by_side(table: Table, room: float) -> list[list[_Column]]:
    """The columns of each part, after the first. Those that name a row are in every part."""
    count = len(table.header)
    telling = (n for n in (2, 3) if len({tuple(row[:n]) for row in table.rows}) == len(table.rows))
    keys = min(next(telling, 3), count - 1) - 1
    narrow = min(_NARROW_TEXT, (room - _NARROW_TEXT) / max(keys, 1) - _GAP)
    columns = [
        _Column(table.header[i], [row[i] for row in table.rows], narrow) for i in range(1, count)
    ]
    names = columns[:keys]
    rest = [column for column in columns[keys:] if set(column.cells) != {"-"}] or columns[keys:]
    for parts in range(1, len(rest) + 1):
        cuts = [math.ceil(len(rest) * part / parts) for part in range(parts + 1)]
        split = [names + rest[start:end] for start, end in pairwise(cuts)]
        if all(_span([column.least for column in part]) <= room for part in split):
            break
    return split


def _pages(
    groups: Sequence[str], heights: Sequence[float], room: float, tallest: float, taken: float
) -> list[list[int]]:
    """The rows of each page, of which the first has `taken` less room.

    Pages are of about equal length, and a group that takes half a page or less stays whole.
    """
    blocks = [list(rows) for _, rows in groupby(range(len(groups)), groups.__getitem__)]
    names = [_LINE * len(wrap(groups[block[0]], _SIZE, room)) + 5 for block in blocks]
    total = taken + sum(names) + sum(heights)
    even = total / math.ceil(total / tallest)
    pages: list[list[int]] = []
    used = math.inf
    for block, name in zip(blocks, names, strict=True):
        whole = name + sum(heights[row] for row in block)
        for row in block:
            opens, stays_whole = row == block[0], whole <= tallest / 2
            needs = (whole if stays_whole else name + heights[row]) if opens else heights[row]
            if used + needs > tallest or (used >= even and (opens or not stays_whole)):
                used, opens = 0 if pages else taken, True
                pages.append([])
            pages[-1].append(row)
            used += heights[row] + (name if opens else 0)
    return pages


def _tabulars(
    groups: Sequence[str], columns: Sequence[_Column], room: float, tallest: float, taken: float
) -> Iterator[list[str]]:
    """One for each page. A group's name is a row of its own, and is said again on a new page."""
    stacked = _span([column.easy for column in columns]) > room
    sized = list(zip(columns, _widths(columns, room, stacked), strict=True))
    layout = "".join("r" if column.plain else "l" for column in columns)
    top = [
        rf"\fontsize{{{_SIZE}}}{{{_LINE}}}\selectfont\setlength{{\tabcolsep}}{{{_GAP / 2}pt}}",
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}",
        r"\toprule",
        " & ".join(_wrapped(column.header, width, "b") for column, width in sized) + r" \\",
        r"\midrule",
    ]
    tallest -= _LINE * max(len(wrap(column.header, _SIZE, width)) for column, width in sized)
    lines = [
        max(len(c.lines(c.cells[i], w, stacked)) for c, w in sized) for i in range(len(groups))
    ]
    apart = 3 if max(lines) > 1 else 1
    heights, end = [_LINE * count + apart for count in lines], rf" \\ \addlinespace[{apart}pt]"
    across = rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}"
    for page in _pages(groups, heights, room, tallest, taken):
        body: list[str] = []
        for group, rows in groupby(page, groups.__getitem__):
            body += [r"\addlinespace[4pt]"] if body else []
            body += [rf"{across}{{\itshape {_wrapped(group, room)}}} \\"] if group else []
            body += [
                " & ".join(c.set(c.cells[i], w, stacked) for c, w in sized) + end for i in rows
            ]
        yield [*top, *body, r"\bottomrule", r"\end{tabular}"]


def table(table: Table, name: str, note: str, space: Space, cautions: str = "") -> str:
    """The first float has the whole `note`, and any others only the `cautions` from it."""
    first, later = (
        max(_PAGE_HEIGHT - _caption_height(f"{table.title} (1 of 2). {words}", space), 100)
        for words in (note, cautions)
    )
    groups = [row[0] for row in table.rows]
    parts: list[list[str]] = []
    for columns in _side_by_side(table, space.table):
        parts += _tabulars(groups, columns, space.table, later, 0 if parts else later - first)
    title = partial(part_of, table.title, parts=len(parts))
    floats = [_float("table", space, f"tab:{name}", f"{title(1)}. {note}", parts[0])]
    for number, part in enumerate(parts[1:], 2):
        more = _float("table", space, f"tab:{name}:{number}", f"{title(number)}. {cautions}", part)
        floats.append(f"{_SAME_NUMBER}\n{more}")
    return _file(r"\usepackage{booktabs}", floats)
