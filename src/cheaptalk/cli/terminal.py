"""Printing. Everything passes through `safe`, and nothing is ever read as markup."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from itertools import groupby

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from cheaptalk.report.tables.table import Table
from cheaptalk.report.words.terms import capital, explained

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH_OF_A_FILE = 100
_GAP = 2


def safe(text: str) -> str:
    """`text` with anything that could steer a terminal spelled out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _width() -> int:
    """That of the terminal, or of `COLUMNS`."""
    return shutil.get_terminal_size((_WIDTH_OF_A_FILE, 24)).columns


def _fill(line: str) -> str:
    """What runs over hangs under the line's first word."""
    margin = " " * (len(line) - len(line.lstrip(" -")))
    return textwrap.fill(
        line, _width(), subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )


def _wrapped(text: str) -> str:
    return "\n".join(map(_fill, text.split("\n")))


def folded(text: str, opening: str) -> list[str]:
    """Lines that start under the end of `opening`, and fit however long or wide a word is."""
    room = max(20, _width() - len(opening))
    lines = textwrap.wrap(safe(text), room, break_on_hyphens=False)
    parts = [part for line in lines for part in chop_cells(line, room)]
    return [(" " * len(opening) if at else opening) + part for at, part in enumerate(parts)]


def say(text: str = "", *, wrap: bool = True) -> None:
    print(_wrapped(safe(text)) if wrap else safe(text), flush=True)


def tell(text: str, *, wrap: bool = True) -> None:
    print(_wrapped(safe(text)) if wrap else safe(text), file=sys.stderr, flush=True)


def _widths(header: list[str], rows: list[list[str]], room: int) -> list[int]:
    """Columns as wide as their cells. Short of room, wrap at spaces, and last within words."""
    columns = list(zip(header, *rows, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    words = [
        max((cell_len(w) for cell in column for w in cell.split()), default=1) for column in columns
    ]
    bodies = [max(word, *map(cell_len, c[1:])) for word, c in zip(words, columns, strict=True)]
    for floors in (bodies, words, [4] * len(widths)):
        while sum(widths) > room:
            spare, index = max(
                (w - f, i) for i, (w, f) in enumerate(zip(widths, floors, strict=True))
            )
            if spare <= 0:
                break
            widths[index] -= 1
    return widths


def _block(rows: Iterable[tuple[list[str], str]], widths: list[int]) -> Padding:
    """Each row comes with its style."""
    grid = Grid.grid(padding=(0, _GAP))
    for width in widths:
        grid.add_column(width=width, overflow="fold")
    for row, style in rows:
        cells = [Text(cell, style) for cell in row]
        for cell in cells:
            cell.highlight_regex(r" \[[^ ]*,[^ ]*\]$", "dim")
        grid.add_row(*cells)
    return Padding(grid, (0, 0, 0, _GAP), expand=False)


def _console() -> Console:
    return Console(width=_width(), highlight=False)


def show_terms(terms: dict[str, str], known: set[str]) -> None:
    """Explain the terms that are not yet `known`, and add them to it."""
    if new := explained({term: terms[term] for term in terms if term not in known}):
        _console().print(Text("\n".join(["", *new]), "dim"))
    known.update(terms)


def show_tables(tables: Iterable[Table], known: set[str] | None = None) -> None:
    """Each group's name has a line of its own, which leaves the width for the numbers."""
    known = set() if known is None else known
    console = _console()
    for table in (table for table in tables if table.rows):
        header, *rows = ([safe(cell) for cell in row] for row in (table.header, *table.rows))
        room = console.width - _GAP * (len(header) - 1)
        widths = _widths(header[1:], [row[1:] for row in rows], room)
        console.print(Text(f"\n{safe(table.title)}", "bold underline"))
        console.print(_block([(header[1:], "italic")], widths))
        for group, members in groupby(enumerate(rows), lambda pair: pair[1][0]):
            if group:
                console.print(Text(group, "bold"))
            styled = ((row[1:], "bold red" * (i in table.marked)) for i, row in members)
            console.print(_block(styled, widths))
        if table.note:
            console.print(Text(safe(table.note), "dim"))
        show_terms(table.terms, known)


def show_prose_table(table: Table) -> None:
    """Without its terms. If its rows do not fit on a line each, every value follows its label."""
    columns = list(zip(table.header, *table.rows, strict=True))[1:]
    if sum(_GAP + max(map(cell_len, column)) for column in columns) <= _width():
        show_tables([table], set(table.terms))
        return
    _console().print(Text(f"\n{safe(table.title)}", "bold underline"))
    for group, rows in groupby(table.rows, lambda row: row[0]):
        if group:
            say(group)
        for _, first, *cells in rows:
            pairs = zip(table.header[2:], cells, strict=True)
            values = [f"{capital(label)}: {cell}" for label, cell in pairs if cell != "-"]
            say(f"  {' '.join(first.split())}")
            say("\n".join(f"    {value}" for value in values))
    if table.note:
        say(table.note)


def show_json(text: str) -> None:
    """JSON is UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.writelines((text.encode(), b"\n"))
