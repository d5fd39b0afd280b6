"""Reading the user's files within a limit, and writing ours whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from cheaptalk.errors import InputError

MEGABYTE = 1024 * 1024
LOG_ENDINGS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".eval")
"""Those of the files that are read in a folder of logs."""


def ending_of(path: Path) -> str:
    """The one that tells its format, which is `.csv` for `log.csv.gz` and for `log.csv.1`."""
    return Path(re.sub(r"(\.\d+)?(\.gz)?$", "", path.name.lower(), count=1)).suffix


def is_stream(path: Path) -> bool:
    """A pipe, a device, or a name such as /dev/stdin, whatever is behind it."""
    if path.as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/")):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def is_same(one: Path, other: Path) -> bool:
    """Whether two names lead to one file, or would once it is written."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def read_bytes(path: Path, megabytes: int) -> bytes:
    limit = megabytes * MEGABYTE
    try:
        if path.stat().st_size <= limit:
            with path.open("rb") as file:
                content = file.read(limit + 1)  # A pipe has no size.
            if len(content) <= limit:
                return content
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    raise InputError(f"{path}: the file is larger than the limit of {megabytes} MB")


def read_text(path: Path, megabytes: int) -> str:
    try:
        return read_bytes(path, megabytes).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` once it is written.

    It is alone in a folder, which may hold other scratch files. What a killed writer leaves of
    such a folder is removed by the next write beside it.
    """
    from filelock import FileLock  # Only here, to keep `--help` quick.

    path.parent.mkdir(parents=True, exist_ok=True)
    # `work` is made under the lock, so a folder that has it and is not locked has been left.
    for work in list(path.parent.glob(".cheaptalk-*.part/work")):
        with suppress(OSError):  # A living writer's lock times out, which is one of these.
            with FileLock(work.with_name("lock"), timeout=0):
                pass
            shutil.rmtree(work.parent)
    folder = path.with_name(f".cheaptalk-{uuid4().hex}.part")
    try:
        folder.mkdir()
        with FileLock(folder / "lock"):
            (folder / "work").mkdir()
            yield folder / "work" / "new"
            (folder / "work" / "new").replace(path)
    except OSError as error:
        if folder.name in str(error.filename):  # The user knows the file, and not our scratch.
            error.filename = str(path)
        raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)
