"""Finding the statements of episodes whose events are stored whole, by rule and by a model."""
