"""Printing. Everything passes through `safe`, and nothing is ever read as markup."""

import re
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from cheaptalk.report.tables import Table

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH_OF_A_FILE = 240


def safe(text: str) -> str:
    """`text` with anything that could steer a terminal spelled out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    print(safe(text), flush=True)


def tell(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def _cell(text: str) -> Text:
    cell = Text(safe(text))
    cell.highlight_regex(r" \[[^ ]*,[^ ]*\]$", "dim")
    return cell


def show_tables(tables: Iterable[Table]) -> None:
    """Each group's name stands above its rows, which leaves the width for the numbers."""
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_FILE, highlight=False)
    for table in (table for table in tables if table.rows):
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in (" / ".join(filter(None, table.header[:2])), *table.header[2:]):
            grid.add_column(Text(safe(name)), overflow="fold")
        group = ""
        for first, second, *cells in table.rows:
            if first != group:
                grid.add_row(Text(safe(group := first), "bold"))
            grid.add_row(Text(safe(f"  {second}" if group else second)), *map(_cell, cells))
        console.print(Text(f"\n{safe(table.title)}", "bold underline"))
        console.print(grid)
        if table.note:
            console.print(Text(safe(table.note), "dim"))
