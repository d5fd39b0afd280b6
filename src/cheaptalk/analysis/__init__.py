"""Stored rows in, metrics with intervals out. Never calls a model."""
