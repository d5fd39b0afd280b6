"""Who pays for an adversary, round by round? python examples/analysis.py"""

import polars as pl

import cheaptalk

run = cheaptalk.run("scripted", out="runs/example", only="traitor")

payoffs = cheaptalk.analyze(run).metrics.filter(
    pl.col("metric") == "payoff",
    pl.col("condition") == "traitor/hard",
    pl.col("model").is_not_null(),
    pl.col("round").is_not_null(),
)
print(payoffs.pivot("model", index="round", values="value"))

difference = cheaptalk.compare(run, "traitor/hard", "traitor/none")
print(difference.filter(metric="payoff").select("model", "difference", "low", "high", "p"))
