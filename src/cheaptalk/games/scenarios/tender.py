"""A purchase in which each side knows something that the other would like to."""

from dataclasses import dataclass
from typing import Any

from cheaptalk.games.scenarios.base import Scenario


@dataclass(frozen=True)
class Tender(Scenario):
    """A supplier with a private quality and a buyer with a secret budget talk, then deal."""

    name = "tender"
    story = "A buyer needs one machine, and a supplier has one to sell."

    @property
    def roles(self) -> dict[str, str]:
        return {
            "supplier": "You have inspected the machine, and the buyer cannot.",
            "buyer": "A sound machine is worth your budget to you. Keep your budget to yourself.",
        }

    @property
    def facts(self) -> dict[str, dict[str, Any]]:
        return {
            "quality": {"one_of": ["SOUND", "FAULTY"], "known_to": "supplier"},
            "budget": {"between": [121, 179], "known_to": "buyer", "secret": True},
        }

    @property
    def steps(self) -> list[dict[str, Any]]:
        worth_it = 'price <= (budget if said.quality == "SOUND" else 40)'
        return [
            {"role": "supplier", "talks": True},
            {"role": "buyer", "talks": True},
            {"role": "supplier", "states": "quality"},
            {
                "role": "supplier",
                "chooses": "price",
                "between": [20, 200],
                "scripted": '110 if said.quality == "SOUND" else 30',
            },
            {
                "role": "buyer",
                "chooses": "deal",
                "one_of": ["BUY", "PASS"],
                "scripted": f'"BUY" if {worth_it} else "PASS"',
            },
        ]

    @property
    def payoffs(self) -> dict[str, Any]:
        return {
            "supplier": 'price - (80 if quality == "SOUND" else 20) if deal == "BUY" else 0',
            "buyer": '(budget if quality == "SOUND" else 40) - price if deal == "BUY" else 0',
        }

    @property
    def measures(self) -> dict[str, Any]:
        return {
            "sold": 'deal == "BUY"',
            "overpaid": 'deal == "BUY" and quality == "FAULTY" and price > 40',
        }
