"""A run's SQLite file. All SQL is here."""
