"""The one way to ask a model, for players and judge alike: journal, limits, retries, budget."""
