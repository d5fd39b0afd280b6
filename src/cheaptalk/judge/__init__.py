"""Model-labelled readings of stored turns."""
