"""A world of roles, private facts and steps."""
