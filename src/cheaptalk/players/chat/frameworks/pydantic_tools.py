"""Standing in front of pydantic-ai's tools, in the toolset that would run each.

The toolsets that wrap it come first, since they may refuse a call or ask for approval.
"""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from typing import Any

import pydantic_ai
from pydantic_ai.exceptions import ApprovalRequired, CallDeferred
from pydantic_ai.messages import ToolReturn
from pydantic_ai.tool_manager import ToolManager, ValidatedToolCall
from pydantic_ai.toolsets import AbstractToolset, CombinedToolset, ToolsetTool, WrapperToolset

from cheaptalk.players.chat.frameworks.call import Call, starts_an_agent, with_defaults
from cheaptalk.players.chat.frameworks.guard import toolbox_for

_Async = Callable[..., Awaitable[Any]]
_asked: ContextVar[ValidatedToolCall[Any] | None] = ContextVar("asked", default=None)
"""The model's call. A toolset may get it under another name, and gets its arguments parsed."""


def _noting_the_call(original: _Async) -> _Async:
    @wraps(original)
    async def execute(self: Any, validated: ValidatedToolCall[Any], **others: Any) -> Any:
        token = _asked.set(validated)
        try:
            return await original(self, validated, **others)
        finally:
            _asked.reset(token)

    return execute


def _as_sent(name: str, parsed: dict[str, Any], tool: ToolsetTool[Any]) -> tuple[str, Any]:
    asked = _asked.get()
    if (
        asked is None
        or asked.tool is None
        or asked.tool.args_validator is not tool.args_validator
        or asked.tool.tool_def.description != tool.tool_def.description
    ):
        return name, parsed  # The agent's own code has called the toolset.
    schema = tool.tool_def.parameters_json_schema
    return asked.call.tool_name, with_defaults(asked.call.args_as_dict(), schema)


def _passes_it_on(toolset: AbstractToolset[Any], tool: ToolsetTool[Any]) -> bool:
    """A durable toolset passes it to a worker, which may be another process."""
    if any(kind.__module__.startswith("pydantic_ai.durable") for kind in type(toolset).__mro__):
        return False
    return isinstance(toolset, WrapperToolset | CombinedToolset) and tool.toolset is not toolset


def _through_toolbox(original: _Async) -> _Async:
    @wraps(original)
    async def call_tool(self: Any, name: str, tool_args: Any, ctx: Any, tool: Any) -> Any:
        if _passes_it_on(self, tool) or not (toolbox := toolbox_for(name)):
            return await original(self, name, tool_args, ctx, tool)
        if not (call := Call(toolbox, *_as_sent(name, tool_args, tool))).is_real:
            return call.answer
        with call.running(ApprovalRequired, CallDeferred):
            given = await original(self, name, tool_args, ctx, tool)
            if isinstance(given, ToolReturn):
                return replace(given, return_value=call.finish(given.return_value))
            return call.finish(given)

    return call_tool


def _guard(kind: Any) -> None:
    """The library's own toolsets of this package run none of the user's tools, but for one."""
    module = kind.call_tool.__module__
    is_plumbing = module.startswith(("pydantic_ai.toolsets.", "pydantic_ai._output"))
    runs_tools = module == "pydantic_ai.toolsets.function" or not is_plumbing
    if runs_tools and kind.call_tool not in _guards:
        kind.call_tool = _through_toolbox(kind.call_tool)
        _guards.add(kind.call_tool)
    for subclass in kind.__subclasses__():
        _guard(subclass)


_guards: set[_Async] = set()


def patch() -> None:
    manager: Any = ToolManager
    base: Any = AbstractToolset
    manager._raw_execute = _noting_the_call(manager._raw_execute)
    agent: Any = pydantic_ai.Agent
    agent.iter = starts_an_agent(agent.iter)

    def guard_subclass(kind: Any, /, **keywords: Any) -> None:
        super(base, kind).__init_subclass__(**keywords)
        _guard(kind)

    base.__init_subclass__ = classmethod(guard_subclass)
    _guard(base)
    pydantic_ai.BANNER_ENABLED = False  # The banner asks the web for a newer version.
