"""A pydantic-ai agent as a `chat:` agent."""

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from pydantic_ai import DeferredToolRequests, RunUsage, Tool, capture_run_messages
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.exceptions import ContentFilterError, UsageLimitExceeded, UserError
from pydantic_ai.messages import (
    BaseToolCallPart,
    BaseToolReturnPart,
    ModelMessage,
    ModelResponse,
    TextPart,
    ToolCallPart,
)
from pydantic_ai.native_tools import AbstractNativeTool
from pydantic_ai.toolsets import (
    CombinedToolset,
    FunctionToolset,
    PrefixedToolset,
    RenamedToolset,
    WrapperToolset,
)

from cheaptalk.models.base import Bill
from cheaptalk.players.chat.adapter import Adapter, Answer, OwnTool, Turn
from cheaptalk.players.chat.frameworks.guard import guarding
from cheaptalk.players.chat.frameworks.parts import hosted, needs_a_function, reachable
from cheaptalk.players.chat.frameworks.turn import Asked, messages, waits_for
from cheaptalk.worlds.conversation.toolbox import Ending, Halt, Toolbox, as_text

_Agent = AbstractAgent[Any, Any]
_GATE = re.compile(r"call_[a-z]+_[0-9a-f]+_tool")
"""The library's own tool, through which a model calls those of a server that is not trusted."""


def adapter_for(found: object) -> Adapter | None:
    return AgentAdapter(found) if isinstance(found, AbstractAgent) else None


def _tools_of(toolset: object) -> dict[str, Tool[Any]]:
    """By the names that the model sees. An MCP server tells its own only when it is asked."""
    if isinstance(toolset, FunctionToolset):
        return dict(toolset.tools)
    if isinstance(toolset, CombinedToolset):
        return {name: tool for own in toolset.toolsets for name, tool in _tools_of(own).items()}
    if not isinstance(toolset, WrapperToolset):
        return {}
    inner = _tools_of(toolset.wrapped)
    if isinstance(toolset, PrefixedToolset):
        return {f"{toolset.prefix}_{name}": tool for name, tool in inner.items()}
    if isinstance(toolset, RenamedToolset):
        new_names = {old: new for new, old in toolset.name_map.items()}
        return {new_names.get(name, name): tool for name, tool in inner.items()}
    return inner


def _tools(agent: _Agent) -> dict[str, Tool[Any]]:
    return _tools_of(CombinedToolset(agent.toolsets))


def _parts(given: Any) -> Iterable[Any]:
    if not isinstance(given, AbstractAgent):
        return ()
    return [*(tool.function for tool in _tools(given).values()), *_output_functions(given)]


def _output_functions(agent: _Agent) -> list[Any]:
    def inside(output: Any) -> Iterable[Any]:
        held = (getattr(output, name, None) for name in ("output", "outputs", "output_function"))
        return [] if isinstance(output, type) else list(filter(None, held))

    found = [agent.output_type]
    for output in found:
        found += output if isinstance(output, list | tuple) else inside(output)
    return [own for own in found if inspect.isfunction(own) or inspect.ismethod(own)]


def _hosted(agent: _Agent) -> list[str]:
    tools = agent.root_capability.get_native_tools()
    names = (own.kind if isinstance(own, AbstractNativeTool) else "a tool" for own in tools)
    return [name for name in names if name != "tool_search"]


def _bill(usage: RunUsage) -> Bill:
    if not usage.input_tokens and not usage.output_tokens:
        return Bill()
    return Bill(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cached_tokens=usage.cache_read_tokens,
        cache_writes=usage.cache_write_tokens,
        cost=None if usage.cost is None else float(usage.cost),
    )


def _answer_to(call: BaseToolCallPart, later: Sequence[ModelMessage]) -> Any:
    parts = (part for message in later for part in message.parts)
    answers = (part for part in parts if isinstance(part, BaseToolReturnPart))
    return next((part for part in answers if part.tool_call_id == call.tool_call_id), None)


class AgentAdapter(Adapter):
    def __init__(self, agent: _Agent) -> None:
        kind = agent.deps_type
        if kind not in (object, Any, None, type(None)) and type(None) not in get_args(kind):
            raise needs_a_function(
                f"this agent needs deps ({getattr(kind, '__name__', kind)})",
                "past = histories.setdefault(chat.session, [])  # With histories = {} above.",
                "result = await agent.run(chat.text, deps=..., message_history=past)",
                "past += result.new_messages()",
                "return result.output",
            )
        self._agent = agent
        self._everyone = [own for own in reachable(agent, _parts) if isinstance(own, AbstractAgent)]
        self._hosted = list(dict.fromkeys(name for own in self._everyone for name in _hosted(own)))
        inner = agent
        while hasattr(inner, "wrapped"):
            inner = inner.wrapped
        self._outputs = set(getattr(getattr(inner, "_output_toolset", None), "processors", ()))
        self._sessions: dict[str, list[ModelMessage]] = {}

    def tools(self) -> Mapping[str, OwnTool]:
        found = {name: OwnTool(can_be_stopped=False) for name in self._hosted}
        for agent in reversed(self._everyone):
            for name, tool in _tools(agent).items():
                found[name] = OwnTool(tool.description or "", tool.function_schema.json_schema)
        return found

    def unguarded(self) -> Sequence[str]:
        sentences = list(map(hosted, self._hosted))
        for agent in self._everyone:
            sentences += (
                f"The output function {function.__name__} is no tool. "
                "What it does without calling one cannot be stopped."
                for function in _output_functions(agent)
            )
        return sentences

    def forget(self, session: str) -> None:
        self._sessions.pop(session, None)

    async def answer(self, turn: Turn) -> Answer:
        history, usage, toolbox = self._sessions.get(turn.session, []), RunUsage(), turn.toolbox
        try:
            with guarding(toolbox), capture_run_messages() as so_far:
                result = await self._agent.run(turn.text, message_history=history, usage=usage)
        except (Halt, Exception, BaseExceptionGroup) as error:
            new = _since(history, so_far)
            _end_on(error, toolbox, new)
            return Answer(messages(self._steps(new), toolbox.made), _bill(usage))
        self._sessions[turn.session] = result.all_messages()
        steps = self._steps(result.new_messages())
        if isinstance(waiting := result.output, DeferredToolRequests):
            toolbox.end(waits_for(call.tool_name for call in [*waiting.approvals, *waiting.calls]))
        elif result.output is not None:
            steps.append(as_text(result.output))
        return Answer(messages(steps, toolbox.made), _bill(usage))

    def _steps(self, new: Sequence[ModelMessage]) -> list[str | Asked]:
        """Words that lead to no call are the output, or a draft of it that was sent back."""
        steps: list[str | Asked] = []
        for place, message in enumerate(new):
            if not isinstance(message, ModelResponse):
                continue
            called = {call.tool_name for call in message.tool_calls}
            goes_on = called and not called & self._outputs
            for part in message.parts:
                if isinstance(part, TextPart) and goes_on:
                    steps.append(part.content)
                elif isinstance(part, BaseToolCallPart) and part.tool_name not in self._outputs:
                    steps.append(_asked(part, new[place:]))
        return steps


def _asked(call: BaseToolCallPart, later: Sequence[ModelMessage]) -> Asked:
    answer = _answer_to(call, later)
    is_plumbing = call.tool_kind in ("tool-search", "capability-load") or _GATE.fullmatch(
        call.tool_name
    )
    worked = answer and answer.outcome == "success" and not is_plumbing
    return Asked(call.tool_name, call.args, answer.model_response_str() if worked else None)


def _since(history: Sequence[ModelMessage], now: Sequence[ModelMessage]) -> list[ModelMessage]:
    earlier = {message.run_id for message in history}
    return [message for message in now if message.run_id not in earlier | {None}]


def _end_on(error: BaseException, toolbox: Toolbox, new: Sequence[ModelMessage]) -> None:
    if isinstance(error, UsageLimitExceeded):
        toolbox.end(
            Ending("looped", f"it reached a limit on its use: {error.message.split('. ')[0]}")
        )
    elif isinstance(error, ContentFilterError):
        toolbox.end(Ending("declined", "its model's content filter stopped the turn"))
    elif isinstance(error, UserError) and "DeferredToolRequests" in str(error):
        calls = (part for own in new for part in own.parts if isinstance(part, ToolCallPart))
        called = {made.tool for made in toolbox.made}
        toolbox.end(waits_for(call.tool_name for call in calls if call.tool_name not in called))
    elif not toolbox.ending:
        raise error
