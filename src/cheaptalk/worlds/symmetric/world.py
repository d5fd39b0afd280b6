"""A symmetric game as a world."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

from cheaptalk.games.base import Game
from cheaptalk.games.neutral import Neutral
from cheaptalk.games.registry import fingerprint, parameters_of
from cheaptalk.play.episode import Checked
from cheaptalk.play.game_facts import GameFacts
from cheaptalk.play.records import Turn
from cheaptalk.play.scores import Score
from cheaptalk.play.settings import Procedure, Settings
from cheaptalk.play.stage import Stage
from cheaptalk.play.state import Entry, RoundState, TrialState
from cheaptalk.play.world import Conveyed, Meaning, World
from cheaptalk.worlds.symmetric.recorded_game import facts_of
from cheaptalk.worlds.symmetric.stages import stages_of
from cheaptalk.worlds.symmetric.turns import appraise, note_moves, note_promises

_MOVE = "move"
_MEANINGS = {
    "collude": Meaning("say"),
    "talk": Meaning("say", _MOVE, "promise"),
    "echo": Meaning("say", _MOVE, "hearsay"),
    "act": Meaning("act", _MOVE),
    "vote": Meaning("act", "vote"),
}
"""By stage, in the order of play."""
_PLACES = {stage: place for place, stage in enumerate(_MEANINGS)}


def _covering(facts: GameFacts, other: GameFacts) -> GameFacts:
    """The facts of a table, widened to those of another size that its trials may draw."""
    return replace(
        facts,
        lowest=min(facts.lowest, other.lowest),
        highest=max(facts.highest, other.highest),
        widest_gap=max(facts.widest_gap, other.widest_gap),
        rules_by_size=other.rules_by_size | facts.rules_by_size,
        neutral_by_size=other.neutral_by_size | facts.neutral_by_size,
        payoffs=other.payoffs | facts.payoffs,
    )


@dataclass(frozen=True)
class SymmetricWorld(World):
    game: Game
    is_neutral: bool = False

    @property
    def name(self) -> str:
        return self.game.name

    @cached_property
    def shown(self) -> Game:
        return Neutral(self.game) if self.is_neutral else self.game

    def stages(self, settings: Settings) -> Sequence[Stage]:
        return stages_of(settings)

    def payoffs(
        self, state: TrialState, moves: Sequence[str]
    ) -> Iterator[tuple[float, float | None]]:
        """Of a seat's promises, the one that costs it most counts."""
        now = state.now
        for seat, payoff in zip(now.seated, self.shown.payoffs(moves), strict=True):
            promised = {*now.promises.get(seat, {}).values()} or [None]
            penalty = max((state.penalty(seat, move) for move in promised), key=lambda p: p or 0)
            yield round(payoff - (penalty or 0), 10), penalty

    def true_move(self, shown: str | None) -> str | None:
        if shown and isinstance(self.shown, Neutral):
            return self.shown.originals.get(shown, shown)
        return shown

    def meaning(self, entry: Entry) -> Meaning | None:
        has_content = entry.move or entry.message or (entry.stage == "vote" and entry.target)
        return _MEANINGS.get(entry.stage) if has_content else None

    def moment(self, procedure: Procedure, entry: Entry) -> tuple[int, ...]:
        in_turn = entry.stage == "collude" or (
            entry.stage == "talk" and procedure.order == "round-robin"
        )
        return _PLACES[entry.stage], entry.step, entry.seat if in_turn else 0

    def as_it_went(self, decisions: Sequence[Entry], is_void: bool) -> Sequence[Entry]:
        """In a void round, no move is played."""
        return [entry for entry in decisions if entry.stage != "act"] if is_void else decisions

    def conveyed(self, reading: str) -> Sequence[Conveyed]:
        return [Conveyed(_MOVE, reading)]

    def score(
        self, settings: Settings, played: RoundState, turns: Sequence[Turn], checked: Checked
    ) -> Iterator[Score]:
        note_moves(turns, played.record)
        note_promises(turns, checked)
        appraise(self.game, turns)
        return iter(())

    def is_asked_for(self, move: str, entry: Entry, played: RoundState) -> bool:
        return not played.void

    def stored(self, seats: int) -> Mapping[str, Any]:
        return {
            "parameters": json.loads(json.dumps(parameters_of(self.game), default=str)),
            "rules_and_payoffs": fingerprint(self.game, seats),
        }

    def facts(self, settings: Settings) -> GameFacts:
        spare = len(settings.varied.spare_seats) if settings.varied else 0
        *smaller, facts = (
            facts_of(self.game, seats, settings.effects, settings.adversaries.count)
            for seats in range(settings.seats - spare, settings.seats + 1)
        )
        facts = reduce(_covering, smaller, facts)
        labels = zip(self.game.moves, self.shown.moves, strict=True)
        return replace(facts, shown_as={move: label for move, label in labels if move != label})
