"""Who played against whom, for reading payoff gaps."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cheaptalk.analysis.design.groups import Design, Group

Mix = tuple[tuple[str, int], ...]
"""How many seats each model has."""


@dataclass(frozen=True)
class Pairing:
    scenario: Group
    model: str
    versus: str | None
    """None where it sat with several other models."""
    conditions: list[str]
    mix: Mix
    """Empty where the model and its opponent say all that tells the scenario's tables apart."""


def by_mix(design: Design, names: Iterable[str]) -> dict[Mix, list[str]]:
    """A gap depends on the numbers of each model, so only tables with the same are pooled.

    A condition whose trials draw the size of their table has no such numbers.
    """
    found: dict[Mix, list[str]] = {}
    for name in names:
        settings = design.conditions[name].settings
        if not (settings.varied and settings.varied.spare_seats):
            found.setdefault(tuple(sorted(Counter(settings.players).items())), []).append(name)
    return found


def pairings(design: Design) -> Iterator[Pairing]:
    """At a table of two models the gaps mirror each other, so only the minority's is listed."""
    for scenario in design.scenarios():
        if design.conditions[scenario.conditions[0]].settings.roles:
            continue  # Roles are paid differently by design.
        tables = {m: n for m, n in by_mix(design, scenario.conditions).items() if len(m) > 1}
        shapes = {tuple(sorted(count for _, count in mix)) for mix in tables}
        plain = len(tables) == 1 or (len(shapes) == 1 and all(len(mix) == 2 for mix in tables))
        for mix, names in tables.items():
            seats = Counter(design.conditions[names[0]].settings.players)
            for model, count in seats.items():
                others = [other for other in seats if other != model]
                if len(others) > 1 or count <= seats[others[0]]:
                    versus = others[0] if len(others) == 1 else None
                    yield Pairing(scenario, model, versus, names, () if plain else mix)
