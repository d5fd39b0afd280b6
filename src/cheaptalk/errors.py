"""The two ways in which a command fails."""

import os
import sys
import traceback
from pathlib import Path


class InputError(ValueError):
    """The input is wrong, and nothing was spent or changed. The command line exits with 2."""


class Unfinished(RuntimeError):
    """The work stopped early. All that was answered is stored. The command line exits with 1."""

    def __init__(self, message: str, folder: Path) -> None:
        super().__init__(message)
        self.folder = folder


def place_of(error: BaseException) -> str:
    """Where the user's code raised it."""
    frames, ours = traceback.extract_tb(error.__traceback__), str(Path(__file__).parent) + os.sep
    # The user's own line says more than one deep inside a framework.
    own = [f for f in frames if not f.filename.startswith((sys.prefix, sys.base_prefix, ours))]
    frame = (own or frames)[-1]
    inside = not frame.filename.startswith(ours)
    return f"{Path(frame.filename).name}, line {frame.lineno}" if inside else "on being called"


def cause_of(error: BaseException) -> str:
    """What the terminal says of an error that ends a command, and so what CI's files say."""
    match error:
        case Unfinished():
            stored = f"What was answered is stored in {error.folder}."
            return f"{error}\n{stored} To resume, run the command again."
        case KeyboardInterrupt():
            return "Interrupted. To resume, run the command again."
        case OSError() if error.filename:
            return f"Error: {error.filename}: {error.strerror}"
        case InputError() | OSError():
            return f"Error: {error}"
    return f"{type(error).__name__}: {error}"
