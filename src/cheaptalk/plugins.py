"""Loading the user's own code, named as `python:module:attribute`."""

import importlib
import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError


def load(reference: str, folder: Path | None = None) -> Any:
    """Import the named object, looking also in `folder` and in the working directory."""
    _, _, target = reference.partition(":")
    module, _, attribute = target.partition(":")
    if not module or not attribute:
        raise InputError(f"{reference!r} must have the form python:module:attribute")
    for place in (folder, Path.cwd()):
        if place is not None and str(place.resolve()) not in sys.path:
            sys.path.append(str(place.resolve()))
    importlib.invalidate_caches()
    try:
        return attrgetter(attribute)(importlib.import_module(module))
    except Exception as error:
        raise InputError(f"cannot load {reference}: {type(error).__name__}: {error}") from error
