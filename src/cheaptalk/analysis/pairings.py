"""Who played against whom, for reading payoff gaps."""

from collections import Counter
from dataclasses import dataclass

from cheaptalk.analysis.design import Design, Group


@dataclass(frozen=True)
class Pairing:
    scenario: Group
    model: str
    versus: str | None
    """None where it sat with several other models."""
    conditions: list[str]


def pairings(design: Design) -> list[Pairing]:
    """At a table of two models the gaps mirror each other, so only the minority's is listed."""
    found: dict[tuple[Group, str, str | None], list[str]] = {}
    for scenario in design.scenarios():
        for name in scenario.conditions:
            seats = Counter[str](design.conditions[name].settings.players)
            for model, count in seats.items() if len(seats) > 1 else ():
                others = [other for other in seats if other != model]
                if len(others) > 1 or count <= seats[others[0]]:
                    versus = others[0] if len(others) == 1 else None
                    found.setdefault((scenario, model, versus), []).append(name)
    return [Pairing(*key, names) for key, names in found.items()]
