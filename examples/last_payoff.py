"""A metric of your own. In a study:

metrics:
  last_payoff: {from: "python:last_payoff:last_payoff", range: [-10, 10]}
"""

import polars as pl


def last_payoff(turns: pl.DataFrame) -> float | None:
    """What the players earned on average in the last round, leaving out adversaries."""
    last = turns.filter(pl.col("round") == pl.col("round").max(), ~pl.col("adversary"))
    return last["payoff"].mean()
