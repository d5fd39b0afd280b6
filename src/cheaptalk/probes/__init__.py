"""Stored turns asked again in two versions that differ in one thing."""
