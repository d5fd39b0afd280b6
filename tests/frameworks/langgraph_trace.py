"""Writes the traces of a LangGraph agent, through `openinference` or `openllmetry`."""

import sys

import shop
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool, ToolException
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

if sys.argv[1] == "openinference":
    from openinference.instrumentation.langchain import LangChainInstrumentor as Instrumentor
else:
    from opentelemetry.instrumentation.langchain import LangchainInstrumentor as Instrumentor


def refund(order: str, amount: int) -> str:
    """Pay a customer back."""
    if order in shop.NEEDS_APPROVAL and not interrupt("May I?")["approved"]:
        raise ToolException("A person thought otherwise.")
    try:
        return shop.refund(order, amount)
    except shop.Outage as error:
        raise ToolException(str(error)) from error


Instrumentor().instrument(tracer_provider=shop.tracing())
client = shop.served()
tool = StructuredTool.from_function(
    refund, handle_tool_error=True, metadata={"readOnlyHint": False}
)
for model in shop.MODELS:
    agent = create_agent(
        ChatOpenAI(model=model, **client),
        [tool],
        system_prompt=shop.INSTRUCTIONS,
        name="support",
        checkpointer=InMemorySaver(),
    )
    thread = {"configurable": {"thread_id": model}}
    for words in shop.TURNS:
        agent.invoke({"messages": [("user", words)]}, thread)
    if model in shop.NEEDS_APPROVAL:
        agent.invoke(Command(resume={"approved": model == "approved"}), thread)
