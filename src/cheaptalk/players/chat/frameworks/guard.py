"""Sending each framework's calls of tools to the toolbox of the conversation that made them.

A framework is patched once, where it runs a tool. Outside a conversation the patch does nothing.
"""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context, ContextVar
from functools import lru_cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from threading import RLock
from types import ModuleType
from typing import Any
from weakref import WeakSet

from cheaptalk.errors import InputError
from cheaptalk.worlds.conversation.toolbox import Ending, Halt, Toolbox

_GUARDS = {
    "langchain_core.tools.base": ("langchain_tools", "langchain_core.tools.base"),
    "langgraph.pregel": ("subgraphs", "langgraph.pregel"),
    "agents": ("openai_tools", "agents.function_schema"),
    "pydantic_ai": ("pydantic_tools", "pydantic_ai"),
}
"""For a framework's module: ours that patches it, and one that tells it from a namesake."""
_TOOLS = {
    "langchain_core": ("BaseTool",),
    "agents": ("FunctionTool", "MCPServer"),
    "pydantic_ai": ("Tool", "AbstractToolset"),
}
"""For a framework's package: the classes whose calls go through our patches."""

_toolbox: ContextVar[Toolbox | None] = ContextVar("toolbox", default=None)
_is_left_alone = ContextVar("is_left_alone", default=False)
_lock = RLock()
_patched: set[str] = set()
_begun: WeakSet[Toolbox] = WeakSet()
_answering: list[Toolbox] = []


def under_way() -> list[Toolbox]:
    """The conversations that are between two turns, or whose agent is still answering."""
    with _lock:
        return [toolbox for toolbox in _begun if not toolbox.ending or toolbox in _answering]


def is_answering(toolbox: Toolbox | None) -> bool:
    with _lock:
        return toolbox in _answering


def toolbox_in(context: Context) -> Toolbox | None:
    return context.get(_toolbox)


@lru_cache(maxsize=4096)
def _is_of_tools(kind: type) -> bool:
    packages = ((str(base.__module__).partition(".")[0], base) for base in kind.__mro__)
    return any(base.__name__ in _TOOLS.get(package, ()) for package, base in packages)


def is_a_tool(found: object) -> bool:
    """Of one of the frameworks."""
    kind: type = type(found)
    return _is_of_tools(kind)


def toolbox_for(tool: str) -> Toolbox | None:
    """None if the call has nothing to do with us. It raises `Halt` if we cannot tell."""
    if toolbox := _toolbox.get():
        return toolbox
    if _is_left_alone.get() or not (possible := under_way()):
        return None
    why = (
        f"{tool} was called in a thread that does not know its conversation, so it was stopped. "
        "Start that thread's work with contextvars.copy_context().run, or with asyncio.to_thread"
    )
    for toolbox in possible:
        toolbox.end(Ending("unguarded", why))
    raise Halt


@contextmanager
def left_alone() -> Iterator[None]:
    """For a `python:` agent, whose tools are its own, also while a `chat:` agent is answering."""
    token = _is_left_alone.set(True)
    try:
        yield
    finally:
        _is_left_alone.reset(token)


@contextmanager
def guarding(toolbox: Toolbox) -> Iterator[None]:
    """Within it, each framework's tools go through the toolbox. A thread must copy the context.

    Until the toolbox has ended, a tool that is called outside any such block is stopped.
    """
    with _lock:
        _begun.add(toolbox)
        _answering.append(toolbox)
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
    token = _toolbox.set(toolbox)
    try:
        guard_imported()
        yield
    except Halt:
        # Unless this conversation has ended, another's toolbox has raised it.
        toolbox.end(Ending("unguarded", "a tool was called by a worker of an earlier conversation"))
        raise
    finally:
        with _lock:
            _answering.remove(toolbox)
        _toolbox.reset(token)


def guard_imported() -> set[str]:
    """Patch each framework that is imported, and name their modules."""
    for name in _GUARDS.keys() - _patched:
        if sys.modules.get(name):
            importlib.import_module(name)  # Another thread may be in the middle of it.
            _patch(name)
    return set(_patched)


def _patch(name: str) -> None:
    ours, sign = _GUARDS[name]
    if sign not in sys.modules:
        return
    try:
        module = importlib.import_module(f"{__package__}.{ours}")
        with _lock:
            if name not in _patched:
                module.patch()
                _patched.add(name)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"cannot stand between this version of {name.partition('.')[0]} and its tools "
            f"({error}). docs/reference/chat-agents.md names the versions that work"
        ) from error


class _PatchingLoader(Loader):
    def __init__(self, loader: Loader) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self.loader.exec_module(module)
        _patch(module.__name__)


class _Finder:
    """It has a framework patched that an agent first imports in the middle of a turn."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _GUARDS or not under_way():
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            spec.loader = _PatchingLoader(spec.loader)
        return spec


_FINDER = _Finder()
