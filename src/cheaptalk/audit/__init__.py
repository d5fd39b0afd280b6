"""A battery of games for one or two models, as a study, and its scorecard."""
