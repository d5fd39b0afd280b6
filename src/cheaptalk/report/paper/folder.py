"""A folder of figures holds one run's, as they are now, beside any files of the user's own."""

import hashlib
import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cheaptalk import own_files
from cheaptalk.errors import InputError
from cheaptalk.files import replacing
from cheaptalk.store.reader import Reader

log = logging.getLogger("cheaptalk")
_RECORD = ".cheaptalk-figures.json"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Folder:
    def __init__(self, path: Path, store: Reader) -> None:
        """Refuses a folder that still holds what another run wrote."""
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and --figures needs a folder")
        self._path = path
        self._run = f"{store.folder.resolve().name}, begun {store.meta().get('created')}"
        run, written = self._run, {}
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            record = json.loads((path / _RECORD).read_bytes())
            run, written = record["run"], dict(record["files"])
        self._listed = [file for file in path.glob("*") if file.name in written and file.is_file()]
        self._untouched = {f for f in self._listed if _digest(f.read_bytes()) == written[f.name]}
        if run != self._run and self._listed:
            raise InputError(
                f"{path} holds the figures of another run ({run}). "
                "Choose another folder, or remove them from this one."
            )

    def fill(self, files: Mapping[str, bytes]) -> None:
        """Write `files`, and take away the earlier ones. What the user wrote or edited is kept."""
        self._path.mkdir(parents=True, exist_ok=True)
        kept = []
        for path in sorted({*self._listed, *(self._path / name for name in files)}):
            if path in self._untouched:
                path.unlink()
            elif path.is_file() and path.read_bytes() != files.get(path.name):
                kept.append(own_files.move_aside(path).name)
        if kept:
            log.warning(
                f"Files in {self._path} were edited, or are not known to be this run's, and are "
                f"kept as {', '.join(kept)}. Check that its other files belong with this run."
            )
        record = {"run": self._run, "files": {name: _digest(x) for name, x in files.items()}}
        for name, content in {_RECORD: json.dumps(record, indent=1).encode(), **files}.items():
            with replacing(self._path / name) as scratch:
                scratch.write_bytes(content)
