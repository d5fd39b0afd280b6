"""A world in which all seats are alike, and a round has the same stages for each."""
