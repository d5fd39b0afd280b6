"""Which audit a retest belongs to, wherever the two are now.

A path alone cannot say: a new audit takes the folder of the old one, and users move folders. So a
retest stores its audit's mark, and a path is only a place to look for that mark.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from cheaptalk.store.earlier import is_kept, kept_in
from cheaptalk.store.layout import FILE, read_only_address
from cheaptalk.store.rows import Json

SOURCE = "retested_audit"
"""The key in a retest's `meta`. Retests of format 3 lack it."""
_ELSEWHERE = ".cheaptalk-retests"
"""In an audit's folder: a line for each retest that had an `--out` of its own."""
_KEYS = ("created", "replaced", "description", "audit", SOURCE)
_RETEST = re.compile("retest-([0-9]+)")


@dataclass(frozen=True)
class _Audit:
    folder: Path
    meta: Json

    @property
    def created(self) -> str:
        return str(self.meta.get("created", ""))

    @property
    def mark(self) -> list[object]:
        """What tells it from the audit that takes its place, and from one begun beside it."""
        return [self.created, self.meta.get("replaced", 0), self.meta.get("description")]

    @property
    def retest_of(self) -> str | None:
        """As it was typed."""
        typed: str | None = self.meta["audit"].get("retest_of")
        return typed

    @property
    def require(self) -> object:
        return self.meta["audit"].get("require")


def _stored_meta(folder: Path) -> Json:
    """Every format holds these keys alike, so nothing is migrated. Empty if they cannot be read."""
    sql = f"SELECT key, value FROM meta WHERE key IN ({', '.join('?' * len(_KEYS))})"
    with suppress(OSError, ValueError, TypeError, sqlite3.Error):
        address = read_only_address(folder / FILE)
        with closing(sqlite3.connect(address, uri=True, timeout=0.2)) as db:
            return {key: json.loads(value) for key, value in db.execute(sql, _KEYS)}
    return {}


def real(path: str | Path) -> Path:
    """As `Path.resolve`, which raises on a loop of links."""
    return Path(os.path.realpath(path))


def _inside(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []


def _kept_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return kept_in(folder)
    return []


def _home_of(folder: Path) -> Path:
    """The folder in which a run was played: for one in `earlier-1`, the folder above."""
    return folder.parent if is_kept(folder) else folder


def retest_number(folder: Path) -> int | None:
    name = _RETEST.fullmatch(folder.name)
    return int(name[1]) if name else None


def route(start: Path, end: Path) -> str:
    with suppress(ValueError):  # Windows has none between two drives.
        return Path(os.path.relpath(end, start)).as_posix()
    return end.as_posix()


def as_typed(folder: Path) -> Path:
    """A full path, as the user would give it from here."""
    here = real(".")
    return folder.relative_to(here) if folder.is_relative_to(here) else folder


def _ways(start: Path, end: Path) -> list[str]:
    """The first still leads there if both are moved, and the second if `start` alone is."""
    return [route(start, end), str(end)]


def link(retest: Path, audit: Path) -> Json:
    """What a retest stores under `SOURCE`. The audit's run stays as it is."""
    retest, audit = real(retest), real(audit)
    if not (retest.parent == audit and retest_number(retest)):
        # If this fails, the retest still names its audit.
        with suppress(OSError), (audit / _ELSEWHERE).open("a") as record:
            record.write(json.dumps(_ways(audit, retest)) + "\n")
    return {"mark": _Audit(audit, _stored_meta(audit)).mark, "ways": _ways(retest, audit)}


def _noted_in(folder: Path) -> Iterator[list[Path]]:
    """For each retest with its own `--out`, the places where it may be."""
    with suppress(OSError):
        for line in (folder / _ELSEWHERE).read_text("ascii", "replace").splitlines():
            with suppress(ValueError, TypeError):
                yield [real(folder / way) for way in json.loads(line)]


class Families:
    """It reads each run once. Every path that it gives is a full one, without symbolic links."""

    def __init__(self) -> None:
        self._known: dict[Path, _Audit | None] = {}

    def note(self, folder: Path, meta: Json) -> None:
        """A run that is read already, by its full path. It is a last place to look for an audit."""
        is_audit = isinstance(meta.get("audit"), dict)
        self._known[folder] = _Audit(folder, meta) if is_audit else None

    def _read(self, folder: Path) -> _Audit | None:
        if folder not in self._known and (folder := real(folder)) not in self._known:
            self.note(folder, _stored_meta(folder))
        return self._known[folder]

    def _audits_in(self, places: Iterable[Path]) -> Iterator[_Audit]:
        """With those that each place keeps, the latest first."""
        for place in places:
            for folder in (place, *_kept_in(place)):
                if (audit := self._read(folder)) and not audit.retest_of:
                    yield audit

    def _places(self, retest: _Audit) -> Iterator[Path]:
        """Where its audit may be, the likeliest first."""
        home = _home_of(retest.folder)
        if retest_number(home):
            yield home.parent
        yield from (real(home / way) for way in retest.meta[SOURCE]["ways"])
        yield from _inside(home.parent)
        yield from [folder for folder, audit in self._known.items() if audit]

    def _by_date(self, retest: _Audit) -> _Audit | None:
        """With no mark: the audit that held the folder when the retest began."""
        home, typed = _home_of(retest.folder), retest.retest_of or ""
        if retest_number(home):
            places = [home.parent]
        else:  # The path was typed in some folder, most likely one above the retest.
            places = [real(start / typed) for start in (*home.parents, Path())]
        for place in places:
            if older := [a for a in self._audits_in([place]) if a.created <= retest.created]:
                return max(older, key=lambda a: (a.created, a.require == retest.require))
        return None

    def audit_of(self, folder: Path) -> Path | None:
        """None for a run that is no retest, and for one whose audit is not found."""
        retest = self._read(folder)
        if not (retest and retest.retest_of):
            return None
        if SOURCE in retest.meta:
            mark = retest.meta[SOURCE]["mark"]
            found = next((a for a in self._audits_in(self._places(retest)) if a.mark == mark), None)
        else:
            found = self._by_date(retest)
        return found.folder if found else None

    def _is_of(self, retest: _Audit, audit: _Audit) -> bool:
        if SOURCE in retest.meta:
            return bool(retest.meta[SOURCE]["mark"] == audit.mark)
        return self.audit_of(retest.folder) == audit.folder

    def retests_of(self, folder: Path) -> list[Path]:
        """The oldest first."""
        audit = self._read(folder)
        if not audit or audit.retest_of:
            return []
        places: list[Path] = []
        for own in dict.fromkeys([_home_of(audit.folder), audit.folder]):
            places += sorted(
                filter(retest_number, _inside(own)), key=lambda p: retest_number(p) or 0
            )
            for ways in _noted_in(own):
                places += [way for way in ways if self._read(way)][:1] or _inside(own.parent)
        kept = [earlier for place in places for earlier in _kept_in(place)]
        found = filter(None, map(self._read, dict.fromkeys(map(real, [*kept, *places]))))
        retests = [each for each in found if each.retest_of and self._is_of(each, audit)]
        return [each.folder for each in sorted(retests, key=lambda each: each.created)]
