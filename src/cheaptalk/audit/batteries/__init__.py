"""The studies that an audit plays: the bundled ones, or the user's own."""
