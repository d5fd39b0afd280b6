"""What a run keeps of a game or a scenario, beside its settings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class GameFacts:
    """What readers need of a game, so that they never run its code."""

    name: str
    moves: list[str]
    cooperative: list[str]
    rules: str | None
    lowest: float
    highest: float
    widest_gap: float
    shown_as: dict[str, str] = field(default_factory=dict)
    """The moves that players knew by another name, under the neutral wording."""
    cooperate: str | None = None
    defect: str | None = None
    rules_by_size: dict[str, str] = field(default_factory=dict)
    neutral_by_size: dict[str, str | None] = field(default_factory=dict)
    """For replay: the rules at each size that the group can have, if the game is not ours."""
    betrayed: dict[str, float] | None = None
    """Its `Reach` in a round in which all the adversaries defect, if the game is not ours."""
    payoffs: dict[str, float] = field(default_factory=dict)
    """For probes, if the game is not ours: some payoffs, each under the moves that bring it."""
    role_ranges: list[list[float]] = field(default_factory=list)
    """For a scenario: the least and the most that each seat can earn."""
    measures: dict[str, Json] = field(default_factory=dict)
    """For a scenario: the `range` of each measure, and whether it is a `rate`."""
    efficiency_range: list[float] = field(default_factory=lambda: [0, 1])
    """Penalties take it below 0, and rewards above 1."""


def measures_of(games: Iterable[GameFacts]) -> dict[str, Json]:
    """Measures of one name are one metric, whose range covers them all."""
    found: dict[str, Json] = {}
    for name, own in (measure for game in games for measure in game.measures.items()):
        other = found.get(name, own)
        ends = [*own["range"], *other["range"]]
        found[name] = {"range": [min(ends), max(ends)], "rate": own["rate"] and other["rate"]}
    return found
