"""A quick look at a run, for a list of many. It waits for no lock, and writes nothing."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from cheaptalk.errors import InputError
from cheaptalk.store import formats
from cheaptalk.store.layout import FILE, read_only_address
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG, Json

_SECONDS_TO_WAIT = 0.2
_SMALL_TABLES = ("meta", "models", "conditions", "usage", "reservations")
_META = (
    "SELECT '{' || coalesce(group_concat(json_quote(key) || ':' || iif(key = 'result', "
    "json_remove(value, '$.tables', '$.folded', '$.examples', '$.cases', '$.steps'), value)), '') "
    "|| '}' FROM meta"
)


class _Glance(Reader):
    """Its result has only the words at the top."""

    @cached_property
    def _meta(self) -> Json:
        return dict(json.loads(self._all(_META)[0][0]))

    def meta(self) -> Json:
        return self._meta


def _copy_small_tables(stored: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    for pragma in ("application_id", "user_version"):
        copy.execute(f"PRAGMA {pragma} = {stored.execute(f'PRAGMA {pragma}').fetchone()[0]}")
    made = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'"
    for (sql,) in stored.execute(f"{made} ORDER BY type = 'table' DESC"):
        copy.execute(sql)
    for table in _SMALL_TABLES:
        for row in stored.execute(f"SELECT * FROM {table}"):
            copy.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _migrate_outline(stored: sqlite3.Connection, copy: sqlite3.Connection, path: Path) -> None:
    """To migrate the play itself can take minutes, and a glance only counts the trials."""
    _copy_small_tables(stored, copy)
    formats.bring_up_to_date(copy, path)
    trials = stored.execute("SELECT condition, trial FROM trials")
    if Reader(copy, path.parent).is_scan():
        trials = stored.execute("SELECT ?, number FROM episodes", [LOG])
    copy.executemany("INSERT INTO trials (condition, trial, names) VALUES (?, ?, '[]')", trials)


@contextmanager
def glance(folder: Path, *, whole: bool = False) -> Iterator[Reader]:
    """Unless `whole`, it serves only for the run's heading, result, progress and cost."""
    path = folder / FILE
    address = read_only_address(path.absolute())
    reader = Reader if whole else _Glance
    with closing(sqlite3.connect(address, _SECONDS_TO_WAIT, uri=True)) as stored:
        stored.execute("BEGIN")
        if not (version := formats.version_of(stored, path)):
            raise InputError(f"{path} is empty")
        if version == formats.VERSION:
            yield reader(stored, folder)
            return
        with closing(sqlite3.connect("", isolation_level=None)) as copy:
            if whole:
                stored.backup(copy)
                formats.bring_up_to_date(copy, path)
            else:
                _migrate_outline(stored, copy, path)
            yield reader(copy, folder)
