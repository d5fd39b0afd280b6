"""Keeping the files that CI shows true to one command, however that command ends."""

import errno
import logging
import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Self

from cheaptalk import files, own_files
from cheaptalk.errors import InputError, cause_of
from cheaptalk.report.ci import formats
from cheaptalk.report.result.result import Result

log = logging.getLogger("cheaptalk")


def _is_step_summary(path: Path) -> bool:
    return Path(os.environ.get("GITHUB_STEP_SUMMARY", "")).resolve() == path.resolve()


def _refuse_anothers(path: Path) -> None:
    """A name that is left out makes the next word on the command line the file to write."""
    if path.is_file() and not own_files.was_written(path):
        with path.open("rb") as file:
            start = file.read(1000)
        if start and not formats.OPENING.match(start):
            raise FileExistsError(
                errno.EEXIST,
                "it holds something that cheaptalk did not write. Did you leave out the name "
                "after --junit or --markdown? If not, name another file, or remove this one.",
            )


class CiFiles:
    """Until `write` or `stop` gives them an ending, the files say that the command has none."""

    def __init__(self, command: str, junit: str | Path | None, markdown: str | Path | None) -> None:
        started = time.monotonic()
        forms: list[tuple[str | Path | None, Callable[[Result], str]]] = [
            (junit, lambda found: formats.junit(command, found, time.monotonic() - started)),
            (markdown, lambda found: formats.markdown(command, found)),
        ]
        self._forms = {Path(path): form for path, form in forms if path is not None}
        self._same = bool(junit and markdown and files.is_same(Path(junit), Path(markdown)))
        self._noun = "command" if command == "claims" else command
        self._warnings: list[str] = []
        self._appended = b""
        self._written: dict[Path, bytes] = {}
        self._ended = False

    def __enter__(self) -> Self:
        if self._same:
            self.stop(cause_of(error := InputError("--junit and --markdown name the same file")))
            raise error
        self._write(self._unfinished("It is still going, or it was killed."))
        log.addFilter(self._note)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        log.removeFilter(self._note)
        if error and not self._ended:
            self.stop(cause_of(error))

    def _note(self, record: logging.LogRecord) -> bool:
        self._warnings.append(record.getMessage())
        return True

    def _unfinished(self, cause: str) -> Result:
        headline = f"The {self._noun} did not finish."
        return Result(outcome="stopped", headline=headline, evidence=cause.splitlines())

    def stop(self, cause: str) -> None:
        self.write(self._unfinished(cause))

    def write(self, result: Result) -> None:
        self._ended = True
        self._write(result)

    def _write(self, result: Result) -> None:
        """A file that cannot be written must not keep the other one from being."""
        cautions = list(dict.fromkeys([*result.cautions, *self._warnings]))
        for path, form in self._forms.items():
            try:
                self._put(path, form(replace(result, cautions=cautions)).encode())
            except OSError as error:
                del self._forms[path]
                refusal = InputError(f"{path} cannot be written: {error.strerror}")
                self.stop(cause_of(refusal))
                raise refusal from error

    def _put(self, path: Path, text: bytes) -> None:
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        if files.is_stream(path):
            if self._ended:  # What a stream has been given cannot be taken back.
                with path.open("ab") as stream:
                    stream.write(text)
        elif _is_step_summary(path):
            self._append(path, text)
        else:
            if path not in self._written:
                _refuse_anothers(path)
            own_files.overwrite(path, text, self._written.get(path))
            self._written[path] = text

    def _append(self, path: Path, text: bytes) -> None:
        """The step's other commands write there too, so only our own part is replaced."""
        others = path.read_bytes() if path.exists() else b""
        if self._appended:
            others = b"".join(others.rsplit(self._appended, 1))
        self._appended = b"\n\n" * bool(others) + text
        path.write_bytes(others + self._appended)
