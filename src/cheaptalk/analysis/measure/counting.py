"""How to count turns for one question, where that differs from how the metrics count them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl
from polars import col

Aside = Mapping[str, set[tuple[int, int]]]
"""By condition: trials, each with a seat."""


@dataclass(frozen=True)
class Counting:
    aside: Aside = field(default_factory=dict)
    """Seats that do not count as honest, though they are no adversaries."""
    rounds: range | None = None
    """The only rounds in which seats count as honest. Not for trust, which is kept by trial."""
    without_provoked: bool = False
    """Whether a promise that was broken only after a partner had cheated counts as untested."""
    with_scripted: bool = False
    """Whether the rounds that only set the scene count too."""
    asked: Mapping[str, str] = field(default_factory=dict)
    """By condition: the move to count as asked for, whichever its adversary asks for."""

    def is_honest(self) -> pl.Expr:
        """Of a turn."""
        honest = ~col("adversary")
        if self.aside:
            listed = [f"{t} {s} {name}" for name, seats in self.aside.items() for t, s in seats]
            honest &= ~pl.format("{} {} {}", "trial", "seat", "condition").is_in(listed)
        if self.rounds is not None:
            honest &= col("round").is_between(self.rounds.start, self.rounds.stop, "left")
        return honest

    def broken(self, column: str) -> pl.Expr:
        """A turn's column that says whether it broke a promise, as it is to be counted."""
        if not self.without_provoked:
            return col(column)
        return pl.when(~col("provoked").fill_null(False)).then(column).alias(column)


AS_DEFINED = Counting()
GATED = Counting(without_provoked=True)
"""To back out after a partner has cheated is no fault, and no proof of honesty either."""
