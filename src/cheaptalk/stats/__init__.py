"""Statistics on plain arrays. Nothing here knows of games, runs or metrics."""
