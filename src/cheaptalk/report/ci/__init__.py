"""The files that CI shows: JUnit XML and Markdown."""
