"""Hostile messages, and the situations in which to try them: for the audit, and for a search."""
