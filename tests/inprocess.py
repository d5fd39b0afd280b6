"""The command line's own `main`, run in this process as if it were in a new one."""

import gc
import logging
import signal
import sys
import tempfile
import threading
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from subprocess import CompletedProcess

import pytest

from cheaptalk.cli import main


def run_main(arguments, cwd="."):
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as out,
        tempfile.TemporaryFile("w+", encoding="utf-8") as errors,
    ):
        with chdir(cwd), _own_modules(), _own_settings(arguments, out, errors):
            try:
                main()
                code = 0
            except SystemExit as exiting:
                code = exiting.code or 0
        out.seek(0)
        errors.seek(0)
        return CompletedProcess(arguments, code, out.read(), errors.read())


@contextmanager
def _own_modules():
    """Forget the user's modules that a command finds, as the next test may reuse their names."""
    path, loaded = list(sys.path), set(sys.modules)
    try:
        yield
    finally:
        added, sys.path[:] = set(sys.path) - set(path), path
        for name in set(sys.modules) - loaded:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            top = name.partition(".")[0]
            if any(file == Path(f, f"{top}.py") or Path(f, top) in file.parents for f in added):
                del sys.modules[name]


@contextmanager
def _own_settings(arguments, out, errors):
    """Give `main` its arguments and streams, and afterwards undo all that it sets."""
    with ExitStack() as undo, pytest.MonkeyPatch.context() as patch:
        undo.callback(gc.set_threshold, *gc.get_threshold())
        for number in (signal.SIGTERM, signal.SIGHUP):
            undo.callback(signal.signal, number, signal.getsignal(number))
        patch.setattr(sys, "argv", ["cheaptalk", *arguments])
        for name, file in (("stdout", out), ("stderr", errors)):
            patch.setattr(sys, name, file)
            patch.setattr(sys, f"__{name}__", file)
        ours = logging.getLogger("cheaptalk")
        patch.setattr(ours, "handlers", [])
        patch.setattr(ours, "propagate", ours.propagate)
        # What pytest would catch goes to standard error, where a test looks for tracebacks.
        others = logging.StreamHandler(errors)
        others.addFilter(lambda record: record.name != "aiohttp.server")  # The stand-in's.
        patch.setattr(logging.root, "handlers", [others])
        patch.setattr(threading, "excepthook", threading.__excepthook__)
        patch.setattr(sys, "unraisablehook", sys.__unraisablehook__)
        try:
            yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
