"""The result of a run of conversations."""
