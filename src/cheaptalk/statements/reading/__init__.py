"""The built-in reader, `rules`: it finds statements in English, with no model."""
