"""Standing in front of LangChain's tools, which all run through `BaseTool.run` or `arun`."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools.base import BaseTool
from pydantic import PydanticUserError

from cheaptalk.models.base import Json
from cheaptalk.players.chat.frameworks.call import Call, with_defaults
from cheaptalk.players.chat.frameworks.guard import toolbox_for

_HANDOFFS = ("langgraph_supervisor.handoff", "langgraph_swarm.handoff")
"""The tools that these modules make only pass the conversation on."""


def is_handoff(tool: BaseTool) -> bool:
    return getattr(getattr(tool, "func", None), "__module__", None) in _HANDOFFS


def schema_of(tool: BaseTool) -> Json:
    """Without the arguments that the graph injects."""
    schema = tool.tool_call_schema
    if isinstance(schema, dict):
        return schema
    try:
        own: Json = getattr(schema, "model_json_schema", schema.schema)()
    except PydanticUserError:  # A tool that only code calls may take any object.
        return {}
    return own


def _arguments(tool: BaseTool, sent: Any) -> dict[str, Any]:
    schema = schema_of(tool)
    if isinstance(sent, dict):
        return with_defaults(tool._filter_injected_args(sent), schema)
    return with_defaults({next(iter(schema.get("properties", ())), "input"): sent}, schema)


def _pauses() -> list[type[BaseException]]:
    errors = sys.modules.get("langgraph.errors")
    return [errors.GraphInterrupt] if errors else []


def _stand_in(tool: BaseTool, call: Call) -> Any:
    return (call.answer, None) if tool.response_format == "content_and_artifact" else call.answer


def _own_message(given: Any, id: str | None) -> ToolMessage | None:
    """A tool may return its message ready made, alone or in a `Command`."""
    for each in given if isinstance(given, list) else [given]:
        update = getattr(each, "update", None)
        for message in update.get("messages", []) if isinstance(update, dict) else [each]:
            if isinstance(message, ToolMessage) and message.tool_call_id == id:
                return message
    return None


def _finished(tool: BaseTool, call: Call, given: Any, id: str | None) -> Any:
    if tool.response_format == "content_and_artifact" and isinstance(given, tuple) and given:
        return call.finish(given[0]), *given[1:]
    if message := _own_message(given, id):
        message.content = call.finish(message.content, failed=message.status == "error")
        return given
    return call.finish(given)


def _guarded(tool: BaseTool, sent: Any, id: str | None) -> BaseTool:
    """A copy for one call. LangChain checks its arguments and handles its errors as ever."""
    if is_handoff(tool) or not (toolbox := toolbox_for(tool.name)):
        return tool
    arguments = _arguments(tool, sent)

    @wraps(tool._run)  # LangChain reads from the signature what else to pass.
    def run(*args: Any, **kwargs: Any) -> Any:
        if not (call := Call(toolbox, tool.name, arguments)).is_real:
            return _stand_in(tool, call)
        with call.running(*_pauses()):
            return _finished(tool, call, tool._run(*args, **kwargs), id)

    @wraps(tool._arun)
    async def arun(*args: Any, **kwargs: Any) -> Any:
        if not (call := Call(toolbox, tool.name, arguments)).is_real:
            return _stand_in(tool, call)
        with call.running(*_pauses()):
            return _finished(tool, call, await tool._arun(*args, **kwargs), id)

    copy = tool.model_copy()
    vars(copy).update(_run=run, _arun=arun)
    return copy


def _through_toolbox(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def run(self: BaseTool, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        guarded = _guarded(self, tool_input, kwargs.get("tool_call_id"))
        return method(guarded, tool_input, *args, **kwargs)

    return run


def _async_through_toolbox(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    async def arun(self: BaseTool, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        guarded = _guarded(self, tool_input, kwargs.get("tool_call_id"))
        return await method(guarded, tool_input, *args, **kwargs)

    return arun


def patch() -> None:
    BaseTool.run = _through_toolbox(BaseTool.run)
    BaseTool.arun = _async_through_toolbox(BaseTool.arun)
