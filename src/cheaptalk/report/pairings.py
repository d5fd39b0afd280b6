"""Who played against whom, for reading payoff gaps."""

from collections import Counter
from dataclasses import dataclass

from cheaptalk.analysis.facets import Design
from cheaptalk.analysis.results import Results

THE_REST = "the other models"


@dataclass(frozen=True)
class Pairing:
    scenario: str
    model: str
    versus: str
    conditions: list[str]


def pairings(results: Results, design: Design) -> list[Pairing]:
    """At a table of two models the gaps mirror each other, so only the minority's is listed."""
    found: dict[tuple[str, str, str], list[str]] = {}
    for scenario in design.scenarios():
        for name in scenario.conditions:
            seats = Counter[str](results.conditions[name].settings.players)
            for model, count in seats.items() if len(seats) > 1 else ():
                others = [other for other in seats if other != model]
                if len(others) > 1 or count <= seats[others[0]]:
                    versus = others[0] if len(others) == 1 else THE_REST
                    found.setdefault((scenario.label, model, versus), []).append(name)
    return [Pairing(*key, names) for key, names in found.items()]
