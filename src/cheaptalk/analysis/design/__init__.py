"""A run's conditions as an experiment: their factors, and which to set against which."""
