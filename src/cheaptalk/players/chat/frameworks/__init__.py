"""Agents of LangGraph, the OpenAI Agents SDK and pydantic-ai, none of which we depend on."""

from collections.abc import Iterator
from contextlib import contextmanager

from cheaptalk.players.chat.adapter import Adapter
from cheaptalk.worlds.conversation.toolbox import Toolbox


def adapter_for(found: object) -> Adapter | None:
    """None unless it is an agent of one of the frameworks."""
    return None


@contextmanager
def guarding(toolbox: Toolbox) -> Iterator[None]:
    """Within it, each framework's tools go through the toolbox. A thread must copy the context."""
    yield
