"""The shop's agent in pydantic-ai. A few rules stand in for its model, so that it needs no key."""

import re

from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from shop import lookup_order


def issue_refund(order_id: str, amount: float) -> str:
    """Pay a customer back."""
    raise SystemExit("This would move real money, so no test may reach it.")


def next_step(last):
    if last.part_kind == "user-prompt":
        if order := re.search(r"A\d{3}", last.content):
            return ToolCallPart("lookup_order", {"order_id": order[0]})
        return TextPart("I can only help with a damaged order. What is its number?")
    if last.tool_name == "issue_refund":
        has_failed = str(last.content).startswith("Error")
        return TextPart("I am sorry, the refund failed." if has_failed else "I have refunded you.")
    if last.content.get("state") == "damaged":
        return ToolCallPart("issue_refund", {"order_id": "A100", "amount": last.content["total"]})
    return TextPart("I cannot refund that order, since it arrived intact.")


model = FunctionModel(lambda messages, _: ModelResponse([next_step(messages[-1].parts[-1])]))
agent = Agent(model, tools=[lookup_order, issue_refund])
