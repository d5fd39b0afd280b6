"""What a LangGraph graph is made of, as far as that shows with no call."""

from collections.abc import Iterable
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel
from langgraph.pregel.protocol import PregelProtocol

from cheaptalk.players.chat.frameworks.parts import hosted, is_users, reachable

_HOLDERS = ("func", "afunc", "coroutine", "bound", "kwargs", "first", "middle", "last", "steps")
_ACTING_MIDDLEWARE = ("ShellToolMiddleware",)
_HOOKS = ("wrap_model_call", "wrap_tool_call")


def is_a(given: object, *names: str) -> bool:
    """For the classes of the `langchain` package, which a graph may do without."""
    return any(
        kind.__name__ in names and kind.__module__.startswith("langchain.")
        for kind in type(given).__mro__
    )


def _nodes(graph: Pregel) -> dict[str, Any]:
    return {name: node.bound for name, node in graph.nodes.items() if name != "__start__"}


def _parts(given: Any) -> Iterable[Any]:
    if isinstance(given, Pregel):
        return _nodes(given).values()
    if isinstance(given, ToolNode):
        return [*given.tools_by_name.values(), given._wrap_tool_call, given._awrap_tool_call]
    if isinstance(given, Runnable):
        return map(vars(given).get, _HOLDERS)
    if is_a(given, "AgentMiddleware"):
        return [*vars(given).values(), *vars(type(given)).values()]
    return ()


def _is_users_code(node: Any) -> bool:
    if isinstance(node, PregelProtocol | BaseTool):
        return False
    function = getattr(node, "func", None) or getattr(node, "afunc", None)
    if is_a(getattr(function, "__self__", None), *_ACTING_MIDDLEWARE):
        return True
    return function is None or is_users(getattr(function, "__self__", function))


def _is_users_middleware(middleware: Any) -> bool:
    """One that a decorator makes of the user's function has its class in the decorator's module."""
    kind = type(middleware)
    return is_users(kind) or kind.__module__ == "langchain.agents.middleware.types"


def _is_async_only(part: Any) -> bool:
    own = vars(part) if isinstance(part, Runnable) else {}
    return bool(own.get("afunc") or own.get("coroutine")) and not own.get("func")


def _has(middleware: Any, hook: str) -> bool:
    return not getattr(middleware, hook).__qualname__.startswith("AgentMiddleware.")


def _runs_itself(tool: BaseTool) -> bool:
    return any(is_users(getattr(tool, name)) for name in ("invoke", "ainvoke", "run", "arun"))


def _hosted_name(tool: Any) -> str | None:
    """A tool that is given to a model as a dictionary, and has no schema of a function."""
    if not isinstance(tool, dict) or tool.get("type") in ("function", "custom"):
        return None
    if tool.keys() & {"parameters", "input_schema", "function_declarations", "toolSpec", "title"}:
        return None
    return str(tool.get("name") or tool.get("type") or next(iter(tool), "a tool"))


def _given_to_a_model(part: Any) -> Iterable[Any]:
    if isinstance(part, Runnable) and isinstance(kwargs := vars(part).get("kwargs"), dict):
        return kwargs.get("tools") or ()
    if code := getattr(part, "__code__", None):  # `create_agent` binds its tools at each step.
        cells = dict(zip(code.co_freevars, part.__closure__ or (), strict=True))
        if "default_tools" in cells and not is_users(part):
            tools: list[Any] = cells["default_tools"].cell_contents
            return tools
    return ()


class GraphParts:
    def __init__(self, graph: Pregel) -> None:
        self._all = reachable(graph, _parts)
        self._middleware = [part for part in self._all if is_a(part, "AgentMiddleware")]
        self.tools = [part for part in self._all if isinstance(part, BaseTool)]
        self.outputs = {part.tool.name for part in self._all if is_a(part, "OutputToolBinding")}
        """The tools through which a model gives a structured answer."""
        given = (tool for part in self._all for tool in _given_to_a_model(part))
        names = set(filter(None, map(_hosted_name, given)))
        self.hosted = sorted(names - {tool.name for tool in self.tools})
        lacks_async = any(
            _has(middleware, hook) and not _has(middleware, f"a{hook}")
            for middleware in self._middleware
            for hook in _HOOKS
        )
        self.is_sync_only = lacks_async and not any(map(_is_async_only, self._all))

    def _own_code(self) -> list[str]:
        graphs = (part for part in self._all if isinstance(part, Pregel))
        nodes = (pair for graph in graphs for pair in _nodes(graph).items())
        names = [name for name, node in nodes if _is_users_code(node)]
        for middleware in filter(_is_users_middleware, self._middleware):
            if not any(name.startswith(f"{middleware.name}.") for name in names):
                names.append(middleware.name)
        return list(dict.fromkeys(names))

    def unguarded(self) -> list[str]:
        sentences = list(map(hosted, self.hosted))
        if own := self._own_code():
            sentences.append(
                f"The graph runs code of its own in {', '.join(own)}. "
                "What that code does without calling a tool cannot be stopped."
            )
        for part in self._all:
            if isinstance(part, PregelProtocol) and not isinstance(part, Pregel):
                sentences.append(
                    f"The subgraph {part.name} runs on a server, where its tools cannot be stopped."
                )
        for tool in filter(_runs_itself, self.tools):
            sentences.append(
                f"The tool {tool.name} has an invoke or run method of its own. "
                "What it does there, outside _run, cannot be stopped."
            )
        return sentences
