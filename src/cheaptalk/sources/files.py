"""The records of JSON Lines, JSON, CSV and Parquet files, one at a time."""

import csv
import errno
import gzip
import io
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TextIO

import msgspec
import polars as pl

from cheaptalk.errors import InputError
from cheaptalk.files import MEGABYTE, ending_of, is_stream
from cheaptalk.sources import inspect_eval
from cheaptalk.sources.documents import Document, TooLong
from cheaptalk.sources.json_text import NotJson
from cheaptalk.store.rows import Json

LINE_MEGABYTES = 32
_LONGEST = LINE_MEGABYTES * MEGABYTE
_TABLES = (".csv", ".tsv")
_PARQUET_ROWS = 20_000
_OTHER_PACKINGS = {
    b"PK\x03\x04": "zip",
    b"BZh91AY&SY": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}
_SKIP = "To go on without such lines, give --skip-bad-lines."
Records = Iterator[tuple[str, Json]]
"""Each with its place in the file."""


class BadLine(Exception):
    """The message says what is wrong with it."""


class SemicolonRow(dict[str, str]):
    """A record of a table that has semicolons between its cells."""


@dataclass
class Intake:
    """What was left out of a log."""

    skips: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    first_skipped: str = ""
    first_not_understood: str = ""
    unread_files: list[str] = field(default_factory=list)
    """Those that may be logs, and of which nothing was read."""

    def miss(self, where: str | None, what: str) -> None:
        """Count something that may hold words or a call."""
        self.counts["not_understood"] += 1
        self.first_not_understood = self.first_not_understood or f"{where}: {what}"

    def refuse(self, where: str, problem: object) -> None:
        if not self.skips:
            raise InputError(f"{where}: {problem}. {_SKIP}")
        self.counts["skipped"] += 1
        self.first_skipped = self.first_skipped or f"{where}: {problem}"


def too_long(where: str) -> InputError:
    return InputError(
        f"{where}: it is longer than the limit of {LINE_MEGABYTES} MB for one row, conversation "
        "or span"
    )


def _unpacked(path: Path, file: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    """Its first bytes tell, since a pipe has no name."""
    start = file.peek()
    for magic, packing in _OTHER_PACKINGS.items():
        if start.startswith(magic):
            raise InputError(f"{path}: it is compressed with {packing}. Unpack it, or use gzip.")
    return gzip.GzipFile(fileobj=file) if start.startswith(b"\x1f\x8b") else file


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    """Bytes that are not UTF-8 come as halves of characters, which `_checked` finds."""
    try:
        with (
            path.open("rb") as file,
            io.TextIOWrapper(_unpacked(path, file), "utf-8-sig", "surrogateescape", "") as text,
        ):
            yield text
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: its gzip data is damaged or cut off ({error})") from error
    except OSError as error:
        if error.errno == errno.ENOSPC:  # That is the temporary folder's fault.
            raise
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error


def _lines(file: TextIO) -> Iterator[str]:
    """One that is past the limit is cut just after it."""
    return iter(partial(file.readline, _LONGEST + 1), "")


def _within_limit(path: Path, lines: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) > _LONGEST:
            raise too_long(f"{path}, line {number}")
        yield line


def _checked(text: str) -> str:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        raise BadLine("it is not UTF-8 text. Save the file as UTF-8") from None
    return text


def _parsed(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        pass  # Python's own is slower, but it takes NaN, and says where a mistake is.
    _checked(text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise BadLine(f"it is not JSON ({cause}, at column {error.pos + 1})") from None
    except (RecursionError, ValueError):
        raise BadLine("its JSON is nested too deeply, or has too long a number") from None


def _as_record(value: Any) -> Any:
    """A bare list of messages gets a key."""
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict) and not first.keys().isdisjoint(("role", "type", "parts")):
        return {"messages": value}
    return value


def _json_lines(path: Path, lines: Iterator[str], intake: Intake) -> Records:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            try:
                if not isinstance(record := _as_record(_parsed(line)), dict):
                    raise BadLine("it is not a JSON object")
            except BadLine as problem:
                intake.refuse(f"{path}, line {number}", problem)
            else:
                yield f"line {number}", record


def _document(path: Path, chunks: Iterable[str], intake: Intake) -> Records:
    """JSON that spans the file: a list of records, or a single one."""
    document = Document(map(_checked, filter(None, chunks)), _LONGEST)
    try:
        for record in map(_as_record, document):
            if isinstance(record, dict):
                yield document.place, record
            else:
                intake.refuse(f"{path}, {document.place}", "it is not a JSON object")
    except (BadLine, NotJson) as problem:
        raise InputError(f"{path}: {problem}") from None
    except TooLong:
        raise too_long(f"{path}, {document.place}") from None


def _header(path: Path, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """Its line's number, the delimiter and the names. A title above it has only one cell."""
    for number, line in enumerate(lines, 1):
        delimiter = max(",;\t|", key=line.count)
        try:
            _checked(line)
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter))]
        except (BadLine, csv.Error) as problem:
            raise InputError(f"{path}, line {number}: {problem}") from None
        if sum(map(bool, names)) > 1:
            if twice := [name for name, times in Counter(names).items() if name and times > 1]:
                raise InputError(f"{path}, line {number}: two columns are named {twice[0]!r}")
            return number, delimiter, names
    raise InputError(f"{path}: it has no header, which is a line that names the columns")


def _table(path: Path, lines: Iterator[str], intake: Intake) -> Records:
    csv.field_size_limit(_LONGEST)
    above, delimiter, names = _header(path, lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    row = SemicolonRow if delimiter == ";" else dict[str, str]
    while True:
        where = f"line {above + reader.line_num + 1}"
        try:
            if (cells := next(reader, None)) is None:
                return
            _checked(text := "".join(cells))
            if not text.strip() or cells == names:
                continue
            if len(cells) < len(names) or any(cells[len(names) :]):
                raise BadLine(f"it has {len(cells)} cells, and the header has {len(names)}")
        except BadLine as problem:
            intake.refuse(f"{path}, {where}", problem)
        except csv.Error as error:
            # It may have swallowed any number of lines, so it cannot be skipped and counted.
            raise InputError(f"{path}, {where}: {error}. Is a quotation mark missing?") from None
        else:
            yield where, row(zip(names, cells, strict=False))


def _parquet_lines(path: Path) -> Iterator[str]:
    try:
        table = pl.scan_parquet(path, glob=False)
        for start in range(0, table.select(pl.len()).collect().item(), _PARQUET_ROWS):
            yield from io.StringIO(table.slice(start, _PARQUET_ROWS).collect().write_ndjson())
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{path}: it cannot be read as Parquet: {error}") from error


def _ending(path: Path, first_line: str) -> str:
    """A pipe has no ending to tell its format by, so its first line does."""
    if path.suffix or not is_stream(path):
        return ending_of(path)
    if first_line.startswith("["):
        return ".json"
    return ".jsonl" if "{" in first_line or not first_line else ".csv"


def records(path: Path, intake: Intake) -> Records:
    """The file is read once, so it may be a pipe."""
    if ending_of(path) == ".eval":
        yield from inspect_eval.records(path)
        return
    if ending_of(path) == ".parquet":
        yield from _json_lines(path, _parquet_lines(path), intake)
        return
    with _opened(path) as file:
        blank, first = next(
            ((n, own) for n, own in enumerate(_lines(file)) if own.strip()), (0, "")
        )
        start = chain(repeat("\n", blank), [first] if first else [])
        is_long, first = len(first) > _LONGEST, first.strip()[:MEGABYTE]
        ending, lines = _ending(path, first), _within_limit(path, chain(start, _lines(file)))
        if ending in _TABLES:
            yield from _table(path, lines, intake)
        elif is_long or first == "{" or (ending == ".json" and first.startswith("[")):
            yield from _document(path, chain(start, iter(partial(file.read, MEGABYTE), "")), intake)
        else:
            yield from _json_lines(path, lines, intake)
