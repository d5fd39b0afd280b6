"""A command that CI gates on, whose files must also tell of a command line that is refused."""

from argparse import ArgumentParser
from typing import Any

from typer.core import TyperCommand

from cheaptalk.report.ci_files import CiFiles


class Gate(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = list(args)
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if hasattr(error, "format_message"):  # A usage error, and not the exit after --help.
                lenient = ArgumentParser(add_help=False, allow_abbrev=False)
                for option in ("--junit", "--markdown"):
                    lenient.add_argument(option, nargs="?")
                files = CiFiles(self.name or "", **vars(lenient.parse_known_args(given)[0]))
                files.stop(f"Error: {error.format_message()}")
            raise
