"""Finding promises, and what became of them, in logs that someone else recorded."""
