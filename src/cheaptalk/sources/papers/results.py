"""Finding result files, naming their conditions, and adding them to a run all at once."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cheaptalk import files
from cheaptalk.errors import InputError
from cheaptalk.names import counted
from cheaptalk.sources.papers import promise_json, signal_csv
from cheaptalk.sources.papers.recording import (
    ANONYMOUS,
    MAX_MEGABYTES,
    NotResults,
    Recording,
    Supplied,
    log,
)
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.writer import write_run

_READERS = {".csv": signal_csv.read, ".tsv": signal_csv.read, ".json": promise_json.read}


def _read(path: Path, supplied: Supplied) -> list[Recording]:
    ending, is_unnamed = path.suffix.lower(), files.is_stream(path) and not path.suffix
    if not (ending in _READERS or is_unnamed):
        raise NotResults("its name does not end in .csv or .json")
    text = files.read_text(path, MAX_MEGABYTES)
    if is_unnamed:
        ending = ".json" if text.lstrip().startswith("{") else ".csv"
    return _READERS[ending](path, text, supplied)


def _read_all(paths: Sequence[Path], supplied: Supplied) -> Iterator[tuple[Path, list[Recording]]]:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        if not path.is_dir():
            try:
                yield path if files.is_stream(path) else path.resolve(), _read(path, supplied)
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


def _holds(store: Reader, stored: StoredCondition, recorded: Recording) -> bool:
    """Whether `stored` is this very recording."""
    numbers = [trial.number for trial in recorded.trials]
    return (
        stored.settings == recorded.settings
        and store.finished(stored.name) == numbers
        and all(
            store.trial(stored.name, trial.number) == replace(trial, condition=stored.name)
            for trial in recorded.trials
        )
    )


def import_files(
    paths: Sequence[Path], folder: Path, supplied: Supplied, name: str | None = None
) -> list[str]:
    """Add every condition or none, and return the names of those that are new."""
    recordings = dict(_read_all(paths, supplied))
    if name is not None and len(recordings) != 1:
        raise InputError(f"--name is for one file, and there are {len(recordings)}")
    added = []
    with write_run(folder) as store, store.transaction():
        known = store.conditions()
        for path, conditions in recordings.items():
            # The path itself stays out of the run, which may be sent to others.
            digest = hashlib.sha256(json.dumps(str(path)).encode()).hexdigest()
            for recorded in conditions:
                full = f"{name or _source_name(path, list(recordings))}/{recorded.condition}"
                if any(
                    _holds(store, stored, recorded)
                    for stored in known.values()
                    if stored.name.endswith(f"/{recorded.condition}")
                    and (stored.name == full or (stored.source or {}).get("path") == digest)
                ):
                    continue
                if full in known:
                    raise InputError(
                        f"{path}: the name {full} is taken by other content or settings. Nothing "
                        "was imported. Give this file another --name, or use a new --out."
                    )
                count, source = len(recorded.trials), {"file": path.name, "path": digest}
                known[full] = StoredCondition(
                    full, count, recorded.settings, recorded.game, None, source
                )
                store.put_condition(known[full])
                for trial in recorded.trials:
                    store.add_trial(replace(trial, condition=full))
                added.append(full)
        if added:
            store.stamp()
    return added
