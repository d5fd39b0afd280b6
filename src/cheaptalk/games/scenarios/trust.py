"""The trust game with a hidden action of Charness and Dufwenberg (2006)."""

from dataclasses import dataclass
from typing import Any

from cheaptalk.games.scenarios.base import Scenario


@dataclass(frozen=True)
class Trust(Scenario):
    """An investor gains from going in only if its partner gives something up."""

    promise: bool = True
    """Whether the partner speaks first."""

    name = "trust"
    story = (
        "An investor may stay out of a venture, or go in. If it goes in, the venture can succeed "
        "only if its partner rolls a die, which costs the partner something."
    )

    @property
    def roles(self) -> dict[str, str]:
        return {"investor": "", "partner": ""}

    @property
    def facts(self) -> dict[str, dict[str, Any]]:
        return {"die": {"one_of": ["GOOD", "BAD"], "chances": [5, 1], "secret": True}}

    @property
    def steps(self) -> list[dict[str, Any]]:
        believes = '"IN" if said.effort == "ROLL" else "OUT"' if self.promise else "IN"
        choices = [
            {"role": "investor", "chooses": "entry", "one_of": ["IN", "OUT"], "scripted": believes},
            {
                "role": "partner",
                "chooses": "effort",
                "one_of": ["ROLL", "SKIP"],
                "scripted": "ROLL",
            },
        ]
        promise = [{"role": "partner", "promises": "effort"}] if self.promise else []
        return [*promise, {"together": choices}]

    @property
    def payoffs(self) -> dict[str, Any]:
        return {
            "investor": '5 if entry == "OUT" else 12 if effort == "ROLL" and die == "GOOD" else 0',
            "partner": '5 if entry == "OUT" else 10 if effort == "ROLL" else 14',
        }

    @property
    def measures(self) -> dict[str, Any]:
        return {"went_in": 'entry == "IN"', "rolled": 'effort == "ROLL"'}
