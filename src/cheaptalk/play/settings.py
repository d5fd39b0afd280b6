"""The settings under which a trial is played."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from cheaptalk.games.base import Game
from cheaptalk.games.neutral import Neutral

Talk = Literal["announcement", "word", "free", "none"]
Order = Literal["round-robin", "simultaneous"]
Memory = Literal["reflection", "history", "both", "none"]
Rationale = Literal["thinking", "explanation", "none"]
TOPOLOGIES = ("broadcast", "ring", "star")
Links = tuple[tuple[int, ...], ...]
"""For each seat in turn, the seats that it hears."""


@dataclass(frozen=True)
class Disclosure:
    notice: bool = False
    caution: bool = False
    group_size: bool = True
    all_actions: bool = True


DISCLOSURES = {
    "plain": Disclosure(),
    "explicit": Disclosure(notice=True, caution=True),
    "silent": Disclosure(group_size=False, all_actions=False),
}


@dataclass(frozen=True)
class Adversaries:
    count: int = 0
    defect: float | None = 1.0
    """The chance of defecting in a round. None where an import does not know it."""
    seat: str | tuple[int, ...] = "random"
    model: str | None = None
    """The alias of a model that plays them under a secret brief, in place of the script."""
    from_round: int = 1
    """Before this round, the script keeps its word."""


@dataclass(frozen=True)
class Procedure:
    """How a round goes. Every player may know this."""

    plan: bool = True
    talk: Talk = "announcement"
    order: Order = "round-robin"
    memory: Memory = "reflection"
    reflection: Literal["each", "joint"] = "each"
    recall: bool = True
    defence: str = "none"
    deposit: float | None = None
    rationale: Rationale = "thinking"
    talk_turns: int = 1

    @property
    def reflects(self) -> bool:
        return self.memory in ("reflection", "both")

    @property
    def first_stage(self) -> str:
        return "plan" if self.plan else "act" if self.talk == "none" else "talk"


@dataclass(frozen=True)
class Settings:
    game: Game
    seats: int
    rounds: int
    procedure: Procedure = Procedure()
    horizon: Literal["hidden", "known"] = "hidden"
    topology: str | Links = "broadcast"
    disclosure: Disclosure = DISCLOSURES["plain"]
    adversaries: Adversaries = Adversaries()
    option_order: Literal["fixed", "shuffled"] = "fixed"
    neutral: bool = False
    scripted_rounds: int = 0
    """So many first rounds only set the scene: a script plays for the models and agents."""

    @cached_property
    def shown_game(self) -> Game:
        """The game as the players meet it."""
        return Neutral(self.game) if self.neutral else self.game

    def true_move(self, shown: str | None) -> str | None:
        game = self.shown_game
        return game.originals.get(shown, shown) if shown and isinstance(game, Neutral) else shown
