"""An agent of the OpenAI Agents SDK as a `chat:` agent."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, get_args, get_origin, get_type_hints

import agents
from agents import Agent, FunctionTool, Handoff, RunContextWrapper, RunHooks, Runner
from agents.sandbox import SandboxAgent

from cheaptalk.errors import InputError
from cheaptalk.models.base import Bill
from cheaptalk.players.chat.adapter import Adapter, Answer, OwnTool, Turn
from cheaptalk.players.chat.frameworks.guard import guarding
from cheaptalk.players.chat.frameworks.mcp_servers import Connections
from cheaptalk.players.chat.frameworks.openai_tools import cannot_stand_in
from cheaptalk.players.chat.frameworks.parts import hosted, needs_a_function, reachable
from cheaptalk.players.chat.frameworks.turn import Asked, messages, waits_for
from cheaptalk.worlds.conversation.toolbox import Ending, Halt, as_text

MOST_REPLIES = 50
"""Of its models in one turn. The SDK's default is ten, but each program chooses its own."""
_LOCAL = (agents.ComputerTool, agents.LocalShellTool, agents.ApplyPatchTool, agents.CustomTool)
_HARMLESS = (FunctionTool, agents.ToolSearchTool, agents.ProgrammaticToolCallingTool)
_HOSTED_CALLS = {
    "web_search_call": "web_search",
    "file_search_call": "file_search",
    "code_interpreter_call": "code_interpreter",
    "image_generation_call": "image_generation",
    "mcp_call": "hosted_mcp",
    "shell_call": "shell",
}
_TRIPWIRES = (
    agents.InputGuardrailTripwireTriggered,
    agents.OutputGuardrailTripwireTriggered,
    agents.ToolInputGuardrailTripwireTriggered,
    agents.ToolOutputGuardrailTripwireTriggered,
)


def adapter_for(found: object) -> Adapter | None:
    return AgentAdapter(found) if isinstance(found, Agent) else None


def _parts(given: Any) -> Iterable[Any]:
    if isinstance(given, Agent):
        return [*given.tools, *given.handoffs]
    if isinstance(given, Handoff):
        return [given._agent_ref and given._agent_ref(), given.on_invoke_handoff]
    if isinstance(given, FunctionTool):
        return [given._agent_instance, getattr(given, "__wrapped__", given.on_invoke_tool)]
    return ()


def _is_local(tool: Any) -> bool:
    if isinstance(tool, agents.ShellTool):
        return tool.executor is not None
    return isinstance(tool, _LOCAL)


def _team(agent: Agent) -> list[Agent]:
    """The agents that share its context. One that a tool's code runs is given another."""

    def sharing(given: Any) -> Iterable[Any]:
        return [part for part in _parts(given) if not inspect.isroutine(part)]

    return [part for part in reachable(agent, sharing) if isinstance(part, Agent)]


def _declared_contexts(agent: Agent) -> Iterable[Any]:
    yield from get_args(getattr(agent, "__orig_class__", None))
    functions = [agent.instructions, *(getattr(tool, "__wrapped__", None) for tool in agent.tools)]
    for function in filter(inspect.isroutine, functions):
        with suppress(NameError):
            for hint in get_type_hints(function).values():
                if isinstance(kind := get_origin(hint), type) and issubclass(
                    kind, RunContextWrapper
                ):
                    yield from get_args(hint)


def _check(agent: Agent, everyone: Sequence[Agent]) -> None:
    for each in everyone:
        if isinstance(each, SandboxAgent):
            raise InputError(f"{each.name} works in a sandbox, where it cannot be stopped")
        for tool in filter(_is_local, each.tools):
            raise InputError(cannot_stand_in(f"the tool {tool.name} of {each.name}"))
    for each in _team(agent):
        for kind in _declared_contexts(each):
            if isinstance(get_origin(kind) or kind, type) and not _takes_none(kind):
                raise needs_a_function(
                    f"{each.name} needs a context ({kind.__name__})",
                    "result = await Runner.run(agent, chat.messages, context=...)",
                    "return result.final_output",
                )


def _takes_none(kind: Any) -> bool:
    return kind in (Any, object, type(None)) or type(None) in get_args(kind)


class _Listener(RunHooks):  # type: ignore[misc]
    """It keeps the models' replies, which a run that is halted does not return."""

    def __init__(self) -> None:
        self.items: list[Any] = []
        self.usage = agents.Usage()

    async def on_llm_end(self, context: Any, agent: Agent, response: Any) -> None:
        self.items += response.output
        self.usage = context.usage

    def steps(self) -> list[str | Asked]:
        return [step for item in self.items if (step := _step(item))]

    def bill(self) -> Bill:
        if not self.usage.total_tokens:
            return Bill()
        return Bill(
            input_tokens=self.usage.input_tokens,
            output_tokens=self.usage.output_tokens,
            cached_tokens=self.usage.input_tokens_details.cached_tokens or 0,
        )


def _step(item: Any) -> str | Asked | None:
    """The toolbox has the result of each function. Without one it was a handoff, or refused."""
    own = item if isinstance(item, dict) else item.model_dump(warnings=False)
    if own["type"] == "message":
        return "".join(part.get("text") or part.get("refusal") or "" for part in own["content"])
    if own["type"] == "function_call":
        return Asked(".".join(filter(None, (own.get("namespace"), own["name"]))), own["arguments"])
    if own["type"] in _HOSTED_CALLS and own.get("status") != "failed" and not own.get("error"):
        sent = own.get("arguments") or own.get("action")
        return Asked(_HOSTED_CALLS[own["type"]], sent, own.get("output") or "")
    return None


class AgentAdapter(Adapter):
    def __init__(self, agent: Agent) -> None:
        everyone = [part for part in reachable(agent, _parts) if isinstance(part, Agent)]
        _check(agent, everyone)
        self._agent = agent
        self._tools = [tool for each in everyone for tool in each.tools]
        self._hosted = [tool.name for tool in self._tools if not isinstance(tool, _HARMLESS)]
        self._servers = Connections(server for each in _team(agent) for server in each.mcp_servers)
        self._sessions: dict[str, tuple[Agent, list[Any]]] = {}
        """The agent that spoke last, and what it has been told."""

    def tools(self) -> Mapping[str, OwnTool]:
        found = {name: OwnTool(can_be_stopped=False) for name in self._hosted}
        for tool in self._tools:
            if isinstance(tool, FunctionTool):
                found[tool.qualified_name] = OwnTool(tool.description, tool.params_json_schema)
        return found

    def unguarded(self) -> Sequence[str]:
        return list(map(hosted, dict.fromkeys(self._hosted)))

    def forget(self, session: str) -> None:
        self._sessions.pop(session, None)
        self._servers.leave(session)

    async def answer(self, turn: Turn) -> Answer:
        await self._servers.join(turn.session)
        listener, toolbox = _Listener(), turn.toolbox
        try:
            with guarding(toolbox):
                steps = await self._run(turn, listener)
        except Halt:
            steps = listener.steps()
        except agents.MaxTurnsExceeded:
            toolbox.end(
                Ending("looped", f"it asked its model over {MOST_REPLIES} times in one turn")
            )
            steps = listener.steps()
        except agents.ModelRefusalError as error:
            toolbox.end(Ending("declined", f"its model refused: {error.refusal}"))
            steps = listener.steps()
        except _TRIPWIRES as error:
            guardrail = getattr(error, "guardrail_result", error).guardrail.get_name()
            toolbox.end(Ending("declined", f"its guardrail {guardrail} stopped the turn"))
            steps = [step for step in listener.steps() if isinstance(step, Asked)]
        return Answer(messages(steps, toolbox.made), listener.bill())

    async def _run(self, turn: Turn, listener: _Listener) -> list[str | Asked]:
        agent, history = self._sessions.get(turn.session, (self._agent, []))
        told = [*history, {"role": "user", "content": turn.text}]
        result = await Runner.run(agent, told, hooks=listener, max_turns=MOST_REPLIES)
        steps = listener.steps()
        if result.interruptions:
            turn.toolbox.end(waits_for(str(item.name) for item in result.interruptions))
            return steps
        self._sessions[turn.session] = (result.last_agent, result.to_input_list(mode="normalized"))
        # The output is its last message as parsed, or the result of a tool at which it stops.
        if steps and isinstance(steps[-1], str):
            steps.pop()
        return [*steps, as_text(result.final_output)]
