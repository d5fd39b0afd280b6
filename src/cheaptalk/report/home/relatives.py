"""What an audit says of its retests, and a retest of its audit."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from cheaptalk.report.home.entry import Entry, entry_of
from cheaptalk.report.home.listing import is_within
from cheaptalk.report.result.result import ENDINGS
from cheaptalk.store.family import Families, as_typed, real, route
from cheaptalk.store.layout import PAGE
from cheaptalk.store.reader import Reader

_LOST = "This is a retest of an audit that was in {}, and is no longer there."


@dataclass(frozen=True)
class Relative:
    opening: str
    """The words before its name."""
    entry: Entry
    noun: str

    def sentence(self, name: object) -> str:
        return f"{self.opening} {name}. {self.result} {self.entry.said}"

    @property
    def result(self) -> str:
        player = f", of {self.entry.player}," if self.entry.player else ""
        return f"That {self.noun}{player} {ENDINGS[self.entry.outcome]}."


def _relatives(store: Reader) -> tuple[list[Relative], str | None]:
    """The latest first. For a retest whose audit is not found, a sentence that says so."""
    meta, families = store.meta(), Families()
    families.note(real(store.folder), meta)
    if audit := families.audit_of(store.folder):
        entry = entry_of(audit, audit, families)
        return [Relative("This is a retest of the audit in", entry, "audit")], None
    if typed := meta.get("audit", {}).get("retest_of"):
        return [], _LOST.format(typed)
    retests = [entry_of(each, each, families) for each in families.retests_of(store.folder)]
    return [
        Relative("This audit was retested in", entry, "retest") for entry in reversed(retests)
    ], None


def in_sentences(store: Reader) -> list[str]:
    found, lost = _relatives(store)
    return [lost] if lost else [each.sentence(as_typed(each.entry.folder)) for each in found]


def _short_name(folder: Path, beside: Path) -> str:
    """From the innermost folder that holds both, so that it stays true if that is moved."""
    with suppress(ValueError):
        return route(Path(os.path.commonpath([folder, beside])).parent, folder)
    return str(folder)


def on_its_page(store: Reader, served: Path | None) -> list[dict[str, str | None]]:
    """`served` is the folder that a viewer serves, and None for a file. Only that is linked to."""
    found, lost = _relatives(store)
    if lost:
        return [{"before": lost, "name": None}]
    here, lines = real(store.folder), []
    for relative in found:
        there = relative.entry.folder
        is_in_reach = is_within(there, served) if served else (there / PAGE).is_file()
        address = quote(os.fsencode(f"{route(here, there)}/{PAGE}"))
        line = {
            "before": relative.opening,
            "name": _short_name(there, here),
            "address": address if is_in_reach else None,
            "after": relative.result,
        }
        lines.append(line)
    return lines
