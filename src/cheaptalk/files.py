"""Reading the user's files within a limit, and writing ours whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from cheaptalk.errors import InputError

MEGABYTE = 1024 * 1024


def read_bytes(path: Path, megabytes: int) -> bytes:
    try:
        if path.stat().st_size > megabytes * MEGABYTE:
            raise InputError(f"{path}: the file is larger than the limit of {megabytes} MB")
        with path.open("rb") as file:
            return file.read(megabytes * MEGABYTE)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error


def read_text(path: Path, megabytes: int) -> str:
    try:
        return read_bytes(path, megabytes).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` once it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
