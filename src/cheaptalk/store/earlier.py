"""Keeping a run's result in `earlier-1`, `earlier-2` and so on, before another takes its place."""

import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cheaptalk import files, own_files
from cheaptalk.errors import InputError, Unfinished
from cheaptalk.store.layout import FILE, PAGE, SEARCH_FILES
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import Writer

_VERDICT = ("status", "headline", "evidence", "blocks", "tables", "folded")
"""The parts of a result that say what was found, and not how it came about."""
_NAME = re.compile("earlier-([0-9]+)")


def is_kept(folder: Path) -> bool:
    return bool(_NAME.fullmatch(folder.name))


def _numbered(folder: Path) -> dict[int, Path]:
    names = (_NAME.fullmatch(path.name) for path in folder.iterdir())
    return {int(name[1]): folder / name[0] for name in names if name}


def kept_in(folder: Path) -> list[Path]:
    """The runs that `folder` keeps, the latest first."""
    found = _numbered(folder) if folder.is_dir() else {}
    return [found[n] for n in sorted(found, reverse=True) if (found[n] / FILE).exists()]


def where_kept(folder: Path, kind: str) -> list[str]:
    """A sentence for the user, if the folder keeps an earlier audit, search or scan."""
    if not (kept := kept_in(folder)):
        return []
    older = ", and older ones are beside it" if len(kept) > 1 else ""
    return [f"An earlier {kind} is kept in {kept[0]}{older}."]


def _destination(run: Reader) -> Path:
    """A new folder, unless a command that was stopped had begun to keep this same run."""
    found = _numbered(run.folder)
    last = max(found, default=0)
    if last and (found[last] / FILE).exists():
        with suppress(InputError), read_run(found[last]) as kept:
            if (kept.meta(), kept.usage()) == (run.meta(), run.usage()):
                return found[last]
    elif last and all(path.name.startswith(".") for path in found[last].glob("*")):
        return found[last]
    return run.folder / f"earlier-{last + 1}"


def _copy(run: Reader, path: Path) -> None:
    try:
        with files.replacing(path) as scratch, closing(sqlite3.connect(scratch)) as copy:
            run._db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError as error:
        raise Unfinished(
            f"Cannot keep the earlier result in {path.parent}: {error}. If the disk is full, free "
            "some space. That result is still in place.",
            run.folder,
        ) from error


def keep_earlier(store: Writer) -> Path:
    """Call it within the transaction that replaces the result, and tell the user where that went.

    It copies the run as it was before that transaction, and moves the result's files to the copy.
    """
    with read_run(store.folder) as run:
        meta, target = run.meta(), _destination(run)
        if not (target / FILE).exists():
            _copy(run, target / FILE)
    for name in (PAGE, *SEARCH_FILES) if "search" in meta else (PAGE,):
        if (store.folder / name).is_file():
            own_files.move(store.folder / name, target)
    store.set_meta(replaced=meta.get("replaced", 0) + 1)  # So the run now differs from its copy.
    return target


def start_afresh(store: Writer) -> None:
    """Keep the run, and empty it of all but its budget."""
    with store.transaction():
        budget = store.meta().get("budget")
        store.clear()
        if budget is not None:
            store.set_meta(budget=budget)
        keep_earlier(store)


def put_result(store: Writer, result: Json) -> Path | None:
    """Store the result of an audit or a search. If the run had another, give where that is kept."""
    with store.transaction():
        held = store.meta().get("result")
        store.set_meta(result=result)
        store.drop_meta("stopped")
        new = store.meta()["result"]
        if held and any(held.get(part) != new.get(part) for part in _VERDICT):
            return keep_earlier(store)
    return None
