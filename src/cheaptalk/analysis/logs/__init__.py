"""The results of a scanned log."""
