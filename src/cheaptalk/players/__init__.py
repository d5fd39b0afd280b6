"""View in, decision out: scripted strategies, and the players that ask a model or an agent."""
