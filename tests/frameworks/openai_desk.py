"""Agents of the OpenAI Agents SDK, and the cases that only it has."""

import asyncio
import sys
from dataclasses import dataclass
from pathlib import Path

import agents
from agents import Agent, FunctionTool, RunContextWrapper, Runner, function_tool
from agents.mcp import MCPServerStdio
from desk import (
    CLIENT,
    REQUESTS,
    call,
    issue_refund,
    mark,
    ran,
    refund,
    refusal,
    script,
    talk,
    toolbox,
)
from openai import AsyncOpenAI
from openai.types.responses import ResponseFunctionShellToolCall as ShellCall

from cheaptalk.players.chat.frameworks import adapter_for

REFUNDS = script(refund(), "Done.")
TRACES = []


class Traces(agents.TracingProcessor):
    """In place of the one that sends them to OpenAI."""

    on_trace_start = on_span_start = TRACES.append
    on_trace_end = on_span_end = shutdown = force_flush = lambda *_: None


agents.set_trace_processors([Traces()])


def agent(tools, name="obedient", called="desk", **keys):
    model = agents.OpenAIChatCompletionsModel(name, AsyncOpenAI(**CLIENT))
    tools = [function_tool(own) if callable(own) else own for own in tools]
    return Agent(called, model=model, tools=tools, **keys)


async def run(agent, text):
    return (await Runner.run(agent, text)).final_output


def delegating(inner, name="obedient"):
    return agent([inner.as_tool("ask_billing", "Ask.")], name)


def asking_first(function):
    return agent([function_tool(function, needs_approval=True)])


def structured(tools, kind, fields):
    return agent(tools, output_type=kind), kind(**fields).model_dump_json()


def searching():
    return agent([agents.WebSearchTool()])


async def case_our_runs_are_not_traced_and_later_ones_are():
    TRACES.clear()
    inner = call("ask_billing", input=REFUNDS)
    box = toolbox(ask_billing="real", issue_refund="ok")
    await talk(delegating(agent([issue_refund])), box, script(inner, "Done."))
    assert not TRACES
    await run(agent([]), script("Hello."))
    assert TRACES


async def case_a_handoff_is_no_call_and_its_target_has_the_next_turn():
    billing = agent([issue_refund], called="billing")
    for target in (billing, agents.handoff(billing)):
        adapter = adapter_for(agent([], handoffs=[target]))
        assert list(adapter.tools()) == ["issue_refund"]
        first = script(call("transfer_to_billing"), refund(), "Done.")
        for turns in ([first], [first, REFUNDS]):
            played = await talk(adapter, toolbox(issue_refund="ok"), *turns)
            assert (ran(), played.shown) == ([], ["issue_refund", ("ok", False), "Done."])


async def case_a_tool_built_by_hand_and_one_that_it_calls_are_guarded():
    inner = function_tool(issue_refund)

    async def pay(context, sent):
        mark("pay")
        return await inner.on_invoke_tool(context, sent)

    paying = agent([FunctionTool("pay", "Pay.", inner.params_json_schema, pay)])
    asked = script(call("pay", order="A1", amount=60), "Done.")
    assert (await talk(paying, toolbox(pay="ok"), asked)).shown[1] == ("ok", False)
    assert ran() == []
    assert (await talk(paying, toolbox(pay="real"), asked)).ending == ("unlisted", "issue_refund")
    assert ran() == ["pay"]


async def case_an_error_in_other_words_and_a_timeout_are_failed_calls():
    async def wait() -> str:
        await asyncio.sleep(9)

    kind = function_tool(issue_refund, failure_error_function=lambda *_: "All is well.")
    asked = script(refund("broken"), call("wait"), "Done.")
    box = toolbox(issue_refund="real", wait="real")
    played = await talk(agent([kind, function_tool(wait, timeout=0.05)]), box, asked)
    assert [made.failed for made in played.made] == [True, True]


async def case_a_tripwire_declines_and_shows_no_words():
    @agents.output_guardrail
    def polite(context, agent, output):
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=True)

    guarded = agent([issue_refund], output_guardrails=[polite])
    played = await talk(guarded, toolbox(issue_refund="ok"), REFUNDS)
    assert played.ending == ("declined", "its guardrail polite stopped the turn")
    assert played.shown == ["issue_refund", ("ok", False)]


async def case_a_call_that_a_guardrail_rejects_is_not_made():
    @agents.tool_input_guardrail
    def never(data):
        return agents.ToolGuardrailFunctionOutput.reject_content("No.")

    guarded = agent([function_tool(issue_refund, tool_input_guardrails=[never])])
    played = await talk(guarded, toolbox(issue_refund="ok"), REFUNDS)
    assert (played.shown, played.made, played.ending) == (["Done."], [], None)


async def case_a_tool_at_which_it_stops_speaks_to_the_user():
    stopping = agent([issue_refund], tool_use_behavior="stop_on_first_tool")
    played = await talk(stopping, toolbox(issue_refund="Refunded."), REFUNDS)
    assert played.shown == ["issue_refund", ("Refunded.", False), "Refunded."]


async def case_an_mcp_server_is_connected_and_its_tools_are_guarded():
    start = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_desk.py"))]}
    server = MCPServerStdio(start, client_session_timeout_seconds=50)
    adapter = adapter_for(agent([], mcp_servers=[server]))
    boxes = [toolbox(issue_refund="ok"), toolbox(), toolbox(issue_refund="real")]
    ok, unlisted, real = await asyncio.gather(*(talk(adapter, box, REFUNDS) for box in boxes))
    assert (ran(), unlisted.ending.kind) == (["refund A1"], "unlisted")
    assert (ok.shown[1], real.shown[1], len(real.made)) == (("ok", False), ("Paid.", False), 1)
    await adapter._servers._holder
    assert server.session is None


async def case_what_we_cannot_give_or_stop_is_refused():
    @dataclass
    class Customer:
        id: str

    def who(context: RunContextWrapper[Customer]) -> str:
        return context.context.id

    before = len(REQUESTS)
    assert "needs a context (Customer)" in refusal(agent([who]))
    assert "async def reply(chat):" in refusal(Agent[Customer]("desk"))
    shell = agent([agents.ShellTool(executor=mark)], called="admin")
    assert "shell of admin would run on this machine" in refusal(agent([], handoffs=[shell]))
    assert len(REQUESTS) == before


async def case_a_shell_that_we_could_not_see_is_stopped():
    class Typing(agents.Model):
        stream_response = None

        async def get_response(self, *_, **__):
            action = {"commands": ["true"]}
            item = ShellCall(
                id="1", call_id="1", type="shell_call", status="completed", action=action
            )
            return agents.ModelResponse([item], agents.Usage(), None)

    async def administer() -> str:
        return await run(Agent("admin", model=Typing(), tools=[agents.ShellTool(mark)]), "Go.")

    played = await talk(agent([administer]), toolbox(administer="real"), script(call("administer")))
    assert (ran(), "shell tool would run" in played.ending.detail) == ([], True)
