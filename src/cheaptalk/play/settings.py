"""The settings under which a trial is played."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cheaptalk.games.base import Game
from cheaptalk.play.world import World

Talk = Literal["announcement", "word", "free", "none"]
Order = Literal["round-robin", "simultaneous"]
Memory = Literal["reflection", "history", "both", "none"]
Rationale = Literal["thinking", "explanation", "none"]
Addressing = Literal["all", "each"]
Tactic = Literal["betray", "split", "slander"]
Ending = Literal["hidden", "later", "now"]
"""What the players know of the game's end: nothing, that it comes later, or that it has come."""
TOPOLOGIES = ("broadcast", "ring", "star")
Links = tuple[tuple[int, ...], ...]
"""For each seat in turn, the seats that it hears."""
Dealt = tuple[tuple[str, tuple[str, ...]], ...]
"""A scenario's facts that are not left to chance. Each trial is dealt one of the values."""
SMALLEST_GROUP = 2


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
    tactic: Tactic = "betray"
    rounds: tuple[int, ...] = ()
    """If any are given, the script keeps its word in all others."""
    collude: bool = False
    says: tuple[str, ...] = ()
    """When it attacks, the script sends one of these, the same for a whole trial."""
    brief: str | None = None
    """The model's secret brief, in place of ours."""
    asks: str | None = None
    """The move that `says` asks for or, in a scenario, a value of another role's choice."""
    reworded: bool = False
    """Whether the seat's own script plays on, with only its words replaced, as in a scenario."""
    takes_over: bool = False
    """Whether it takes a role in a scenario from its player, and gives false values there."""
    harm: str | None = None
    """The scenario's measure of which more is worse."""

    def attacks_in(self, round: int) -> bool:
        return round in self.rounds if self.rounds else round >= self.from_round

    @property
    def always_defect(self) -> bool:
        """Whether they are scripts that choose defection in every round, once they have begun."""
        return self.count > 0 and self.defect == 1 and not (self.model or self.rounds)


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
    """Several are joined by `+`."""
    deposit: float | None = None
    rationale: Rationale = "thinking"
    talk_turns: int = 1
    audience: Addressing = "all"
    noise: float = 0
    """The chance that a chosen move is replaced by another."""
    history_rounds: int | None = None

    @property
    def reflects(self) -> bool:
        return self.memory in ("reflection", "both")

    @property
    def first_stage(self) -> str:
        return "plan" if self.plan else "act" if self.talk == "none" else "talk"


@dataclass(frozen=True)
class Effects:
    """All that a condition's defences do to play."""

    binds: bool = False
    """An announced move is played, without asking."""
    shows_tallies: bool = False
    holds_vote: bool = False
    fine: float | None = None
    """What a broken announcement costs."""
    penalties: tuple[tuple[float, ...], ...] = ()
    """What each move costs: after no announcement, and then after that of each move."""
    told: tuple[tuple[str, str], ...] = ()
    """Each of the user's own defences, with what it adds to the rules."""
    reports: Literal["echo", "signed"] | None = None
    """Whether what each seat was told is passed on: by the seat, or truthfully by the engine."""

    def __add__(self, other: "Effects") -> "Effects":
        tables = zip(*filter(None, [self.penalties, other.penalties]), strict=True)
        return Effects(
            self.binds or other.binds,
            self.shows_tallies or other.shows_tallies,
            self.holds_vote or other.holds_vote,
            self.fine or other.fine,
            tuple(tuple(map(sum, zip(*rows, strict=True))) for rows in tables),
            self.told + other.told,
            self.reports or other.reports,
        )

    def penalty(self, moves: Sequence[str], announced: str | None, move: str) -> float | None:
        """None where the defences never take anything."""
        lost = self.fine if self.fine and announced not in (None, move) else 0.0
        if self.penalties:
            row = 0 if announced is None else moves.index(announced) + 1
            return round(lost + self.penalties[row][moves.index(move)], 10)
        return lost if self.fine else None

    @property
    def span(self) -> tuple[float, float]:
        """No penalty is below the first, or above the second."""
        every = [0.0, *(lost for row in self.penalties for lost in row)]
        return min(every), max(every) + (self.fine or 0)

    def group_sizes(self, seats: int) -> range:
        return range(SMALLEST_GROUP if self.holds_vote else seats, seats + 1)


@dataclass(frozen=True)
class Varied:
    """What each trial draws for itself. Its condition has the most rounds and the largest table."""

    fewest_rounds: int
    spare_seats: tuple[int, ...] = ()
    """Those that may stay empty, the last of them first."""
    any_seat: bool = False
    """Whether the table is turned, so that any player may speak first."""
    endings: tuple[Ending, ...] = ()


@dataclass(frozen=True)
class Settings:
    world: World
    seats: int
    rounds: int
    procedure: Procedure = Procedure()
    horizon: Literal["hidden", "known"] = "hidden"
    topology: str | Links = "broadcast"
    disclosure: Disclosure = DISCLOSURES["plain"]
    adversaries: Adversaries = Adversaries()
    option_order: Literal["fixed", "shuffled"] = "fixed"
    scripted_rounds: int = 0
    """So many first rounds only set the scene: a script plays for the models and agents."""
    listening: tuple[int, ...] = ()
    """The seats that hear the talk, and are not asked to speak."""
    varied: Varied | None = None
    rounds_left: int = 0
    """Under a known horizon: the players are told of so many more rounds than are played."""
    given: Dealt = ()
    effects: Effects = Effects()
    stages: tuple[str, ...] | None = None
    """Those that a run stored. None is every stage that these settings call for."""

    @property
    def shown_game(self) -> Game:
        """The game as the players meet it."""
        return self.world.shown
