"""Agents of LangGraph, the OpenAI Agents SDK and pydantic-ai, none of which we depend on."""

import importlib
import sys

from cheaptalk.players.chat.adapter import Adapter
from cheaptalk.players.chat.frameworks.guard import guard_imported, guarding

__all__ = ["adapter_for", "as_written", "guarding"]

_ADAPTERS = {"langgraph": "langgraph", "agents": "openai_agents", "pydantic_ai": "pydantic_ai"}
"""Our module for each framework's package."""


def adapter_for(found: object) -> Adapter | None:
    """None unless it is an agent of one of the frameworks."""
    guarded = guard_imported()
    packages = {kind.__module__.partition(".")[0] for kind in type(found).__mro__}
    if "agents" not in guarded:
        packages.discard("agents")  # The user's own package has that name.
    for package in packages & _ADAPTERS.keys():
        ours = importlib.import_module(f"{__name__}.{_ADAPTERS[package]}")
        adapter: Adapter | None = ours.adapter_for(found)
        if adapter:
            return adapter
    return None


def as_written(found: object) -> object:
    """The Agents SDK leaves a random id on an agent that it runs, which would pass for an edit."""
    if "agents" in guard_imported() and isinstance(found, sys.modules["agents"].Agent):
        return found.clone()
    return found
