"""Keeping the links true between the report of an audit and those of its retests."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cheaptalk.store.earlier import kept_in
from cheaptalk.store.family import Families, as_typed
from cheaptalk.store.layout import PAGE
from cheaptalk.workflow import Run

log = logging.getLogger("cheaptalk")


def _write_again(folders: Iterable[Path]) -> None:
    """These are other runs' pages, so no failure here may cost this audit its result."""
    for folder in map(as_typed, folders):
        try:
            if (folder / PAGE).is_file():
                Run(folder).write_report()
        except Exception as error:
            log.warning(
                f"The links in {folder / PAGE} could not be brought up to date: {error}. Nothing "
                f"is lost. To try again: cheaptalk report {folder}"
            )


def after_a_retest(folder: Path) -> None:
    if audit := Families().audit_of(folder):
        _write_again([audit])


@contextmanager
def following_a_move(folder: Path) -> Iterator[None]:
    """Around a step that may move the result in `folder` to `earlier-N`. Its retests stay put."""
    before = kept_in(folder)
    yield
    families = Families()
    for kept in set(kept_in(folder)) - set(before):
        if (retests := families.retests_of(kept)) or families.audit_of(kept):
            _write_again([kept, *retests])
