"""Reading a run of an earlier format, which changes nothing in it: a copy is migrated.

The copy is kept beside the run for as long as the run stays the same, so that it is made once.
"""

import hashlib
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cheaptalk import files
from cheaptalk.store import formats
from cheaptalk.store.layout import LOG, MIGRATED, read_only_address


def state_of(path: Path) -> str:
    """It differs once the run has changed. Take it before the run is opened."""
    parts = (part.stat() for part in (path, path.with_name(LOG)) if part.exists())
    state = [(part.st_mtime_ns, part.st_size) for part in parts if part.st_size]
    return hashlib.sha256(repr((formats.VERSION, state)).encode()).hexdigest()[:12]


def remove_copies(folder: Path) -> None:
    for copy in folder.glob(MIGRATED.format("*")):
        with suppress(OSError):  # On Windows, a reader may have it open.
            copy.unlink()


def _migrated(stored: sqlite3.Connection, path: Path, address: str | Path) -> sqlite3.Connection:
    copy = sqlite3.connect(address, isolation_level=None)
    try:
        stored.backup(copy)
        formats.bring_up_to_date(copy, path)
    except BaseException:
        copy.close()
        raise
    return copy


def _keep(stored: sqlite3.Connection, path: Path, kept: Path) -> None:
    remove_copies(kept.parent)
    with files.replacing(kept) as new:
        with closing(_migrated(stored, path, new)) as copy:
            copy.execute("PRAGMA journal_mode = DELETE")
        shutil.copymode(path, new)  # It is as private as the run.


def open_copy(
    stored: sqlite3.Connection, path: Path, state: str, scratch: Path | None
) -> sqlite3.Connection:
    """If the run's folder cannot take the copy, `scratch` does, or else it is a temporary one."""
    for folder in filter(None, (path.parent, scratch)):
        kept = folder / MIGRATED.format(state)
        with suppress(OSError, sqlite3.OperationalError):
            if not kept.exists():
                _keep(stored, path, kept)
            return sqlite3.connect(
                read_only_address(kept.resolve()), uri=True, isolation_level=None
            )
    return _migrated(stored, path, "")
