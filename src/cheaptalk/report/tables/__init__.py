"""Results as tables of text, and whole tables as files."""
