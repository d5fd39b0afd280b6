"""One way from trials to a verdict, for claims, requirements, probes and scorecards."""
