"""Moves, payoffs and rules text. Pure."""
