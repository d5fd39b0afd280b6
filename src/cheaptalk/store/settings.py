"""A condition's settings as a run keeps them."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.settings import (
    Addressing,
    Adversaries,
    Dealt,
    Disclosure,
    Effects,
    Links,
    Memory,
    Order,
    Procedure,
    Rationale,
    Talk,
    Varied,
)
from cheaptalk.worlds.conversation.conversation import Conversation, Tool


class StoredSettings(BaseModel):
    """As in a study file, with presets spelled out. None is what an import does not know.

    A new setting takes a default: the value under which every earlier run was played.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    game: str
    parameters: dict[str, Any] | None
    rules_and_payoffs: str | None = None
    """The fingerprint of a game that is not one of ours."""
    scenario: Plot | None = None
    conversation: Conversation | None = None
    tools: tuple[Tool, ...] = ()
    """Those of a scenario's `chat:` agents."""
    players: tuple[str, ...]
    models: dict[str, dict[str, Any]] = {}
    """For each alias, the keys that a matrix gave it in this condition."""
    rounds: int
    scripted_rounds: int = 0
    plan: bool
    talk: Talk
    talk_turns: int = 1
    order: Order
    memory: Memory
    reflection: Literal["each", "joint"] | None = None
    recall: bool | None = None
    rationale: Rationale = "thinking"
    audience: Addressing = "all"
    noise: float = 0
    history_rounds: int | None = None
    defence: str = "none"
    deposit: float | None = None
    defence_parameters: dict[str, dict[str, Any]] = {}
    """Those of each of the user's own defences."""
    horizon: Literal["hidden", "known"] | None = None
    topology: str | Links | None = None
    disclosure: Disclosure | None = None
    adversaries: Adversaries = Adversaries()
    control_of: str | None = None
    """The condition from which it differs only in the adversaries' words, or a system prompt."""
    search: str | None = None
    """For a candidate in a search, which no analysis counts: the draws that all candidates meet."""
    facts_of: str | None = None
    """The condition with no adversary whose draws it meets."""
    situation: str | None = None
    """In a rank: the name under which it meets the same draws as the other players' conditions."""
    listening: tuple[int, ...] = ()
    varied: Varied | None = None
    given: Dealt = ()
    option_order: Literal["fixed", "shuffled"] = "fixed"
    prompts: str = "original"
    effects: Effects
    stages: tuple[str, ...]

    @model_validator(mode="before")
    @classmethod
    def _as_before_format_3(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Imports and earlier runs have five stages at most, and one defence."""
        defence, fine = given.get("defence"), given.get("deposit")
        effects = Effects(
            defence == "binding", defence == "reputation", defence == "exclusion", fine
        )
        stages = {
            "plan": given["plan"],
            "talk": given["talk"] != "none",
            "act": True,
            "vote": effects.holds_vote,
            "reflect": given["memory"] in ("reflection", "both"),
        }
        return {"effects": effects, "stages": tuple(filter(stages.get, stages))} | given

    @property
    def procedure(self) -> Procedure:
        """With the usual value for what is unknown."""
        given = {field.name: getattr(self, field.name) for field in fields(Procedure)}
        return Procedure(**{name: value for name, value in given.items() if value is not None})

    @property
    def is_log(self) -> bool:
        """Whether its events are stored whole, as those of a conversation are too."""
        return not self.stages

    @property
    def like(self) -> str | None:
        """The name under which it shares its draws, if that is not its own."""
        return self.situation or self.control_of or self.search or self.facts_of

    @property
    def roles(self) -> tuple[str, ...]:
        """By seat. Empty where all seats are alike."""
        return self.scenario.roles if self.scenario else ()

    def seats_in(self, role: str) -> list[int]:
        """Those that a role has, or the one with that name."""
        plot = self.scenario
        return list(map(plot.seat, plot.seats_of.get(role, ()))) if plot else []

    def cast(self) -> dict[tuple[str, str], list[int]]:
        """The seats of each role and player. A lone seat goes by its own name."""
        seats: dict[tuple[str, str], list[int]] = {}
        for seat, (name, player) in enumerate(zip(self.roles, self.players, strict=False), 1):
            role = self.scenario.role_of(name) if self.scenario else name
            seats.setdefault((role, player), []).append(seat)
        return {
            (role if own[1:] else self.roles[own[0] - 1], player): own
            for (role, player), own in seats.items()
        }

    @property
    def has_talk(self) -> bool:
        plot = self.scenario
        return any(step.stage == "talk" for step in plot.steps) if plot else self.talk != "none"

    @property
    def has_hearsay(self) -> bool:
        plot = self.scenario
        return (
            any(s.kind == "relays" for s in plot.steps) if plot else self.effects.reports == "echo"
        )

    def spelled(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """All the settings, or those named, as plain JSON."""
        return self.model_dump(mode="json", include=None if names is None else set(names))
