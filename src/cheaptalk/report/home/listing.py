"""Finding the runs under a folder, and putting each under the one that it belongs to."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.names import counted
from cheaptalk.report.home.entry import Entry, entry_of, last_written, unread
from cheaptalk.report.result.result import ENDINGS
from cheaptalk.store.earlier import is_kept
from cheaptalk.store.family import Families, as_typed, real, retest_number
from cheaptalk.store.layout import FILE


def _run_folders(root: Path) -> Iterator[tuple[Path, Path, OSError | None]]:
    """Each once, with its full path, and each folder that cannot be searched, with the reason.

    Symbolic links are followed last, so that a run is listed under its own name.
    """
    top = real(root)
    ahead, seen = deque([(root, top)]), set(top.parents)
    while ahead:
        folder, place = ahead.popleft()
        if place in seen:
            continue
        seen.add(place)
        try:
            with os.scandir(folder) as scanning:
                inside = sorted(scanning, key=lambda each: each.name)
        except OSError as error:
            yield folder, place, error
            continue
        for each in inside:
            if each.name == FILE:
                yield folder, place, None
            elif each.is_dir(follow_symlinks=False):
                ahead.appendleft((folder / each.name, place / each.name))
            elif each.is_symlink() and os.path.isdir(each):  # noqa: PTH112 (it never raises)
                ahead.append((folder / each.name, real(each.path)))


def holds_runs(root: Path) -> bool:
    return any(error is None for *_, error in _run_folders(root))


def is_within(folder: Path, root: Path) -> bool:
    """Whether the run is truly there, and not at the end of a link that leaves `root`.

    Both are full paths.
    """
    file = folder / FILE
    is_borrowed = os.path.islink(file) and not real(file).is_relative_to(root)  # noqa: PTH114
    return folder.is_relative_to(root) and not is_borrowed


def _owner(place: Path, runs: Mapping[Path, Entry], families: Families) -> Path | None:
    above = runs.get(place.parent)
    if above and is_kept(place):
        return place.parent
    if above and retest_number(place) and not (above.is_readable and runs[place].is_readable):
        return families.audit_of(place) or place.parent
    return families.audit_of(place)


def _arranged(runs: Mapping[Path, Entry], families: Families) -> list[Entry]:
    """`runs` go by their full paths."""
    newest_first = sorted(
        runs, key=lambda place: (str(runs[place].date or ""), last_written(place)), reverse=True
    )
    owners = {place: _owner(place, runs, families) for place in newest_first}
    under = defaultdict(list)
    for place in sorted(newest_first, key=is_kept):  # An audit's retests come right after it.
        under[owners[place]].append(place)
    arranged: dict[Path, Entry] = {}

    def add(place: Path, depth: int) -> None:
        if place in arranged:
            return
        named = None
        if owner := owners[place]:
            named = runs[owner].folder if owner in runs else as_typed(owner)
        arranged[place] = replace(runs[place], belongs_to=named, depth=depth)
        for own in under[place]:
            add(own, depth + 1)

    # All are offered a second time, since a retest can take the folder of its own audit.
    for place in (*(place for place in newest_first if owners[place] not in runs), *newest_first):
        add(place, 0)
    return list(arranged.values())


def entries_under(root: Path, *, follow_links_out: bool = True) -> list[Entry]:
    if root.name == FILE and root.is_file():
        root = root.parent
    if not root.is_dir():
        raise InputError(f"{root} is not a folder")
    families, runs, top = Families(), dict[Path, Entry](), real(root)
    for folder, place, error in _run_folders(root):
        if error:
            entry = unread(folder, "This folder cannot be searched for runs.", f"{error.strerror}.")
        elif follow_links_out or is_within(place, top):
            entry = entry_of(folder, place, families)
        else:
            cause = "Only what is inside the folder is served. Give `cheaptalk view` its own path."
            entry = unread(folder, "This is a link to a run outside the folder.", cause)
        runs[place] = entry
    return _arranged(runs, families)


def list_runs(folder: str | Path) -> list[dict[str, Any]]:
    """The runs under `folder`, newest first. Each is followed by its retests and earlier plays."""
    return [entry.as_json() for entry in entries_under(Path(folder))]


def tally(entries: Sequence[Entry], folder: str) -> str:
    """The sentence that opens a list."""
    if not entries:
        return f"There is no run in {folder}, or in any folder under it."
    main = [entry for entry in entries if not entry.depth]
    counts = {
        words: sum(entry.outcome == outcome and entry.is_readable for entry in main)
        for outcome, words in ENDINGS.items()
    }
    counts["could not be read"] = sum(not entry.is_readable for entry in main)
    parts = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    said = f"{counted(len(main), 'run')} in {folder}: {parts}."
    if more := len(entries) - len(main):
        others = counted(more, "retest or earlier play", "retests or earlier plays")
        said += f" Also listed: {others}."
    return said
