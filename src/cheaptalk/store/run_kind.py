"""What kind of run a folder holds, and whether a command may go on from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from cheaptalk.errors import InputError
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import Reader, read_run

RunKind = Literal["study", "audit", "search", "scan", "rank"]
_MARKED: tuple[RunKind, ...] = ("scan", "search", "audit", "rank")
"""Each of these commands stores what it was asked under its own name in `meta`."""
_CALLED: dict[RunKind, str] = {
    "study": "a study",
    "audit": "an audit",
    "search": "a search",
    "scan": "a scan of logs",
    "rank": "a rank",
}


def kind_of(store: Reader) -> RunKind | None:
    """None for an empty run. An import and a merge are studies."""
    meta = store.meta()
    for kind in _MARKED:
        if kind in meta:
            return kind
    return None if store.is_empty() else "study"


def refuse_unless(store: Reader, kind: RunKind) -> None:
    if (held := kind_of(store)) and held != kind:
        raise InputError(
            f"{store.folder} holds {_CALLED[held]}, which is another kind of run. Give a new --out."
        )


def refuse_a_mixture(store: Reader, *, has_conversations: bool) -> None:
    """A run has either games or conversations."""
    if not store.is_empty() and store.has_conversations() != has_conversations:
        held, other = (
            ("games", "conversations") if has_conversations else ("conversations", "games")
        )
        raise InputError(f"{store.folder} holds {held}, and cannot take {other}. Give a new --out.")


@contextmanager
def open_held(folder: Path, kind: RunKind) -> Iterator[Reader | None]:
    """The run in the `--out` of a command of this kind, or None if there is none yet.

    Another kind of run is refused. An empty one is given, since it may hold a budget.
    """
    if not (folder / FILE).exists():
        yield None
        return
    with read_run(folder) as store:
        refuse_unless(store, kind)
        yield store
