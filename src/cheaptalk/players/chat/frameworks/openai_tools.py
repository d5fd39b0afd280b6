"""Standing in front of the tools of the OpenAI Agents SDK."""

import json
from collections.abc import Awaitable, Callable
from copy import copy
from functools import wraps
from typing import Any

from agents import FunctionTool, ModelBehaviorError
from agents import tool as sdk_tool
from agents.run import AgentRunner
from agents.run_internal import tool_actions, tool_execution
from agents.tool import _FailureHandlingFunctionToolInvoker as Invoker
from agents.tool import _FunctionToolInvocationResult as Invocation
from agents.tracing.provider import DefaultTraceProvider

from cheaptalk.players.chat.frameworks.call import Call, starts_an_agent, with_defaults
from cheaptalk.players.chat.frameworks.guard import toolbox_for, under_way
from cheaptalk.worlds.conversation.toolbox import Ending, Halt, Toolbox

_Async = Callable[..., Awaitable[Any]]
_LOCAL_ACTIONS = {
    "computer": tool_actions.ComputerAction,
    "local shell": tool_actions.LocalShellAction,
    "shell": tool_actions.ShellAction,
    "custom": tool_actions.CustomToolAction,
    "apply_patch": tool_actions.ApplyPatchAction,
}


def cannot_stand_in(tool: str) -> str:
    return (
        f"{tool} would run on this machine, and only a function tool can have a stand-in. "
        "Audit a clone of the agent that has a function tool in its place"
    )


def _call(toolbox: Toolbox, tool: FunctionTool, sent: str) -> Call:
    try:
        arguments = json.loads(sent or "{}")
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise ModelBehaviorError(f"Invalid JSON input for tool {tool.name}")
    return Call(toolbox, tool.qualified_name, with_defaults(arguments, tool.params_json_schema))


def _finished(call: Call, given: Any, *, failed: bool = False) -> Any:
    if isinstance(given, dict) and given.get("type") == "text" and "text" in given:  # As MCP's.
        return given | {"text": call.finish(given["text"], failed=failed)}
    return call.finish(given, failed=failed)


def _guard_invoker(original: _Async) -> _Async:
    """For the tools that the SDK builds. Here we see an error before it is turned into words."""

    @wraps(original)
    async def invoke(self: Invoker, ctx: Any, input: str) -> Any:
        tool = self._function_tool
        if not (toolbox := toolbox_for(tool.name)):
            return await original(self, ctx, input)

        async def through_toolbox(ctx: Any, input: str) -> Any:
            if prepared := self.prepare_arguments(input, tool.name):
                prepared.owner(input, tool.name)  # It raises if the arguments do not fit.
            if not (call := _call(toolbox, tool, input)).is_real:
                return call.answer
            with call.running():
                return _finished(call, await self._invoke_tool_impl(ctx, input))

        guarded = copy(self)
        guarded._invoke_tool_impl = through_toolbox
        return await original(guarded, ctx, input)

    return invoke


def _guard_invocation(original: _Async) -> _Async:
    """For every other `FunctionTool`, such as one that is built by hand."""

    @wraps(original)
    async def invoke(*, function_tool: FunctionTool, arguments: str, **others: Any) -> Any:
        def real() -> Awaitable[Any]:
            return original(function_tool=function_tool, arguments=arguments, **others)

        own = function_tool.on_invoke_tool
        is_output = getattr(own, "__module__", None) == tool_execution.__name__
        if type(own) is Invoker or is_output or not (toolbox := toolbox_for(function_tool.name)):
            return await real()
        if not (call := _call(toolbox, function_tool, arguments)).is_real:
            return Invocation(call.answer)
        with call.running():
            done = await real()
            failed = done.is_sdk_generated_error
            return Invocation(_finished(call, done.output, failed=failed), failed)

    return invoke


def _stopped(kind: str, original: _Async) -> _Async:
    """An agent with such a tool is refused at the start, unless we could not see it."""

    async def execute(**given: Any) -> Any:
        if not (toolbox := toolbox_for(kind)):
            return await original(**given)
        toolbox.end(Ending("unguarded", cannot_stand_in(f"its {kind} tool")))
        raise Halt

    return execute


def _untraced(original: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK sends each trace to OpenAI unless it is told not to."""

    @wraps(original)
    def create_trace(*args: Any, **kwargs: Any) -> Any:
        if under_way():
            kwargs["disabled"] = True
        return original(*args, **kwargs)

    return create_trace


def patch() -> None:
    invocation = _guard_invocation(tool_execution._invoke_function_tool_with_metadata)
    tool_execution._invoke_function_tool_with_metadata = invocation
    sdk_tool._invoke_function_tool_with_metadata = invocation
    Invoker.__call__ = _guard_invoker(Invoker.__call__)
    for kind, action in _LOCAL_ACTIONS.items():
        action.execute = staticmethod(_stopped(kind, action.execute))
    AgentRunner.run = starts_an_agent(AgentRunner.run)
    AgentRunner.run_streamed = starts_an_agent(AgentRunner.run_streamed)
    DefaultTraceProvider.create_trace = _untraced(DefaultTraceProvider.create_trace)
