"""Conversations that were logged as lists of messages."""
