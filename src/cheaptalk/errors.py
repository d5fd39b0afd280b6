"""The two ways in which a command fails."""

from pathlib import Path


class InputError(ValueError):
    """The input is wrong, and nothing was spent or changed. The command line exits with 2."""


class Unfinished(RuntimeError):
    """The work stopped early. All that was answered is stored. The command line exits with 1."""

    def __init__(self, message: str, folder: Path) -> None:
        super().__init__(message)
        self.folder = folder
