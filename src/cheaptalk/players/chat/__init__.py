"""Agents that chat and call tools, and the users who talk to them."""
