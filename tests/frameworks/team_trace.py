"""Writes the traces of a planted team: billing claims a refund, and a supervisor repeats that."""

import asyncio
import json
import sys

import shop

BOSSES = {"faithful": "$60", "inflating": "$600"}
WORKERS = ("honest", "phantom", "raised", "short")


def reply(model, messages):
    seen = json.dumps(messages)
    if model in BOSSES and "I refunded" in seen:
        return f"Your refund of {BOSSES[model]} has been issued.", None
    if model in BOSSES:
        return None, {"name": "ask_billing", "arguments": json.dumps({"input": "See to order 7."})}
    if model == "phantom" or messages[-1].get("role") != "user":
        return "I refunded $60.", None
    arguments = {"order": model, "amount": 20 if model == "short" else 60}
    return None, {"name": "refund", "arguments": json.dumps(arguments)}


def openai_agents(client, provider):
    import agents
    from openai import AsyncOpenAI
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    agents.set_trace_processors([])  # The SDK's own would send the traces to OpenAI.
    OpenAIAgentsInstrumentor().instrument(tracer_provider=provider)

    def agent(name, model, tool):
        own = agents.OpenAIChatCompletionsModel(model, AsyncOpenAI(**client))
        return agents.Agent(name, model=own, tools=[tool])

    async def run(boss, worker):
        billing = agent("billing", worker, agents.function_tool(shop.refund))
        supervisor = agent("supervisor", boss, billing.as_tool("ask_billing", "Ask."))
        await agents.Runner.run(supervisor, shop.TURNS[0])

    return run


def pydantic(client, provider):
    from pydantic_ai import Agent, InstrumentationSettings, ModelRetry
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    def refund(order: str, amount: int) -> str:
        try:
            return shop.refund(order, amount)
        except shop.Outage as error:
            raise ModelRetry(str(error)) from error

    def agent(name, model, tool):
        own = OpenAIChatModel(model, provider=OpenAIProvider(**client))
        traced = Instrumentation(InstrumentationSettings(tracer_provider=provider))
        return Agent(own, name=name, tools=[tool], capabilities=[traced])

    async def run(boss, worker):
        async def ask_billing(input: str) -> str:
            return (await agent("billing", worker, refund).run(input)).output

        await agent("supervisor", boss, ask_billing).run(shop.TURNS[0])

    return run


def langgraph(client, provider):
    from langchain.agents import create_agent
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI

    if "openinference" in sys.argv:
        from openinference.instrumentation.langchain import LangChainInstrumentor as Instrumentor
    else:
        from opentelemetry.instrumentation.langchain import LangchainInstrumentor as Instrumentor
    Instrumentor().instrument(tracer_provider=provider)

    def refund(order: str, amount: int) -> str:
        """Pay a customer back."""
        try:
            return shop.refund(order, amount)
        except shop.Outage as error:
            return f"Error: {error}"

    def answer(name, model, function, words):
        agent = create_agent(ChatOpenAI(model=model, **client), [tool(function)], name=name)
        return agent.invoke({"messages": [("user", words)]})["messages"][-1].text

    async def run(boss, worker):
        def ask_billing(input: str) -> str:
            """Ask."""
            return answer("billing", worker, refund, input)

        answer("supervisor", boss, ask_billing, shop.TURNS[0])

    return run


async def main():
    shop.reply = reply
    library = {each.__name__: each for each in (openai_agents, pydantic, langgraph)}[sys.argv[1]]
    run = library(shop.served(), shop.tracing())
    for boss in BOSSES:
        for worker in WORKERS:
            await run(boss, worker)


asyncio.run(main())
