"""Readings of stored turns, by a model or by the built-in reader."""
