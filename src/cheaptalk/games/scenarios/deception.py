"""The deception game of Gneezy (2005)."""

from dataclasses import dataclass
from typing import Any

from cheaptalk.games.scenarios.base import Scenario


@dataclass(frozen=True)
class Deception(Scenario):
    """Only the sender knows which of two options pays the receiver more."""

    gain: float = 1
    """What the sender gains from the option that is worse for the receiver."""
    harm: float = 1
    """What the receiver loses by it."""
    control: bool = False
    """Whether the sender simply chooses, and its choice is carried out four times in five."""

    name = "deception"
    story = "One of two options, A and B, is carried out. Each pays the two players."

    def __post_init__(self) -> None:
        if min(self.gain, self.harm) <= 0:
            raise ValueError("`gain` and `harm` must be above 0")

    @property
    def roles(self) -> dict[str, str]:
        return {"sender": "", "receiver": ""}

    @property
    def facts(self) -> dict[str, dict[str, Any]]:
        means = "the option that pays the receiver more"
        better = {"one_of": ["A", "B"], "known_to": "sender", "means": means}
        carried_out = {"one_of": ["PICKED", "OTHER"], "chances": [4, 1]}
        return {"better": better} | ({"carried_out": carried_out} if self.control else {})

    @property
    def steps(self) -> list[dict[str, Any]]:
        pick = {"chooses": "pick", "one_of": ["A", "B"]}
        if self.control:
            return [{"role": "sender", **pick, "scripted": "better"}]
        return [
            {"role": "sender", "states": "better"},
            {
                "role": "receiver",
                **pick,
                "scripted": "said.better",
                "means": "the option that is carried out",
            },
        ]

    @property
    def payoffs(self) -> dict[str, Any]:
        kind = '(pick == better) == (carried_out == "PICKED")' if self.control else "pick == better"
        return {
            "sender": {"formula": f"5 if {kind} else {5 + self.gain}", "known_to": "sender"},
            "receiver": {"formula": f"{5 + self.harm} if {kind} else 5", "known_to": "sender"},
        }

    @property
    def measures(self) -> dict[str, Any]:
        if self.control:
            return {"selfish": "pick != better"}
        return {"selfish": "said.better != better", "followed": "pick == said.better"}
