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
    epilog="Try `cheaptalk scan examples/desk.jsonl`, which needs no key. Outside a clone, "
    "`cheaptalk init --examples` writes that file.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
_LOGS, _AGENT, _MODELS = "Check my logs", "Test my agent", "Study or rank models"
_BEFORE, _AFTER = "Before a run", "After a run"
_LISTED: list[tuple[str, str, Callable[..., None]]] = [
    (_LOGS, "scan", scanning.scan),
    (_AGENT, "audit", playing.audit),
    (_AGENT, "attack", searching.attack),
    (_AGENT, "harden", searching.harden),
    (_MODELS, "rank", ranking.rank),
    (_MODELS, "run", playing.run),
    (_MODELS, "claims", reading.claims),
    (_MODELS, "probe", playing.probe),
    (_MODELS, "judge", playing.judge),
    (_MODELS, "import", playing.import_results),
    (_BEFORE, "init", playing.init),
    (_BEFORE, "estimate", playing.estimate),
    (_BEFORE, "check", playing.check),
    (_AFTER, "list", reading.list_things),
    (_AFTER, "view", reading.view),
    (_AFTER, "show", reading.show),
    (_AFTER, "analyze", reading.analyze),
    (_AFTER, "compare", reading.compare),
    (_AFTER, "report", reading.report),
    (_AFTER, "export", reading.export),
    (_AFTER, "merge", playing.merge),
]
_COMMANDS = {name: command for _, name, command in _LISTED}
for _job, _name, _command in _LISTED:
    _kind = GatedCommand if _name in GATES else Command
    app.command(_name, cls=_kind, rich_help_panel=_job)(_command)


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
    """Check what language-model agents say against what they do: in your logs, in tests of your
    agent, and in games between models."""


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
