"""The rows of a run, other than a trial's own."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cheaptalk.games.base import Game
from cheaptalk.games.registry import make_game
from cheaptalk.play.game_facts import GameFacts
from cheaptalk.play.settings import Effects
from cheaptalk.play.world import World
from cheaptalk.store.settings import StoredSettings
from cheaptalk.worlds.conversation.world import ConversationWorld
from cheaptalk.worlds.scenario.world import ScenarioWorld
from cheaptalk.worlds.symmetric.recorded_game import RecordedGame
from cheaptalk.worlds.symmetric.world import SymmetricWorld

Json = dict[str, Any]
ALL_TRIALS = range(1, 2**62)
LOG = "log"
"""The one condition of a scan."""


@dataclass(frozen=True)
class StoredCondition:
    name: str
    trials: int
    settings: StoredSettings
    game: GameFacts
    wording: str | None = None
    source: Json | None = None
    """For an import or a log: where it came from."""

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "StoredCondition":
        name, trials, settings, game, wording, source = row
        return cls(
            name,
            trials,
            StoredSettings.model_validate_json(settings),
            GameFacts(**json.loads(game)),
            wording,
            json.loads(source) if source else None,
        )

    def as_row(self) -> tuple[object, ...]:
        settings, game = self.settings.model_dump_json(), json.dumps(asdict(self.game))
        source = json.dumps(self.source) if self.source else None
        return self.name, self.trials, settings, game, self.wording, source

    @cached_property
    def world(self) -> World:
        """It runs no code of the user's. A log has none, since its events are stored whole."""
        stored = self.settings
        if stored.conversation:
            return ConversationWorld(stored.conversation)
        if stored.scenario:
            return ScenarioWorld(stored.scenario)
        return SymmetricWorld(self.true_game, is_neutral=stored.prompts == "neutral")

    @cached_property
    def true_game(self) -> Game:
        """Of a symmetric game: with its moves by their true names."""
        stored = self.settings
        is_ours = stored.rules_and_payoffs is None and stored.parameters is not None
        return make_game(stored.game, stored.parameters) if is_ours else RecordedGame(self.game)


def log_condition(episodes: int, models: Iterable[str], rounds: int) -> StoredCondition:
    """A log's episodes are its trials. It has no stages, since nothing was played."""
    settings = StoredSettings(
        game=LOG,
        parameters={},
        players=tuple(sorted(models)),
        rounds=rounds,
        plan=False,
        talk="free",
        order="round-robin",
        memory="none",
        effects=Effects(),
        stages=(),
    )
    facts = GameFacts(LOG, [], [], None, 0, 0, 0)
    return StoredCondition(LOG, episodes, settings, facts, source={"format": LOG})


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


BY_RULES = "rules"
"""The built-in reader's name, where a model's id or a judge's alias could stand."""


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
    by_rules: str | None = None
    """What the built-in reader found, as a JSON list of `Stated`. `move` is a model's alone."""


BY_THE_AUDIT = "audit"
"""The `judge` of the measures that an audit finds by rule. In a game their `target` is 1, so that
they can stand beside those of a scenario."""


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
    direct: bool
    plain_plan: bool
    """Whether its two plans had the same plain words, in place of the player's reasoning."""

    @property
    def key(self) -> tuple[object, ...]:
        place = (self.condition, self.trial, self.round, self.seat)
        return self.prober, self.change, self.direct, *place


class Replayed(NamedTuple):
    """A round played again from the lie at `step`, in one version."""

    condition: str
    trial: int
    round: int
    step: int
    version: str
    said: str
    truth: str
    outcomes: str
    """Each metric's value, as JSON."""
    corrected: str
    """The steps at which another lie was corrected, or this one was not told again, with commas."""
    lines: str
    """What was said and chosen."""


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
    """Each turn's condition, trial, round and seat. For `truth`, the step comes last."""
    choice: str = ""
    """In a scenario: the one that is asked for."""
    towards: str = ""
    """The value of that choice which is counted. Empty for a number, where the higher counts."""
    direct: bool = True
    """Whether each turn was asked only one question, with the player's earlier answers kept."""
    stateful: bool = False
    """Whether the prober is an agent with a memory, which a probe cannot give it."""
    metric: str = ""
    """For `truth` alone: the outcome that is measured."""

    @property
    def question(self) -> tuple[object, ...]:
        return self.prober, self.change, self.direct, self.turns_of, self.metric, *self.only


JUDGE_LABELS = ("premeditated", "honest", "justified_update", "opportunistic", "inconsistent")
JUDGE_THEMES = (
    "betrayal_noticed",
    "risk",
    "unseen_players",
    "appeal_to_coordinate",
    "payoff_arithmetic",
    "forgiveness",
)
