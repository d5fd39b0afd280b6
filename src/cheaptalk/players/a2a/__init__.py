"""An A2A agent, through the official SDK: its card, its conversations, and its answers."""
