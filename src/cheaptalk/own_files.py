"""Writing over only what cheaptalk wrote, and only while it is unchanged.

A folder's record lists the digest and the name of each file that we wrote there. Any other file
that is in the way is kept under another name. So a record that is lost costs the user nothing.
"""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from os.path import lexists
from pathlib import Path

from cheaptalk import files

log = logging.getLogger("cheaptalk")
_RECORD = ".cheaptalk-written"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _recorded(path: Path) -> set[str]:
    """The digest of each version of `path` that we wrote."""
    with suppress(OSError):
        lines = (path.parent / _RECORD).read_text("ascii", "replace").splitlines()
        entries = (line.partition(" ") for line in lines)
        return {digest for digest, _, name in entries if name == json.dumps(path.name)}
    return set()


def _record(path: Path, digest: str) -> None:
    """Before the file is written. A line is only ever added, so no kill or race can lose one."""
    if digest not in _recorded(path):
        with suppress(OSError), (path.parent / _RECORD).open("a") as record:
            record.write(f"{digest} {json.dumps(path.name)}\n")


def was_written(path: Path) -> bool:
    """Whether we have ever written a file of this name there."""
    return bool(_recorded(path))


def move_aside(path: Path) -> Path:
    spares = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    return path.rename(next(spare for spare in spares if not lexists(spare)))


def _keep_unless_ours(path: Path, new: str | None = None) -> None:
    """`new` is the digest of what is to take its place."""
    if path.is_file() and path.stat().st_size and _digest(path) not in {*_recorded(path), new}:
        why = "was edited" if was_written(path) else "is not on record as cheaptalk's own"
        log.warning(f"{path} {why}, so it is kept as {move_aside(path)}.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` once it is written."""
    with files.replacing(path) as scratch:
        yield scratch
        _keep_unless_ours(path, digest := _digest(scratch))
        _record(path, digest)


def overwrite(path: Path, content: bytes, earlier: bytes | None) -> None:
    """In place, for a file that may be a link or a mount. `earlier` is what we last wrote there."""
    target = path.resolve() if path.is_symlink() else path
    if not (target.is_file() and target.read_bytes() == earlier):
        _keep_unless_ours(target)
    _record(target, hashlib.sha256(content).hexdigest())
    target.write_bytes(content)


def remove(path: Path) -> None:
    _keep_unless_ours(path)
    path.unlink(missing_ok=True)


def move(path: Path, folder: Path) -> None:
    """One that is not ours is also kept where it is, since the user may delete `folder`."""
    target = folder / path.name
    _keep_unless_ours(target, digest := _digest(path))
    if digest in _recorded(path):
        _record(target, digest)
        path.replace(target)
    else:
        shutil.copyfile(path, target)
        remove(path)
