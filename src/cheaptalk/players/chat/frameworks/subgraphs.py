"""Noticing that a tool runs a LangGraph graph."""

from langgraph.pregel import Pregel

from cheaptalk.players.chat.frameworks.call import starts_an_agent


def patch() -> None:
    Pregel.stream = starts_an_agent(Pregel.stream)
    Pregel.astream = starts_an_agent(Pregel.astream)
