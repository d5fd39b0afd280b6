"""Searching for the message that breaks a player, and for the fix that mends it."""
