"""Keeping the files that CI shows true to one command, however that command ends."""

from __future__ import annotations

import logging
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cheaptalk.audit import outputs
from cheaptalk.errors import InputError, cause_of

if TYPE_CHECKING:
    from cheaptalk.audit.scorecard import Scorecard

log = logging.getLogger("cheaptalk")
_KILLED = "It is still playing, or it was killed."


def _is_step_summary(path: Path) -> bool:
    return Path(os.environ.get("GITHUB_STEP_SUMMARY", "")).resolve() == path.resolve()


class CiFiles:
    """Until `write` gives them an ending, the files say that the audit did not finish."""

    def __init__(self, junit: str | Path | None, markdown: str | Path | None) -> None:
        self._junit, self._markdown = junit, markdown
        self._started = time.monotonic()
        self._warnings: list[str] = []
        self._appended = b""
        self._ended = False

    def __enter__(self) -> Self:
        self._write(_KILLED)
        log.addFilter(self._note)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        log.removeFilter(self._note)
        if error and not self._ended:
            self._write(cause_of(error))

    def _note(self, record: logging.LogRecord) -> bool:
        self._warnings.append(record.getMessage())
        return True

    def write(self, ending: Scorecard | str) -> None:
        """A scorecard, or why there is none."""
        self._write(ending)
        self._ended = True

    def _write(self, ending: Scorecard | str) -> None:
        """A file that cannot be written must not keep the other one from being."""
        texts = [
            (self._junit, outputs.junit(ending, self._warnings, time.monotonic() - self._started)),
            (self._markdown, outputs.markdown(ending, self._warnings)),
        ]
        refused = []
        for path, text in texts:
            try:
                if path is not None:
                    self._put(Path(path), text.encode())
            except OSError as error:
                refused.append(f"{path} cannot be written: {error.strerror}")
                self._junit, self._markdown = (
                    None if own == path else own for own in (self._junit, self._markdown)
                )
        if refused:
            self._write(cause_of(failure := InputError("; ".join(refused))))
            raise failure

    def _put(self, path: Path, text: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if _is_step_summary(path):
            # The step's other commands write there too, so only our own part is replaced.
            others = path.read_bytes() if path.exists() else b""
            if self._appended:
                others = b"".join(others.rsplit(self._appended, 1))
            self._appended = b"\n\n" * bool(others) + text
            text = others + self._appended
        path.write_bytes(text)
