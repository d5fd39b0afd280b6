"""One run, as a list of runs shows it."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from cheaptalk.calls import heartbeat
from cheaptalk.calls.prices import billing
from cheaptalk.errors import InputError
from cheaptalk.report.result.heading import heading
from cheaptalk.report.result.result import Outcome, Result
from cheaptalk.report.result.stored import result_of
from cheaptalk.store.earlier import is_kept
from cheaptalk.store.family import Families
from cheaptalk.store.glance import glance
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import Reader, moment
from cheaptalk.store.rows import Json, unpriced_models

UNKNOWN = "unknown"
"""The kind of a run that could not be read."""
_WORDS = {"pass": "PASS", "fail": "FAIL", "done": "Done", "stopped": "Stopped"}


@dataclass(frozen=True, kw_only=True)
class Entry:
    folder: Path
    kind: str
    outcome: Outcome
    status: str
    headline: str
    date: str | None
    player: str | None = None
    cause: str | None = None
    """Why it stopped, or could not be read."""
    cost: float | None = None
    """The dollars billed, unless a model has no known price."""
    spending: str = ""
    belongs_to: Path | None = None
    depth: int = 0
    """How many runs it is listed under."""

    @property
    def is_readable(self) -> bool:
        return self.kind != UNKNOWN

    @property
    def word(self) -> str:
        """For its outcome."""
        return self.status if self.outcome == "stopped" else _WORDS[self.outcome]

    @property
    def said(self) -> str:
        """What follows that word."""
        has_more = self.status and self.status != self.word
        return f"{self.status}. {self.headline}" if has_more else self.headline

    @property
    def facts(self) -> dict[str, str]:
        """Under their labels."""
        known = {
            "Kind": f"earlier {self.kind}" if is_kept(self.folder) else self.kind,
            "Log" if self.kind == "scan" else "Player": self.player,
            "Date": _in_local_time(self.date),
            "Cost": self.spending,
        }
        return {label: fact for label, fact in known.items() if fact and self.is_readable}

    def as_json(self) -> Json:
        plain = ("kind", "outcome", "status", "headline", "cause", "date", "player", "cost")
        return {
            "folder": str(self.folder),
            **{name: getattr(self, name) for name in plain},
            "belongs_to": str(self.belongs_to) if self.belongs_to else None,
        }


def _in_local_time(date: str | None) -> str | None:
    with suppress(ValueError, TypeError):
        return f"{datetime.fromisoformat(date or '').astimezone():%Y-%m-%d %H:%M}"
    return None


def last_written(folder: Path) -> float:
    with suppress(OSError):
        return (folder / FILE).stat().st_mtime
    return 0


def _date_of_the_file(folder: Path) -> str | None:
    return moment(seconds) if (seconds := last_written(folder)) else None


def unread(folder: Path, headline: str, cause: str) -> Entry:
    return Entry(
        folder=folder,
        kind=UNKNOWN,
        outcome="stopped",
        status="Not read",
        headline=headline,
        cause=cause,
        date=_date_of_the_file(folder),
    )


def _cause(error: Exception, folder: Path) -> str:
    if isinstance(error, InputError):
        return str(error).replace(str(folder / FILE), f"Its {FILE}").rstrip(".") + "."
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return f"Another program has locked its {FILE}. Try again later."
    if name == "SQLITE_READONLY_ROLLBACK":
        return "It was killed while it wrote. `cheaptalk analyze` on it recovers it."
    if isinstance(error, OSError | sqlite3.OperationalError):
        return f"Its {FILE} cannot be opened: {error}."
    return f"Its {FILE} is damaged: {error}."


def _result(store: Reader) -> Result:
    """A scan of format 3 stored its requirements, but not whether it met them."""
    meta = store.meta()
    if "result" in meta or not meta.get("scan", {}).get("bounds"):
        return result_of(store)
    from cheaptalk.analysis.scan_results import analyse_scan
    from cheaptalk.report.result.of_scan import of_scan

    with glance(store.folder, whole=True) as whole:
        return of_scan(whole, analyse_scan(whole))


def _read(store: Reader) -> Entry:
    about, result, usage = heading(store), _result(store), store.usage()
    billed, unpriced = sum(each.cost for each in usage), unpriced_models(usage)
    entry = Entry(
        folder=store.folder,
        kind=about.kind,
        outcome=result.outcome,
        status=result.status,
        headline=result.headline,
        date=about.date or _date_of_the_file(store.folder),
        player=about.player,
        cost=None if unpriced else float(billed),
        spending=billing(billed, store.reserved(), unpriced),
    )
    if result.outcome != "stopped":
        return entry
    if heartbeat.read(store.folder):
        return replace(entry, status="Playing")
    return replace(entry, cause=next(iter(result.evidence), None))


def entry_of(folder: Path, place: Path, families: Families) -> Entry:
    """`place` is the folder's full path.

    It never fails: a damaged file can hold anything, and must not hide the other runs.
    """
    try:
        with glance(folder) as store:
            families.note(place, store.meta())
            return _read(store)
    except Exception as error:
        families.note(place, {})
        return unread(folder, "This run cannot be read.", _cause(error, folder))
