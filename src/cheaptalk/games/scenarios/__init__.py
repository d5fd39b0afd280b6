"""Games with roles, private facts and steps."""
