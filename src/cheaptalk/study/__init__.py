"""The study file: its schema, its expansion into conditions, and the bundled studies."""
