"""Comparisons that nobody claimed beforehand, with their tests and adjustment."""
