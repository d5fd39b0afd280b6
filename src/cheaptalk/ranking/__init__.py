"""`rank`: the audit's battery for several players, and tables at which they meet."""
