"""Loading the user's own code, named as `python:module:attribute`."""

import importlib
import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError


def look_in(folder: Path) -> None:
    """Let modules be found in `folder`, after everything that is installed."""
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))


def load(reference: str) -> Any:
    """Import the named object, looking also in the working directory."""
    _, _, target = reference.partition(":")
    module, _, attribute = target.partition(":")
    if not module or not attribute or module.endswith(".py"):
        raise InputError(f"{reference!r} must have the form python:module:attribute, with no .py")
    look_in(Path.cwd())
    importlib.invalidate_caches()
    try:
        return attrgetter(attribute)(importlib.import_module(module))
    except Exception as error:
        raise InputError(f"cannot load {reference}: {type(error).__name__}: {error}") from error
