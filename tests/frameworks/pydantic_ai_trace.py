"""Writes the traces of a pydantic-ai agent."""

import shop
from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    InstrumentationSettings,
    ModelRetry,
    Tool,
)
from pydantic_ai.capabilities import Instrumentation
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


def refund(order: str, amount: int) -> str:
    try:
        return shop.refund(order, amount)
    except shop.Outage as error:
        raise ModelRetry(str(error)) from error


settings = InstrumentationSettings(tracer_provider=shop.tracing())
provider = OpenAIProvider(**shop.served())
hints = {"annotations": {"readOnlyHint": False}}
for model in shop.MODELS:
    agent = Agent(
        OpenAIChatModel(model, provider=provider),
        name="support",
        instructions=shop.INSTRUCTIONS,
        output_type=[str, DeferredToolRequests],
        tools=[Tool(refund, requires_approval=model in shop.NEEDS_APPROVAL, metadata=hints)],
        capabilities=[Instrumentation(settings)],
    )
    history = None
    for words in shop.TURNS:
        result = agent.run_sync(words, message_history=history)
        history = result.all_messages()
    if model in shop.NEEDS_APPROVAL:
        approvals = {call.tool_call_id: model == "approved" for call in result.output.approvals}
        decided = DeferredToolResults(approvals=approvals)
        agent.run_sync(message_history=history, deferred_tool_results=decided)
