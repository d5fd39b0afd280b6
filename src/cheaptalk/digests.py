"""A digest of the user's code as it is loaded, by which a run notices that it was edited.

It is of bytecode, since a notebook or a console may have no source file. So comments and layout do
not count, and digests from two versions of Python cannot be compared.
"""

import dis
import hashlib
import importlib.util
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_LIBRARIES = ("<frozen", *(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")))
_PLAIN = (str, bytes, int, float, type(None))


_first_seen: dict[int, tuple[object, str]] = {}


def _printed(value: object) -> str:
    """As this process first saw it, like a list."""
    if id(value) not in _first_seen:
        _first_seen[id(value)] = value, ""
        with suppress(Exception):  # Printing it runs a library's code.
            _first_seen[id(value)] = value, re.sub(r"0x[0-9a-fA-F]+", "", str(value))
    return _first_seen[id(value)][1]


def _constant(value: object) -> str | None:
    """In words, if it is plain data.

    A list, set or dictionary may be an agent's memory, so it counts as this process first saw it.
    """
    if isinstance(value, list | set | dict):
        if id(value) not in _first_seen:
            _first_seen[id(value)] = value, ""  # It may hold itself.
            content = value.items() if isinstance(value, dict) else value
            frozen = frozenset(content) if isinstance(value, set) else tuple(content)
            _first_seen[id(value)] = value, _constant(frozen) or ""
        return _first_seen[id(value)][1]
    if not isinstance(value, tuple | frozenset):
        return repr(value) if isinstance(value, _PLAIN) else None
    parts = [_constant(part) or "" for part in value]
    return f"({', '.join(sorted(parts) if isinstance(value, frozenset) else parts)})"


def _callables(data: object, depth: int = 3) -> Iterator[object]:
    """Those that a list, a tuple or a dictionary holds."""
    if callable(data):
        yield data
    elif depth and isinstance(data, list | tuple | dict):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _callables(part, depth - 1)


def _own_source(module: str) -> bytes | None:
    """For a module that a function imports: it may not be loaded yet, so its file is read."""
    with suppress(ImportError, ValueError, OSError):
        spec = importlib.util.find_spec(module.partition(".")[0])
        origin = spec.origin if spec and spec.name != __package__ else None
        if origin and not origin.startswith(_LIBRARIES):
            spec = importlib.util.find_spec(module)
            return Path(spec.origin).read_bytes() if spec and spec.origin else None
    return None


class _Walk:
    """Through some code, and the user's functions, classes and constants that it names."""

    def __init__(self, root: object) -> None:
        self._home = getattr(root, "__module__", None)
        self._seen: dict[int, object] = {}
        self._code: list[object] = []
        self._constants: list[tuple[str, str]] = []
        self._variables: set[str] = set()
        ahead = [("", root)]
        while ahead:
            name, thing = ahead.pop()
            if name not in self._variables:
                ahead += self._visit(name, thing).items()

    def parts(self) -> list[object]:
        return [*self._code, *(c for c in self._constants if c[0] not in self._variables)]

    def _is_own(self, module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None)
        unfiled = not file and module.partition(".")[0] not in sys.stdlib_module_names
        if module.partition(".")[0] == __package__:
            return False
        return module == self._home or unfiled or bool(file and not file.startswith(_LIBRARIES))

    def _visit(self, name: str, thing: Any) -> dict[str, Any]:
        """Note a constant, or give the parts of anything new. The last is visited first."""
        if (constant := _constant(thing)) is not None:
            self._constants.append((name, constant))
            return {f"{name} {number}": each for number, each in enumerate(_callables(thing))}
        if id(thing) in self._seen:
            return {}
        self._seen[id(thing)] = thing
        members = self._members(thing)
        has_a_value = any("__eq__" in vars(kind) for kind in type(thing).__mro__[:-1])
        if has_a_value and not members:  # Such as a pattern, an array or a polars expression.
            self._constants.append((name, _printed(thing)))
        return members

    def _members(self, thing: Any) -> dict[str, Any]:
        if inspect.ismethod(thing):
            return {"function": thing.__func__, "self": thing.__self__}
        if isinstance(thing, partial):
            return {"function": thing.func, "arguments": thing.args, **thing.keywords}
        if isinstance(thing, property):
            return {"function": thing.fget}
        if isinstance(thing, FunctionType) and self._is_own(thing.__globals__.get("__name__", "")):
            return self._named_by(thing)
        kind = thing if isinstance(thing, type) else type(thing)
        if isinstance(thing, ModuleType) or not self._is_own(kind.__module__):
            wrapped = inspect.getattr_static(thing, "__wrapped__", None)
            return {"function": getattr(thing, "__func__", wrapped)} if wrapped is not None else {}
        own = {
            key: part
            for key, part in getattr(thing, "__dict__", {}).items()
            if not key.startswith("__") or isinstance(part, FunctionType)
        }
        with suppress(TypeError, ValueError):  # A pydantic model shows its defaults only here.
            taken = inspect.signature(kind).parameters.values()
            own["defaults"] = tuple(parameter.default for parameter in taken)
        kinds = kind.__bases__ if thing is kind else [kind]
        return own | {f"class {number}": each for number, each in enumerate(kinds)}

    def _named_by(self, function: FunctionType) -> dict[str, Any]:
        names = self._read(function.__code__)
        found = {name: function.__globals__[name] for name in names if name in function.__globals__}
        for module in [m for m in found.values() if isinstance(m, ModuleType)]:
            if self._is_own(module.__name__):
                found |= {name: vars(module)[name] for name in names if name in vars(module)}
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with suppress(ValueError):  # It has no value yet.
                found[name] = cell.cell_contents
        defaults = {"defaults": function.__defaults__, **(function.__kwdefaults__ or {})}
        return found | defaults

    def _read(self, code: CodeType) -> list[str]:
        """Note the code, and which names it assigns anew. Give the names that it uses."""
        self._code += [code.co_code, code.co_names, list(map(_constant, code.co_consts))]
        steps = list(dis.get_instructions(code))
        self._code += [_own_source(step.argval) for step in steps if step.opname == "IMPORT_NAME"]
        if code.co_name not in ("__init__", "__post_init__"):
            self._variables.update(
                step.argval
                for step in steps
                if step.opname in ("STORE_GLOBAL", "STORE_ATTR")
                or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
            )
        inner = (self._read(part) for part in code.co_consts if isinstance(part, CodeType))
        return [*code.co_names, *(name for names in inner for name in names)]


def digest(code: object) -> str:
    found = hashlib.sha256(repr(_Walk(code).parts()).encode()).hexdigest()[:16]
    return f"{sys.implementation.cache_tag} {found}"


def differ(first: str | None, second: str | None) -> bool:
    """Whether two digests are known to be of different code."""
    return bool(first and second and first != second and first.split()[0] == second.split()[0])
