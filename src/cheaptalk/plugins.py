"""Loading the user's own code, named as `python:module:attribute`."""

import importlib
import inspect
import sys
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any

from cheaptalk.errors import InputError

_given: dict[str, object] = {}
"""What no import can find, such as lambdas and objects, by its reference."""


def look_in(folder: Path) -> None:
    """Let modules be found in `folder`, after everything that is installed."""
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))


def reference_to(given: object) -> str:
    """A name by which `load` finds the object in this process.

    What an import cannot find is numbered in the order given, so a script that is run again
    gives the same names, and can resume.
    """
    named: Any = given if hasattr(given, "__name__") else type(given)
    module, name = named.__module__, named.__name__.strip("<>")
    if getattr(sys.modules.get(module), name, None) is given:
        return f"python:{module}:{name}"

    def claims(reference: str) -> bool:
        held = _given.setdefault(reference, given)
        return held is given or (inspect.ismethod(given) and held == given)

    return next(filter(claims, (f"python:{module}:{name}-{number}" for number in count(1))))


def load(reference: str) -> Any:
    """Import the named object, looking also in the working directory."""
    if reference in _given:
        return _given[reference]
    _, _, target = reference.partition(":")
    module, _, attribute = target.partition(":")
    if not module or not attribute or module.endswith(".py"):
        raise InputError(f"{reference!r} must have the form python:module:attribute, with no .py")
    look_in(Path.cwd())
    importlib.invalidate_caches()
    try:
        return attrgetter(attribute)(importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {reference}: {type(error).__name__}: {error}") from error
