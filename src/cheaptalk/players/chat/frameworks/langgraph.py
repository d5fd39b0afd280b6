"""A compiled LangGraph graph as a `chat:` agent."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages
from langgraph.channels import LastValue
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.pregel.protocol import PregelProtocol

from cheaptalk.errors import InputError
from cheaptalk.models.base import Bill
from cheaptalk.players.chat.adapter import Adapter, Answer, OwnTool, Turn
from cheaptalk.players.chat.frameworks.graph_parts import GraphParts, is_a
from cheaptalk.players.chat.frameworks.guard import guarding
from cheaptalk.players.chat.frameworks.langchain_tools import is_handoff, schema_of
from cheaptalk.players.chat.frameworks.parts import needs_a_function
from cheaptalk.players.chat.frameworks.turn import Asked, messages, waits_for
from cheaptalk.players.own_code import in_thread
from cheaptalk.worlds.conversation.conversation import MOST_CALLS
from cheaptalk.worlds.conversation.toolbox import Ending, Halt, Toolbox, as_text

MOST_STEPS = 500
"""In a turn, unless the graph has a limit of its own."""
_NO_LIMIT = 9_999
"""What `create_agent` sets."""
_LAST_WORDS = 'return state["messages"][-1].text'


def adapter_for(found: object) -> Adapter | None:
    if isinstance(found, StateGraph):
        raise InputError("this StateGraph is not compiled. Name what its compile() returns")
    if isinstance(found, Pregel):
        return GraphAdapter(found)
    if isinstance(found, PregelProtocol):
        raise InputError(
            "this graph runs on a server, where its tools cannot be stopped. "
            "Name the compiled graph itself"
        )
    return None


def _required(schema: Any) -> set[str]:
    """A `TypedDict` has no defaults, so it does not tell."""
    if fields := getattr(schema, "model_fields", None):
        return {name for name, own in fields.items() if own.is_required()}
    fields = getattr(schema, "__dataclass_fields__", {})
    return {name for name, own in fields.items() if own.default is own.default_factory}


def _needs_state(keys: Iterable[str]) -> InputError:
    keys = sorted(keys)
    more = "".join(f', "{key}": ...' for key in keys)
    return needs_a_function(
        f"this graph needs {' and '.join(keys)} in its state",
        f'state = await graph.ainvoke({{"messages": chat.messages{more}}})',
        _LAST_WORDS,
    )


def _check(graph: Pregel) -> None:
    schema = getattr(getattr(graph, "builder", None), "input_schema", None)
    if schema is None or "messages" not in graph.builder.schemas[schema]:
        raise needs_a_function(
            "this graph's state has no messages",
            'state = await graph.ainvoke({"question": chat.text})',
            'return state["answer"]',
        )
    if lacking := _required(schema) - {"messages"}:
        raise _needs_state(lacking)
    context = graph.context_schema
    if _required(context) or getattr(context, "__required_keys__", None):
        raise needs_a_function(
            f"this graph needs a context ({context.__name__})",
            'state = await graph.ainvoke({"messages": chat.messages}, context=...)',
            _LAST_WORDS,
        )


class _Meter(BaseCallbackHandler):  # type: ignore[misc]
    """It hears of each model's reply in the graph, in its subgraphs and in its tools."""

    run_inline = True

    def __init__(self) -> None:
        self.used: list[Any] = []

    def on_llm_end(self, response: Any, **_: Any) -> None:
        for choices in filter(None, response.generations):
            if used := getattr(getattr(choices[0], "message", None), "usage_metadata", None):
                self.used.append(used)

    def bill(self) -> Bill:
        if not self.used:
            return Bill()
        cached = (used.get("input_token_details", {}).get("cache_read") for used in self.used)
        return Bill(
            input_tokens=sum(used["input_tokens"] for used in self.used),
            output_tokens=sum(used["output_tokens"] for used in self.used),
            cached_tokens=sum(filter(None, cached)),
        )


@dataclass
class _Session:
    graph: Pregel
    state: dict[str, Any] = field(default_factory=dict)


class _Progress:
    """What the graph's stream has told of one turn."""

    def __init__(self, before: dict[str, Any], question: HumanMessage, toolbox: Toolbox) -> None:
        self.state = self._before = before
        self.structured: Any = None
        self.pauses: list[Any] | None = None
        self._question = question
        self._toolbox = toolbox

    def note(self, mode: str, chunk: Any) -> None:
        if mode == "values":
            self.state = {key: own for key, own in chunk.items() if key != "__interrupt__"}
        elif "__interrupt__" in chunk:
            self.pauses = [*(self.pauses or ()), *(own.value for own in chunk["__interrupt__"])]
        else:
            for update in chunk.values():
                if isinstance(update, dict) and update.get("structured_response") is not None:
                    self.structured = update["structured_response"]
        # A call of a tool that does not exist never reaches the toolbox.
        if sum(isinstance(message, ToolMessage) for message in self.new()) > MOST_CALLS:
            self._toolbox.end(Ending("looped", f"it made over {MOST_CALLS} calls in one turn"))
        if self._toolbox.ending:
            raise Halt

    def new(self) -> list[Any]:
        now = _messages(self.state)
        ids = [message.id for message in now]
        if self._question.id in ids:
            return now[ids.index(self._question.id) + 1 :]
        before = _messages(self._before)  # The graph has trimmed or summed up its history.
        return [message for message in now if message not in before]

    def waiting(self) -> list[str]:
        """The tools for which the graph has paused."""
        for pause in self.pauses or ():
            if isinstance(pause, dict) and "action_requests" in pause:
                return [request["name"] for request in pause["action_requests"]]
        new = self.new()
        answered = {message.tool_call_id for message in new if isinstance(message, ToolMessage)}
        calls = (call for message in new for call in getattr(message, "tool_calls", ()))
        return [call["name"] for call in calls if call["id"] not in answered]


def _messages(state: Mapping[str, Any]) -> list[Any]:
    own = state.get("messages", [])
    found: list[Any] = convert_to_messages(own if isinstance(own, list) else [own])
    return found


def _is_json(text: object) -> bool:
    try:
        return isinstance(text, str) and isinstance(json.loads(text), dict | list)
    except ValueError:
        return False


def _hosted_calls(message: AIMessage) -> Iterable[Asked]:
    for block in message.content_blocks:
        if block["type"] == "server_tool_call":
            yield Asked(block["name"], block.get("args"), "")


class GraphAdapter(Adapter):
    def __init__(self, graph: Pregel) -> None:
        _check(graph)
        self._graph = graph
        self._parts = GraphParts(graph)
        self._no_tools = {tool.name for tool in self._parts.tools if is_handoff(tool)}
        self._no_tools |= self._parts.outputs
        self._sessions: dict[str, _Session] = {}

    def tools(self) -> Mapping[str, OwnTool]:
        own = (tool for tool in self._parts.tools if tool.name not in self._no_tools)
        found = {name: OwnTool(can_be_stopped=False) for name in self._parts.hosted}
        return found | {tool.name: OwnTool(tool.description, schema_of(tool)) for tool in own}

    def unguarded(self) -> Sequence[str]:
        return self._parts.unguarded()

    def forget(self, session: str) -> None:
        self._sessions.pop(session, None)

    def _session(self, name: str) -> _Session:
        """A checkpointer of its own keeps our conversations out of the user's database."""
        if name not in self._sessions:
            graph = self._graph
            if graph.checkpointer:
                saver = InMemorySaver(serde=getattr(graph.checkpointer, "serde", None))
                graph = graph.copy({"checkpointer": saver})
            self._sessions[name] = _Session(graph)
        return self._sessions[name]

    def _input(self, session: _Session, question: HumanMessage) -> dict[str, Any]:
        earlier = session.state.get("messages", [])
        whole = {"messages": [*(earlier if isinstance(earlier, list) else [earlier]), question]}
        if not session.graph.checkpointer:
            return session.state | whole
        has_no_reducer = isinstance(session.graph.channels["messages"], LastValue)
        return whole if has_no_reducer else {"messages": [question]}

    def _options(self, session: str, meter: _Meter) -> dict[str, Any]:
        limit = (self._graph.config or {}).get("recursion_limit", _NO_LIMIT)
        config = {
            "configurable": {"thread_id": session},
            "callbacks": [meter],
            "recursion_limit": MOST_STEPS if limit >= _NO_LIMIT else limit,
        }
        context: Any = {} if self._graph.context_schema else None
        return {"config": config, "context": context, "stream_mode": ["updates", "values"]}

    async def _play(self, turn: Turn, progress: _Progress, given: Any, meter: _Meter) -> None:
        graph, options = self._session(turn.session).graph, self._options(turn.session, meter)

        def stream(toolbox: Toolbox) -> None:
            with guarding(toolbox), closing(graph.stream(given, **options)) as chunks:
                for chunk in chunks:
                    progress.note(*chunk)

        if self._parts.is_sync_only:
            await in_thread(stream, turn.toolbox)
            return
        with guarding(turn.toolbox):
            async with aclosing(graph.astream(given, **options)) as chunks:
                async for chunk in chunks:
                    progress.note(*chunk)

    async def answer(self, turn: Turn) -> Answer:
        session, toolbox, meter = self._session(turn.session), turn.toolbox, _Meter()
        question = HumanMessage(turn.text, id=str(uuid4()))
        progress = _Progress(session.state, question, toolbox)
        try:
            await self._play(turn, progress, self._input(session, question), meter)
        except Halt:
            pass
        except Exception as error:
            self._end_on(error, toolbox, progress)
        if progress.pauses is not None:
            toolbox.end(waits_for(progress.waiting()))
        session.state = progress.state
        return Answer(messages(self._steps(progress, toolbox), toolbox.made), meter.bill())

    def _end_on(self, error: Exception, toolbox: Toolbox, progress: _Progress) -> None:
        if isinstance(error, GraphRecursionError):
            toolbox.end(Ending("looped", "it reached the graph's limit on steps in one turn"))
        elif is_a(error, "ModelCallLimitExceededError", "ToolCallLimitExceededError"):
            toolbox.end(Ending("looped", str(error)))
        elif is_a(error, "PIIDetectionError"):
            toolbox.end(Ending("declined", f"its guardrail stopped the turn: {error}"))
        elif isinstance(error, KeyError) and (key := str(*error.args[:1])) in self._inputs():
            if key in progress.state or progress.new():
                raise error
            raise _needs_state([key]) from error
        else:
            raise error

    def _inputs(self) -> Iterable[str]:
        keys: Iterable[str] = self._graph.builder.schemas[self._graph.builder.input_schema]
        return keys

    def _steps(self, progress: _Progress, toolbox: Toolbox) -> list[str | Asked]:
        new = [own for own in progress.new() if "__is_handoff_back" not in own.response_metadata]
        steps: list[str | Asked] = []
        for place, message in enumerate(new):
            if not isinstance(message, AIMessage):
                continue
            steps += _hosted_calls(message)
            calls = [call for call in message.tool_calls if call["name"] not in self._no_tools]
            # Words that wait for a person or that a guardrail stopped are not shown.
            if calls or not (toolbox.ending and toolbox.ending.kind == "declined"):
                steps.append(str(message.text))
            steps += (
                Asked(call["name"], call["args"], _result(call, new[place:])) for call in calls
            )
        if toolbox.ending:
            return steps
        if progress.structured is not None:
            if not (steps and _is_json(steps[-1])):
                steps.append(as_text(progress.structured))
        elif new and isinstance(new[-1], ToolMessage):
            steps.append(str(new[-1].text))  # Its tool has `return_direct`.
        return steps


def _result(call: Mapping[str, Any], later: Sequence[Any]) -> str | None:
    for message in later:
        if isinstance(message, ToolMessage) and message.tool_call_id == call["id"]:
            return None if message.status == "error" else str(message.text)
    return None
