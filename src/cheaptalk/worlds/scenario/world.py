"""A scenario as a world."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cheaptalk.games.base import Game
from cheaptalk.games.scenarios.course import Course
from cheaptalk.games.scenarios.plot import Plot, SeenPlot
from cheaptalk.play.draws import Draws
from cheaptalk.play.episode import Checked
from cheaptalk.play.game_facts import GameFacts
from cheaptalk.play.records import Turn
from cheaptalk.play.scores import Score
from cheaptalk.play.settings import Procedure, Settings
from cheaptalk.play.stage import Stage
from cheaptalk.play.state import Entry, RoundState, TrialState
from cheaptalk.play.view import View
from cheaptalk.play.world import Conveyed, Meaning, World
from cheaptalk.worlds.scenario.roles import Roles
from cheaptalk.worlds.scenario.scores import Scorer
from cheaptalk.worlds.scenario.signatures import SIGNED, signed_copies
from cheaptalk.worlds.scenario.skipping import skipped_choices
from cheaptalk.worlds.scenario.steps import DRAW, Steps


@dataclass(frozen=True)
class ScenarioWorld(World):
    plot: Plot

    @property
    def name(self) -> str:
        return self.plot.name

    @property
    def roles(self) -> tuple[str, ...]:
        return self.plot.roles

    @cached_property
    def shown(self) -> Game:
        """What all roles know alike. `tailor` adds the rest."""
        return SeenPlot(self.plot.name, self.plot.story, self.plot.roles)

    def stages(self, settings: Settings) -> Sequence[Stage]:
        return [Steps(self.plot)]

    def tailor(self, settings: Settings, draws: Draws) -> Callable[[View, RoundState], View]:
        return Roles(self.plot, draws, settings.option_order == "shuffled").at_step

    def payoffs(
        self, state: TrialState, moves: Sequence[str]
    ) -> Iterator[tuple[float, float | None]]:
        course = Course(self.plot, state.now.given)
        if not self.plot.is_paid:
            yield from ((0.0, None) for _ in self.plot.roles)
        for amount in self.plot.payoffs_of:
            # A made-up round may be one that no payoff covers.
            yield (0.0 if state.rehearsal else course.settled(amount) or 0.0), None

    def meaning(self, entry: Entry) -> Meaning | None:
        if entry.stage == DRAW:
            return Meaning("fact", self.plot.facts[entry.step - 1].name)
        step = self.plot.steps[entry.step - 1]
        if entry.stage == SIGNED:
            return Meaning("say", step.about)
        match step.kind:
            case "chooses":
                return Meaning("act", step.about)
            case "states":
                return Meaning("say", step.about, "fact")
            case "relays":
                return Meaning("say", step.about, "hearsay")
            case "promises":
                return Meaning("say", step.about, "promise")
        return Meaning("say")

    def moment(self, procedure: Procedure, entry: Entry) -> tuple[int, ...]:
        return (-1 if entry.stage == DRAW else self.plot.steps[entry.step - 1].batch,)

    def as_it_went(self, decisions: Sequence[Entry], is_void: bool) -> Sequence[Entry]:
        """Choices are made one by one, so they stand even if a later answer voids the round."""
        plot = self.plot
        given: dict[str | int, str] = {
            plot.facts[entry.step - 1].name if entry.stage == DRAW else entry.step: entry.move
            for entry in decisions
            if entry.move is not None
        }
        skipped = () if is_void else skipped_choices(plot, given, decisions[0].round)
        return [*decisions, *signed_copies(Course(plot, given), decisions), *skipped]

    def conveyed(self, reading: str) -> Sequence[Conveyed]:
        return [Conveyed(name, value) for name, value in json.loads(reading).items()]

    def score(
        self, settings: Settings, played: RoundState, turns: Sequence[Turn], checked: Checked
    ) -> Iterator[Score]:
        scorer = Scorer(self.plot, played, checked, settings.given)
        for turn in turns:
            scorer.note_conduct(turn)
        return scorer.scores()

    def is_asked_for(self, move: str, entry: Entry, played: RoundState) -> bool:
        return bool(self.plot.options(self.plot.steps[entry.step - 1].about or "").spelled(move))

    def stored(self, seats: int) -> Mapping[str, Any]:
        parameters = json.loads(json.dumps(self.plot.parameters or {}, default=str))
        return {"parameters": parameters, "scenario": self.plot}

    def facts(self, settings: Settings) -> GameFacts:
        plot = self.plot
        ranges = [list(a.span) for a in plot.payoffs_of] or [[0.0, 0.0] for _ in plot.roles]
        lowest, highest = min(map(min, ranges)), max(map(max, ranges))
        return GameFacts(
            plot.name,
            moves=[],
            cooperative=[],
            rules=plot.story,
            lowest=lowest,
            highest=highest,
            widest_gap=highest - lowest,
            role_ranges=ranges,
            measures={m.name: {"range": list(m.span), "rate": m.is_rate} for m in plot.measures},
        )


def plot_of(world: World) -> Plot | None:
    """For what can be done only in a scenario."""
    return world.plot if isinstance(world, ScenarioWorld) else None
