"""The result of an audit, in the words that people read."""
