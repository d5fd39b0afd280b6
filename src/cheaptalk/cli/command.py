"""The list of commands, and refusing a command line, of which any files for CI must tell too."""

import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from typer.core import TyperCommand, TyperGroup

from cheaptalk.arguments import refuse_overlaps
from cheaptalk.errors import InputError, cause_of
from cheaptalk.report.ci.files import CiFiles

GATES = ("audit", "rank", "run", "claims", "scan")


def _files_named(words: list[str]) -> dict[str, str | None]:
    lenient = ArgumentParser(add_help=False, allow_abbrev=False)
    for option in ("--junit", "--markdown"):
        lenient.add_argument(option, nargs="?")
    return vars(lenient.parse_known_args(words)[0])


@contextmanager
def _telling(command: str, words: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError):
            CiFiles(command, **_files_named(words)).stop(cause_of(error))
        elif hasattr(error, "format_message"):  # A usage error, and not the exit after --help.
            CiFiles(command, **_files_named(words)).stop(f"Error: {error.format_message()}")
        raise


class Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        refuse_overlaps(self.name or "", ctx.params)
        return super().invoke(ctx)


class GatedCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _telling(self.name or "", words := list(args)):
            rest = super().parse_args(ctx, args)
            for name, path in _files_named(words).items():
                if path and ctx.params.get(name) is None and not ctx.resilient_parsing:
                    raise InputError(f"the option before --{name} has no value")
            return rest


class Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _telling(next((word for word in args if word in GATES), "run"), list(args)):
            return super().parse_args(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Under their jobs. Typer groups them only in its coloured help, which is slow to load."""
        jobs: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        widest = max(map(len, self.commands))
        for name, command in self.commands.items():
            assert isinstance(command, Command)
            first_sentence = command.get_short_help_str(limit=sys.maxsize)
            jobs[str(command.rich_help_panel)].append((name.ljust(widest), first_sentence))
        for job, rows in jobs.items():
            with formatter.section(job):
                formatter.write_dl(rows)
