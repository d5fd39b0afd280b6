"""`scan`: from a log's files to a run with a report."""
