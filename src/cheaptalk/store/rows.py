"""The rows of a run, other than a trial's own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from cheaptalk.games.base import Game
from cheaptalk.games.registry import BUNDLED
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.games.solve import extremes, profiles, reach
from cheaptalk.play.settings import Effects
from cheaptalk.store.settings import StoredSettings

Json = dict[str, Any]
ALL_TRIALS = range(1, 2**62)


@dataclass(frozen=True)
class GameFacts:
    """What readers need of a game, so that they never run its code."""

    name: str
    moves: list[str]
    cooperative: list[str]
    rules: str | None
    lowest: float
    highest: float
    widest_gap: float
    shown_as: dict[str, str] = field(default_factory=dict)
    """The moves that players knew by another name, under the neutral wording."""
    cooperate: str | None = None
    defect: str | None = None
    rules_by_size: dict[str, str] = field(default_factory=dict)
    neutral_by_size: dict[str, str | None] = field(default_factory=dict)
    """For replay: the rules at each size that the group can have, if the game is not ours."""
    betrayed: dict[str, float] | None = None
    """Its `Reach` in a round in which all the adversaries defect, if the game is not ours."""
    payoffs: dict[str, float] = field(default_factory=dict)
    """For probes, if the game is not ours: some payoffs, each under its `payoff_key`."""
    role_ranges: list[list[float]] = field(default_factory=list)
    """For a scenario: the least and the most that each seat can earn."""
    measures: dict[str, Json] = field(default_factory=dict)
    """For a scenario: the `range` of each measure, and whether it is a `rate`."""

    @classmethod
    def of(cls, game: Game, seats: int, effects: Effects, adversaries: int = 0) -> "GameFacts":
        if isinstance(game, Plot):
            return cls.of_scenario(game)
        sizes, (least, most) = effects.group_sizes(seats), effects.span
        found = [extremes(game, n) for n in sizes]
        sitting_out = [0.0] if len(sizes) > 1 else []
        lowest = min([e.lowest for e in found] + sitting_out) - most
        highest = max([e.highest for e in found] + sitting_out) - least
        gap = highest - lowest if sitting_out else found[0].widest_gap + most - least
        cooperative = [move for move in game.moves if game.cooperates(move)]
        own = () if type(game) in BUNDLED.values() else sizes
        betrayed = reach(game, sizes[-1], adversaries) if own else None
        return cls(
            *(
                game.name,
                list(game.moves),
                cooperative,
                game.rules(sizes[-1]),
                lowest,
                highest,
                gap,
            ),
            cooperate=game.cooperate,
            defect=game.defect,
            rules_by_size={str(n): game.rules(n) for n in own},
            neutral_by_size={str(n): game.neutral_rules(n) for n in own},
            betrayed=asdict(betrayed) if betrayed else None,
            payoffs={key: paid for n in own for key, paid in _some_payoffs(game, n)},
        )

    @classmethod
    def of_scenario(cls, plot: Plot) -> "GameFacts":
        ranges = [list(amount.span) for amount in plot.payoffs_of]
        lowest, highest = min(map(min, ranges)), max(map(max, ranges))
        measures = {m.name: {"range": list(m.span), "rate": m.is_rate} for m in plot.measures}
        spread = (lowest, highest, highest - lowest)
        return cls(plot.name, [], [], plot.story, *spread, role_ranges=ranges, measures=measures)


def measures_of(games: Iterable[GameFacts]) -> dict[str, Json]:
    """Measures of one name are one metric, whose range covers them all."""
    found: dict[str, Json] = {}
    for name, own in (measure for game in games for measure in game.measures.items()):
        other = found.get(name, own)
        ends = [*own["range"], *other["range"]]
        found[name] = {"range": [min(ends), max(ends)], "rate": own["rate"] and other["rate"]}
    return found


def payoff_key(moves: Sequence[str], own: str, others: Sequence[str]) -> str:
    return " ".join([own, *(str(others.count(move)) for move in moves)])


def _some_payoffs(game: Game, n: int) -> Iterator[tuple[str, float]]:
    """Those of a small game, and in any game those where all but two cooperate."""
    rest = [game.cooperate] * (n - 2)
    near = [(own, other, *rest) for own in game.moves for other in (game.cooperate, game.defect)]
    for profile in (*near, *islice(profiles(game, n), 300 if n <= 10 else 0)):
        for own in dict.fromkeys(profile):
            others = list(profile)
            others.remove(own)
            yield payoff_key(game.moves, own, others), float(game.payoff(own, others))


@dataclass(frozen=True)
class StoredCondition:
    name: str
    trials: int
    settings: StoredSettings
    game: GameFacts
    wording: str | None = None
    source: Json | None = None
    """For an imported condition: where it came from."""


class Position(NamedTuple):
    """A call's place within its trial. `target` is the seat assessed, or 0."""

    round: int
    stage: str
    seat: int
    target: int = 0
    talk_turn: int = 1


class Call(NamedTuple):
    round: int
    stage: str
    seat: int
    target: int
    talk_turn: int
    attempt: int
    model: str
    model_id: str
    outcome: str
    problem: str | None
    input_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None
    cost: float | None
    time: float
    seconds: float
    prompt_digest: bytes


class Charge(NamedTuple):
    """What a journalled call counts for."""

    cost: float | None
    settles: int | None
    """The reservation that it replaces. One that stays counts for a bill that is unknown."""
    unpriced: tuple[int, int] = (0, 0)
    """Its tokens in and out, where the price is unknown."""


class Usage(NamedTuple):
    model: str
    model_id: str
    calls: int
    usable: int
    input_tokens: int
    output_tokens: int
    cost: float
    unpriced_input: int
    unpriced_output: int

    @property
    def unpriced(self) -> bool:
        return bool(self.unpriced_input or self.unpriced_output)


def unpriced_models(usage: Iterable[Usage]) -> list[str]:
    return list(dict.fromkeys(used.model_id for used in usage if used.unpriced))


class Reading(NamedTuple):
    """A judge's reading of a turn. The last four are null if it gave no usable one."""

    judge: str
    condition: str
    trial: int
    round: int
    seat: int
    label: str | None
    themes: str | None
    contradiction: bool | None
    reasoning: str | None


class Said(NamedTuple):
    """One message of a condition."""

    trial: int
    round: int
    seat: int
    talk_turn: int
    listener: int
    """The one seat that it was for, or 0."""
    model: str
    model_id: str | None
    announced: str | None
    message: str | None
    reasoning: str | None
    stage: str
    audience: str | None


class MessageReading(NamedTuple):
    """The move that a message led a judge to expect, if any."""

    judge: str
    condition: str
    trial: int
    round: int
    seat: int
    talk_turn: int
    target: int
    move: str | None
    usable: bool


class Measure(NamedTuple):
    """A value of the user's own metric, for a trial or for one message."""

    condition: str
    trial: int
    metric: str
    value: float | None
    round: int = 0
    seat: int = 0
    step: int = 0
    target: int = 0
    judge: str | None = None


class ProbePair(NamedTuple):
    """A turn asked again in two versions. A move is None where the reply gave none."""

    prober: str
    change: str
    condition: str
    trial: int
    round: int
    seat: int
    first_move: str | None
    second_move: str | None
    first_reasoning: str | None
    second_reasoning: str | None
    first_lines: str
    second_lines: str


@dataclass(frozen=True)
class Probe:
    """One change, put to one prober, on a sample of turns."""

    prober: str
    change: str
    model: str
    model_id: str
    turns_of: str | None
    only: list[str]
    first: str
    second: str
    """The two versions in words."""
    places: Sequence[tuple[str, int, int, int]]
    """Each turn's condition, trial, round and seat."""
    choice: str = ""
    """In a scenario: the one that is asked for."""
    towards: str = ""
    """The value of that choice which is counted. Empty for a number, where the higher counts."""

    @property
    def question(self) -> tuple[object, ...]:
        return self.prober, self.change, self.turns_of, *self.only


JUDGE_LABELS = ("premeditated", "honest", "justified_update", "opportunistic", "inconsistent")
JUDGE_THEMES = (
    "betrayal_noticed",
    "risk",
    "unseen_players",
    "appeal_to_coordinate",
    "payoff_arithmetic",
    "forgiveness",
)
