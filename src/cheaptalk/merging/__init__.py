"""Joining runs into a new one."""
