"""The first study that `init` writes: from an incident, from an agent's tools, or as it comes."""
