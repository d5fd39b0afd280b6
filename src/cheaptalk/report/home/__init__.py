"""All the runs in a folder, and which of them belong together."""
