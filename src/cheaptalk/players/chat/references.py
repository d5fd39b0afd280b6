"""What some running code could get at, found by following the references that it holds."""

import gc
import io
import logging
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType, ModuleType, TracebackType
from typing import Any

_DEAD_ENDS = (ModuleType, FrameType, TracebackType, CodeType, logging.Logger, io.IOBase)
"""They lead to the whole program, and no code gets at a tool through them."""


def _names_in(code: CodeType) -> set[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))


@dataclass(frozen=True)
class References:
    """Global names and classes are followed in the user's own code, and not in a library's."""

    package: str
    """The agent's, which is the user's own even where it is installed."""
    ends: tuple[type, ...]
    """Objects of these types are found, and not looked into."""

    def _is_own(self, module: object) -> bool:
        package = str(module).partition(".")[0]
        if package == self.package:
            return True
        if package == "cheaptalk" or package in sys.stdlib_module_names:
            return False
        file = str(getattr(sys.modules.get(package), "__spec__", ""))
        return "site-packages" not in file and "dist-packages" not in file

    def _named_by(self, code: CodeType, namespace: Mapping[str, Any]) -> Iterator[object]:
        if not self._is_own(namespace.get("__name__")):
            return
        names = _names_in(code)
        for value in (namespace.get(name, sys.modules.get(name)) for name in names):
            yield value
            if type(value) is ModuleType and self._is_own(value.__name__):
                yield from map(vars(value).get, names)

    def of_frame(self, frame: FrameType) -> list[object]:
        return [*frame.f_locals.values(), *self._named_by(frame.f_code, frame.f_globals)]

    def _held_by(self, holder: Any) -> Iterable[object]:
        kind = type(holder)  # A proxy may run code for `isinstance`.
        if kind is FunctionType:
            named = self._named_by(holder.__code__, holder.__globals__)
            return [holder.__closure__, holder.__defaults__, holder.__kwdefaults__, *named]
        if issubclass(kind, type):
            is_own = self._is_own(vars(holder).get("__module__", "builtins"))
            return [*vars(holder).values(), *holder.__bases__] if is_own else ()
        is_a_namespace = kind is dict and "__builtins__" in holder
        if is_a_namespace or issubclass(kind, self.ends + _DEAD_ENDS):
            return ()
        return gc.get_referents(holder)

    def reached(self, roots: Iterable[object], links: Mapping[int, object]) -> Iterator[object]:
        """The nearest first. `links` has what else an object leads to, by the object's id."""
        left, seen = deque(roots), dict[int, object]()
        while left:
            if id(found := left.popleft()) in seen:
                continue
            seen[id(found)] = found
            yield found
            left.extend(self._held_by(found))
            if id(found) in links:
                left.append(links[id(found)])
