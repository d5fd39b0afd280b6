"""Serving the report's page from a run, also while it is being played. It only reads."""
