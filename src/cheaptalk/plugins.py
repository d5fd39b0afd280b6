"""Finding a part by its name: bundled, from a package's entry point, or the user's own code."""

import dataclasses
import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from functools import cache
from importlib import metadata
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from cheaptalk.errors import InputError
from cheaptalk.names import choose, unknown

T = TypeVar("T")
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


_entry_points = cache(metadata.entry_points)


@dataclasses.dataclass(frozen=True)
class Registry(Generic[T]):
    """The parts of one kind. A package adds its own under the entry point `cheaptalk.KINDs`."""

    kind: str
    bundled: dict[str, T]
    adopt: Callable[[str, Any], T]
    """From a name and what it loads, to a part. It raises `InputError` if that is none."""

    def _installed(self) -> dict[str, str]:
        entries = _entry_points().select(group=f"cheaptalk.{self.kind}s")
        return {entry.name: f"python:{entry.value}" for entry in entries}

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.bundled, *self._installed()]))

    def spelled(self, name: str) -> str:
        known = name in self.bundled or name.startswith("python:")
        return name if known else choose(self.kind, name, self.names())

    def code(self, name: str) -> Any:
        """What the name loads, or None if it is one of ours."""
        name = self.spelled(name)
        return None if name in self.bundled else load(self._installed().get(name, name))

    def find(self, name: str) -> T:
        name = self.spelled(name)
        return self.bundled[name] if name in self.bundled else self.adopt(name, self.code(name))


def _switch_as_number(given: object, read: object) -> bool:
    """Whether true or false, anywhere in `given`, was read as 1 or 0."""
    if isinstance(given, list | tuple) and isinstance(read, list | tuple):
        return any(map(_switch_as_number, given, read))
    if isinstance(given, Mapping) and dataclasses.is_dataclass(read):
        return any(_switch_as_number(part, getattr(read, k, None)) for k, part in given.items())
    return isinstance(given, bool) and type(read) in (int, float)


def configured(name: str, found: type[T] | T, parameters: Mapping[str, object]) -> T:
    """A dataclass, or one of its instances, with these of its fields set."""
    kind: Any = found if isinstance(found, type) else type(found)
    fields = [field.name for field in dataclasses.fields(kind)]
    for key in parameters.keys() - set(fields):
        hint = " A parameter is a field of a @dataclass(frozen=True)." * hasattr(kind, key)
        raise InputError(unknown(f"parameter of {name}", key, fields) + hint)
    held = {} if found is kind else {field: getattr(found, field) for field in fields}
    try:
        part: T = TypeAdapter(kind).validate_python(held | dict(parameters))
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(": ".join([*map(str, first["loc"]), cause])) from error
    for key, given in parameters.items():
        if _switch_as_number(given, getattr(part, key)):
            raise InputError(f"{key}: expected a number, not {str(given).lower()[:80]}")
    return part
