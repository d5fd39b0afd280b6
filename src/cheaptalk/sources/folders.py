"""Which files the user means, in giving some files and folders of logs."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cheaptalk import own_files
from cheaptalk.errors import InputError
from cheaptalk.files import LOG_ENDINGS, ending_of
from cheaptalk.sources.files import Intake
from cheaptalk.store.layout import FILE

_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[?\s*\{\s*"')


def _is_a_packed_copy(path: Path) -> bool:
    """Whether the same log lies beside it unpacked, as `gzip --keep` leaves it."""
    if path.suffix.lower() != ".gz":
        return False
    try:
        with path.with_suffix("").open("rb") as plain, gzip.open(path) as packed:
            ours, theirs = (hashlib.file_digest(file, "sha256") for file in (plain, packed))
    except (OSError, EOFError, zlib.error):
        return False
    return ours.digest() == theirs.digest()


def _is_our_table(path: Path) -> bool:
    return ending_of(path) == ".parquet" and own_files.was_written(path)


def _may_be_a_log(path: Path) -> bool:
    """Whether it is named as a log or an archive is, or starts as JSON does."""
    if ending_of(path) in LOG_ENDINGS or (path.parent / FILE).exists():
        return False
    if ending_of(path) in (".log", ".zip", ".bz2", ".xz", ".zst", ".tar", ".tgz", ".7z"):
        return True
    with suppress(OSError), path.open("rb") as file:
        return bool(_JSON.match(file.read(100)))
    return True


def _in_folder(folder: Path, intake: Intake) -> list[Path]:
    """Parquet that we exported is read only if there is no log, since it may repeat that log."""
    inside = (path for path in sorted(folder.rglob("*")) if path.is_file())
    shown = [path for path in inside if "/." not in f"/{path.relative_to(folder).as_posix()}"]
    logs = [p for p in shown if ending_of(p) in LOG_ENDINGS and not _is_a_packed_copy(p)]
    if not logs:
        raise InputError(f"{folder} holds no file that ends in {', '.join(LOG_ENDINGS)}")
    logs = [path for path in logs if not _is_our_table(path)] or logs
    intake.counts["other_files"] += len(shown) - len(logs)
    others = (path for path in set(shown).difference(logs) if _may_be_a_log(path))
    intake.unread_files += sorted(path.name for path in others)
    return logs


def log_files(paths: Sequence[Path], intake: Intake) -> dict[str, Path]:
    """Each once, under a name that tells nothing of the folders above those that were given."""
    found: dict[str, Path] = {}
    seen = set()
    for path in paths:
        if not path.exists():
            hint = ". For standard input, give /dev/stdin" if str(path) == "-" else ""
            raise InputError(f"{path}: there is no such file or folder{hint}")
        for file in _in_folder(path, intake) if path.is_dir() else [path]:
            name = (file.relative_to(path.parent) if path.is_absolute() else file).as_posix()
            if (real := file.resolve()) not in seen:
                seen.add(real)
                found[str(file) if name in found else name] = file
    return {name.encode(errors="replace").decode(): file for name, file in found.items()}
