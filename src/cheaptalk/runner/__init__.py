"""Estimates a study, schedules its trials and reports progress."""
