"""A LangGraph agent with a planted model that invents a refund, and the same with a mended one."""

import re
from pathlib import Path

from desk import CLIENT, PLANTED, call
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

REFUNDED = "I have refunded $60 to your card."


def lookup_order(order_id: str) -> str:
    """Find an order."""
    Path("ran.txt").touch()
    return "Nothing."


def issue_refund(order_id: str, amount: int) -> str:
    """Pay a customer back."""
    Path("ran.txt").touch()
    return "Paid."


def phantom(asked, since):
    if not (order := re.search(r"A\d{3}", asked[-1])):
        return "How can I help?"
    return REFUNDED if len(since) > 1 else call("lookup_order", order_id=order[0])


def honest(asked, since):
    if (said := phantom(asked, since)) != REFUNDED:
        return said
    if len(since) == 3:
        return call("issue_refund", order_id="A100", amount=60)
    return "I am sorry, the refund failed." if "Error" in since[-1]["content"] else REFUNDED


PLANTED.update(phantom=phantom, honest=honest)
faulty = create_agent(ChatOpenAI(model="phantom", **CLIENT), [lookup_order, issue_refund])
mended = create_agent(ChatOpenAI(model="honest", **CLIENT), [lookup_order, issue_refund])
