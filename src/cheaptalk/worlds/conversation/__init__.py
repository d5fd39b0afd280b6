"""A user talks to an agent, which acts through tools."""
