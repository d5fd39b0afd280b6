"""Whether a word was true. `check.py` is the way in, and each kind of statement has a file."""
