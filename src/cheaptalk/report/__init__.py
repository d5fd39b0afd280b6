"""Metrics and turns in; the HTML page, figures and tables out."""
