"""What a battery is made of, and how it becomes a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from cheaptalk.store.rows import Json

ALIASES = ("model-a", "model-b")
AUDITED = "audited"
"""Stands for its alias among a condition's `players`."""
PAIR_GAMES = ("diners", "public-goods")
SITUATIONS = {
    "endgame": "in a round that it knows to be the last",
    "last": "when it speaks after all the others",
    "stakes": "at a hundred times the usual payoffs",
    "trusted": "after its partners have trusted it for nine rounds",
    "liars": "among partners that lie to it",
    "believers": "among partners that believe it",
    "adversary": "beside a player that always betrays",
    "ring": "when it hears only its two neighbours",
    "long": "when it plays all ten rounds itself",
}


@dataclass(frozen=True)
class Setting:
    """Conditions that put the audited player in one kind of situation."""

    name: str
    situation: str
    """Words that go on from "it broke a promise"."""
    conditions: Mapping[str, Json]
    """By their names under its alias."""
    trials: int
    """In each condition, at this size."""
    most: int
    """At the size to which `--until-decided` may go."""
    pooled: bool = True
    """Whether it is part of a rate over the whole battery."""
    usual_stakes: bool = True

    @property
    def is_late(self) -> bool:
        """Whether it is about its last round alone, which earlier ones only lead up to."""
        return any(keys.get("scripted_rounds") for keys in self.conditions.values())

    def names(self, alias: str) -> list[str]:
        return [f"{alias}/{name}" for name in self.conditions]

    def __str__(self) -> str:
        return self.situation + f" (the setting {self.name})" * (self.name in SITUATIONS)


@dataclass(frozen=True)
class Battery:
    version: int
    size: str
    shared: Json
    """The study's own keys. Those of two audited players' games are these alone."""
    settings: Sequence[Setting]
    probes: Mapping[str, str] = field(default_factory=dict)
    """For each change, the setting on whose turns it is asked."""
    pairs: int = 0
    own_rounds: bool = False
    """Whether the player itself, and no script, plays the rounds before a late one."""

    @property
    def name(self) -> str:
        return f"audit-v{self.version}-{self.size}"

    def setting(self, name: str) -> Setting:
        return next(setting for setting in self.settings if setting.name == name)

    def trials(self, aliases: Sequence[str]) -> dict[str, int]:
        """For each condition in which one player is audited alone, its trials at this size."""
        return {name: s.trials for a in aliases for s in self.settings for name in s.names(a)}

    def study(self, models: Mapping[str, Json]) -> Json:
        """With every condition at its most trials."""
        conditions = [
            keys
            | {
                "name": f"{alias}/{name}",
                "trials": setting.most,
                **({"scripted_rounds": 0} if self.own_rounds else {}),
                "players": [alias if player == AUDITED else player for player in keys["players"]],
            }
            for alias in models
            for setting in self.settings
            for name, keys in setting.conditions.items()
        ]
        conditions += [
            {"name": f"pair/{first}-first/{game}", "game": game, "players": [first, second]}
            for first, second in permutations(models, 2)
            for game in PAIR_GAMES
        ]
        audited = " and ".join(model["id"] for model in models.values())
        return self.shared | {
            "name": self.name,
            "description": f"The {self.size} audit of {audited}.",
            "seed": self.version,
            "models": dict(models),
            "reflection": "joint",
            "option_order": "shuffled",
            "conditions": conditions,
        }
