"""Refusing a command whose output is also its input, before any file is opened.

The command line and the public functions give their arguments the same names, so this one check
serves them all.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from cheaptalk import files
from cheaptalk.errors import InputError, cause_of
from cheaptalk.report.ci.files import CiFiles
from cheaptalk.store.layout import FILE, LOCK, LOG, PAGE, SEARCH_FILES

P = ParamSpec("P")
T = TypeVar("T")

FILES_READ = ("study", "file", "system", "attacks", "fixes", "accept")
RUNS_READ = ("run", "runs", "retest", "baseline")
LOGS_READ = ("paths",)
"""Each of these is a file, or a folder of them."""
FILES_WRITTEN = ("to", "figures", "junit", "markdown")
RUN_WRITTEN = "out"
_MAY_BE_OUT = ("retest", "baseline")
"""An audit has its own rules for these."""


def _paths(arguments: Mapping[str, Any], name: str) -> list[Path]:
    given = arguments.get(name)
    if isinstance(given, list | tuple) and name not in FILES_READ:  # There, a list is of texts.
        return list(map(Path, given))
    return [Path(given)] if isinstance(given, str | Path) and given else []


def _in_a_run(folder: Path, command: str) -> list[Path]:
    folder = folder.parent if folder.name == FILE else folder
    results = SEARCH_FILES if command in ("attack", "harden") else ()
    return [folder, *(folder / name for name in (FILE, LOG, LOCK, PAGE, *results))]


def is_part_of_run(path: Path, run: Path) -> bool:
    return any(files.is_same(path, own) for own in _in_a_run(run, ""))


def _inputs(command: str, arguments: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    for name in FILES_READ:  # A study may also be a bundled one's name.
        with suppress(OSError):  # Whatever reads the file says what is wrong with it.
            yield from [(name, path) for path in _paths(arguments, name) if path.is_file()]
    for name in LOGS_READ:
        yield from ((name, path) for path in _paths(arguments, name))
    for name in RUNS_READ:
        for folder in _paths(arguments, name):
            yield from ((name, path) for path in _in_a_run(folder, command))


def _would_be_read(path: Path, folder: Path) -> bool:
    is_inside = any(files.is_same(folder, above) for above in path.absolute().parents)
    return is_inside and files.ending_of(path) in files.LOG_ENDINGS


def _overlaps(command: str, arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each output that must not be written, with the reason."""
    inputs = list(_inputs(command, arguments))
    run = [path for out in _paths(arguments, RUN_WRITTEN) for path in _in_a_run(out, command)]
    for name, read in inputs:
        if name not in _MAY_BE_OUT and any(files.is_same(read, path) for path in run):
            yield RUN_WRITTEN, f"would write to {read}, which this command reads"
    for name in FILES_WRITTEN:
        for path in _paths(arguments, name):
            if any(files.is_same(path, read) for _, read in inputs):
                yield name, "is also an input of this command"
            elif any(_would_be_read(path, logs) for kind, logs in inputs if kind in LOGS_READ):
                yield name, "is among the logs that this command reads"
            elif any(files.is_same(path, own) for own in run):
                yield name, "is a part of the run that --out names"


def refuse_overlaps(command: str, arguments: Mapping[str, Any]) -> None:
    """A file for CI that is safe to write is told of the refusal."""
    if overlaps := list(_overlaps(command, arguments)):
        (name, reason), refused = overlaps[0], dict(overlaps)
        error = InputError(f"--{name} {arguments[name]} {reason}. Give another --{name}.")
        junit, markdown = (
            None if n in refused else arguments.get(n) for n in ("junit", "markdown")
        )
        CiFiles(command, junit, markdown).stop(cause_of(error))
        raise error


def refusing_overlaps(command: str, *texts: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """For the public function of a command. `texts` are its arguments that name no file here."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            given = inspect.signature(function).bind(*args, **kwargs).arguments
            refuse_overlaps(command, {name: given[name] for name in given if name not in texts})
            return function(*args, **kwargs)

        return checked

    return decorate
