"""The stored format's versions, and the one way from an earlier one to the present."""

import sqlite3
from importlib import resources
from pathlib import Path

from cheaptalk.errors import InputError

_APPLICATION_ID = 0x4354_4C4B
_FILES = resources.files("cheaptalk.store")
VERSION = 3
"""`migrations/N.sql` leads from version N - 1 to N, and `schema.sql` is the present one."""


def version_of(db: sqlite3.Connection, path: Path) -> int:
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


def bring_up_to_date(db: sqlite3.Connection, path: Path) -> None:
    """Make an empty database a run, or migrate an earlier one. It is left in WAL mode."""
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        # Rows hold a few sentences each: larger pages waste less around them.
        db.execute("PRAGMA page_size = 16384")
        _apply(db, "schema.sql")
    version = version_of(db, path)
    # With a log, even a reader who may not write can open what a killed migration leaves.
    db.execute("PRAGMA journal_mode = WAL")
    if version < VERSION:
        _apply(db, *(f"migrations/{step}.sql" for step in range(version + 1, VERSION + 1)))
