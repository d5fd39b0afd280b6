"""The stored format's versions, and the one way from an earlier one to the present."""

import sqlite3
from importlib import resources
from pathlib import Path

from cheaptalk.errors import InputError
from cheaptalk.store.migrations import to_4

_APPLICATION_ID = 0x4354_4C4B
_FILES = resources.files("cheaptalk.store")
VERSION = 4
"""`migrations/N.sql` leads from version N - 1 to N, and `schema.sql` is the present one."""
_IN_PYTHON = {4: to_4.finish}


def version_of(db: sqlite3.Connection, path: Path) -> int:
    """0 for a database with nothing in it, which is how a new run starts."""
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        return 0
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError(f"{path} is not a cheaptalk run")
    if (version := int(db.execute("PRAGMA user_version").fetchone()[0])) > VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {VERSION}. "
            "Upgrade cheaptalk."
        )
    return version


def _run_script(db: sqlite3.Connection, name: str) -> None:
    """One statement at a time, since `executescript` would end the transaction."""
    statement = ""
    for line in _FILES.joinpath(name).read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""


def _migrate(db: sqlite3.Connection, version: int) -> None:
    for step in range(version + 1, VERSION + 1):
        _run_script(db, f"migrations/{step}.sql")
        if step in _IN_PYTHON:
            _IN_PYTHON[step](db)


def _enter_wal_mode(db: sqlite3.Connection) -> None:
    """With a log, even a reader who may not write can open what a kill leaves.

    The change itself must not go through a journal on disk, for such a reader could not undo that.
    It needs none: it is one write, which alters only the file's header.
    """
    if db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        db.execute("PRAGMA journal_mode = MEMORY")
        db.execute("PRAGMA journal_mode = WAL")


def bring_up_to_date(db: sqlite3.Connection, path: Path) -> None:
    """Make an empty database a run, or migrate an earlier one. It is left in WAL mode."""
    # Rows hold a few sentences each: larger pages waste less around them. Only a new file heeds it.
    db.execute("PRAGMA page_size = 16384")
    version = version_of(db, path)
    _enter_wal_mode(db)
    if version == VERSION:
        return
    with db:  # In one transaction with the version number, so all of it happens or none.
        db.execute("BEGIN IMMEDIATE")
        if version == 0:
            _run_script(db, "schema.sql")
        else:
            _migrate(db, version)
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {VERSION}")
