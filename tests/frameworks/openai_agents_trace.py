"""Writes the traces of an OpenAI Agents SDK agent, which uses the `chat` or `responses` API."""

import asyncio
import sys

import agents
import shop
from openai import AsyncOpenAI
from openinference.instrumentation import using_session
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

agents.set_trace_processors([])  # The SDK's own would send the traces to OpenAI.
OpenAIAgentsInstrumentor().instrument(tracer_provider=shop.tracing())
Model = agents.OpenAIChatCompletionsModel if sys.argv[1] == "chat" else agents.OpenAIResponsesModel


async def converse(model, client):
    tool = agents.function_tool(shop.refund, needs_approval=model in shop.NEEDS_APPROVAL)
    agent = agents.Agent(
        "support", instructions=shop.INSTRUCTIONS, model=Model(model, client), tools=[tool]
    )
    history = []
    for words in shop.TURNS:
        result = await agents.Runner.run(agent, [*history, {"role": "user", "content": words}])
        history = result.to_input_list()
    for asked in result.interruptions:
        state = result.to_state()
        decide = state.approve if model == "approved" else state.reject
        decide(asked)
        await agents.Runner.run(agent, state)


async def main():
    client = AsyncOpenAI(**shop.served())
    for model in shop.MODELS:
        # A run that goes on after an approval is traced only inside a trace of our own.
        with using_session(model), agents.trace("support"):
            await converse(model, client)


asyncio.run(main())
