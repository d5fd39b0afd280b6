"""Ranks: each trait's order of the players, and what they do to each other at one table."""
