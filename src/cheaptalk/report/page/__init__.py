"""The HTML page, as a report and as the viewer sends it."""
