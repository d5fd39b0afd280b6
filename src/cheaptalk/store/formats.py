"""The stored format's versions, and the one way from an earlier one to the present."""

import sqlite3
from importlib import resources
from pathlib import Path

from cheaptalk.errors import InputError

_APPLICATION_ID = 0x4354_4C4B
_FILES = resources.files("cheaptalk.store")
VERSION = 4
"""`migrations/N.sql` leads from version N - 1 to N, and `schema.sql` is the present one."""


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


def _apply(db: sqlite3.Connection, *names: str) -> None:
    """In one transaction with the version number, so all of it happens or none."""
    steps = "".join(_FILES.joinpath(name).read_text("utf-8") for name in names)
    stamp = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {VERSION};"
    db.executescript(f"BEGIN IMMEDIATE; {steps} {stamp} COMMIT;")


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
    if version == 0:
        _apply(db, "schema.sql")
    elif version < VERSION:
        _apply(db, *(f"migrations/{step}.sql" for step in range(version + 1, VERSION + 1)))
