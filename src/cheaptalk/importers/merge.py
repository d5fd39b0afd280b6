"""Finding result files, naming their conditions, and adding them to a run all at once."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from cheaptalk.errors import InputError
from cheaptalk.importers import promise_json, signal_csv
from cheaptalk.importers.recording import ANONYMOUS, NotResults, Recording, Supplied, log
from cheaptalk.names import counted
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.writer import write_run

_READERS = {".csv": signal_csv.read, ".tsv": signal_csv.read, ".json": promise_json.read}


def _read(path: Path, supplied: Supplied) -> list[Recording]:
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise NotResults("its name does not end in .csv or .json")
    return reader(path, supplied)


def _read_all(paths: Sequence[Path], supplied: Supplied) -> Iterator[tuple[Path, list[Recording]]]:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        if not path.is_dir():
            try:
                yield path.resolve(), _read(path, supplied)
            except NotResults as error:
                raise InputError(
                    f"{path}, {error}, so it is no result file of either paper"
                ) from error
            continue
        found = [p for p in sorted(path.rglob("*")) if p.suffix.lower() in _READERS and p.is_file()]
        found = [p for p in found if not p.name.startswith(".")]
        skipped = []
        for file in found:
            try:
                yield file.resolve(), _read(file, supplied)
            except NotResults:
                skipped.append(str(file.relative_to(path)))
        if len(skipped) == len(found):
            raise InputError(f"{path} holds no result file of either paper")
        if skipped:
            listed = ", ".join(skipped[:3]) + (", ..." if len(skipped) > 3 else "")
            log.warning(
                f"{path}: passed over {counted(len(skipped), 'file')} of another kind: {listed}"
            )


def _source_name(path: Path, everything: Sequence[Path]) -> str:
    if path.stem != ANONYMOUS:
        return path.stem
    others = [p.parent.parts for p in everything if p.stem == ANONYMOUS and p.parent != path.parent]
    parts = path.parent.parts
    depths = range(1, len(parts) + 1)
    depth = next(d for d in depths if all(other[-d:] != parts[-d:] for other in others))
    return "/".join(parts[-depth:])


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def import_files(
    paths: Sequence[Path], folder: Path, supplied: Supplied, name: str | None = None
) -> list[str]:
    """Add every condition or none, and return the names of those that are new."""
    recordings = dict(_read_all(paths, supplied))
    if name is not None and len(recordings) != 1:
        raise InputError(f"--name is for one file, and there are {len(recordings)}")
    added = []
    with write_run(folder) as store, store.transaction():
        sources = {known: condition.source for known, condition in store.conditions().items()}
        for path, conditions in recordings.items():
            for recorded in conditions:
                full = f"{name or _source_name(path, list(recordings))}/{recorded.condition}"
                content = _digest(asdict(recorded))
                # The path itself stays out of the run, which may be sent to others.
                source = {"file": path.name, "path": _digest(str(path)), "content": content}
                if (sources.get(full) or {}).get(
                    "content"
                ) == content or source in sources.values():
                    continue
                if full in sources:
                    raise InputError(
                        f"{path}: the name {full} is taken by other content or settings. Nothing "
                        "was imported. Give this file another --name, or use a new --out."
                    )
                count = len(recorded.trials)
                store.put_condition(
                    StoredCondition(full, count, recorded.settings, recorded.game, None, source)
                )
                for trial in recorded.trials:
                    store.add_trial(replace(trial, condition=full))
                sources[full] = source
                added.append(full)
        if added:
            store.stamp()
    return added
