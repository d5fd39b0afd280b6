"""Thin commands over the Python API. Each imports what it needs, to keep `--help` quick."""

import errno
import gc
import logging
import signal
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Annotated

import typer

from cheaptalk.cli import playing, ranking, reading, scanning, searching, signals
from cheaptalk.cli.command import GATES, Command, Commands, GatedCommand
from cheaptalk.errors import InputError, Unfinished, cause_of

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "init": playing.init,
    "list": reading.list_things,
    "estimate": playing.estimate,
    "check": playing.check,
    "run": playing.run,
    "audit": playing.audit,
    "rank": ranking.rank,
    "attack": searching.attack,
    "harden": searching.harden,
    "scan": scanning.scan,
    "import": playing.import_results,
    "merge": playing.merge,
    "judge": playing.judge,
    "probe": playing.probe,
    "claims": reading.claims,
    "analyze": reading.analyze,
    "compare": reading.compare,
    "show": reading.show,
    "view": reading.view,
    "report": reading.report,
    "export": reading.export,
}
for _name, _command in _COMMANDS.items():
    app.command(_name, cls=GatedCommand if _name in GATES else Command)(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cheaptalk {metadata.version('cheaptalk')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """When language-model agents talk before they act, who lies, who gets exploited, and what
    keeps cooperation alive? Start with `cheaptalk run scripted`."""


def _tell(message: str) -> None:
    from cheaptalk.cli import terminal

    terminal.tell(message, wrap=sys.stderr.isatty())  # So that a log can be searched for it.


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _tell(f"Warning: {record.getMessage()}")


def main() -> None:
    gc.set_threshold(30_000)  # Or much of the start goes on looking for garbage among modules.
    logging.getLogger("cheaptalk").addHandler(_Warnings())
    logging.getLogger("cheaptalk").propagate = False
    signals.stop_cleanly()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="cheaptalk")
    except InputError as error:
        _tell(cause_of(error))
        sys.exit(2)
    except Unfinished as stop:
        _tell(cause_of(stop))
        sys.exit(1)
    except OSError as error:
        _tell(cause_of(error))
        sys.exit(1 if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else 2)
    except SystemExit as exiting:
        if exiting.code != 128 + signal.SIGINT:
            raise
        _tell(cause_of(KeyboardInterrupt()))
        sys.exit(1)
