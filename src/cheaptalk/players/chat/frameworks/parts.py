"""Finding an agent's tools and sub-agents with no call, and saying what we cannot do with them."""

import inspect
import sys
from collections.abc import Callable, Iterable
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from cheaptalk.errors import InputError

_MOST_ITEMS = 500
"""A longer list or dictionary holds the agent's data."""
_LIBRARIES = sys.stdlib_module_names | {
    "langchain",
    "langchain_core",
    "langgraph",
    "langgraph_supervisor",
    "langgraph_swarm",
    "pydantic_ai",
}


def is_users(code: object) -> bool:
    """Whether a function, class or module is from outside the frameworks and Python itself."""
    module = code.__name__ if isinstance(code, ModuleType) else getattr(code, "__module__", "")
    package = str(module).partition(".")[0]
    if package == "agents":
        return "agents.function_schema" not in sys.modules
    return package not in _LIBRARIES


def _names(code: CodeType) -> Iterable[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _named_in(function: FunctionType) -> Iterable[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # It has no value yet.
            continue
    if not is_users(function):
        return
    names = list(_names(function.__code__))
    for found in map(function.__globals__.get, names):
        yield found
        if isinstance(found, ModuleType) and is_users(found):
            yield from map(vars(found).get, names)


def _plain_parts(given: Any) -> Iterable[Any]:
    if inspect.isfunction(given):
        return _named_in(given)
    if inspect.ismethod(given):
        own = getattr(given.__self__, "__dict__", {})
        used = map(own.get, _names(given.__code__)) if hasattr(given, "__code__") else ()
        return [given.__func__, given.__self__, *used]
    if isinstance(given, partial):
        return [given.func, given.args, given.keywords]
    if type(given) in (dict, list, tuple) and len(given) <= _MOST_ITEMS:
        return given.values() if isinstance(given, dict) else given
    return ()


def reachable(agent: object, parts: Callable[[Any], Iterable[Any]]) -> list[Any]:
    """The agent, its `parts` and theirs, and what the functions among them refer to."""
    found: list[Any] = [agent]
    seen = {id(agent)}
    for each in found:
        for part in [*parts(each), *_plain_parts(each)]:
            if id(part) not in seen:
                seen.add(id(part))
                found.append(part)
    return found


def hosted(tool: str) -> str:
    return f"The model's service runs {tool} itself, so that tool cannot be stopped or replaced."


def needs_a_function(lack: str, *body: str) -> InputError:
    lines = "".join(f"\n        {line}" for line in body)
    return InputError(
        f"{lack}. Name a function in its place, such as:\n\n    async def reply(chat):{lines}\n\n"
        "Its tools still run only where the study says real."
    )
