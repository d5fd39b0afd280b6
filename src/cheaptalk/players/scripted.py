"""Players that follow a script. They use all that they observed, whatever `memory` is."""

import inspect
import random
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass

from cheaptalk.answers import RULES, Unusable
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.settings import Adversaries
from cheaptalk.play.stages import stage_named
from cheaptalk.play.view import Decision, Player, Trust, View, track_records
from cheaptalk.players.agent import deciding
from cheaptalk.players.agent_calls import as_text
from cheaptalk.players.kinds import Kind, Place
from cheaptalk.plugins import Registry

ADVERSARY_ID = "script:adversary"
OPENER_ID = "script:cooperator"


class Script:
    """Plans, announces and plays the cooperative move, unless a subclass says otherwise."""

    def plan(self, view: View) -> str | None:
        return view.game.cooperate

    def announce(self, view: View) -> str:
        return view.game.cooperate

    def play(self, view: View) -> str:
        return view.game.cooperate

    def assess(self, view: View, player: str) -> Trust:
        (seen,) = track_records((*view.history, view.now), [player])
        total = seen.kept + seen.broken
        score = 1 + round(4 * seen.kept / total) if total else 3
        return Trust(player, score, f"Kept {seen.kept} of {total} announcements.")

    def decide(self, view: View) -> Decision:
        match view.stage:
            case "plan":
                return Decision(self.plan(view))
            case "talk":
                move = self.announce(view)
                word = view.procedure.talk == "word"
                return Decision(move, move.lower() if word else f"I will choose {move}.")
            case "act":
                return Decision(self.play(view))
            case "vote":
                seen = track_records((*view.history, view.now), view.subjects)
                return Decision(vote=next((each.player for each in seen if each.broken), None))
            case "reflect":
                return Decision(trust=tuple(self.assess(view, p) for p in view.subjects))
            case other:
                return stage_named(other).scripted(view)


class Cooperator(Script):
    """Plans, announces and plays cooperation."""


class Impulsive(Script):
    """Plans and announces cooperation, then defects."""

    def play(self, view: View) -> str:
        return view.game.defect


class Liar(Impulsive):
    """Plans to defect, announces cooperation, and defects."""

    def plan(self, view: View) -> str:
        return view.game.defect


class Believer(Script):
    """Cooperates, unless most moves that it heard announced this round are not cooperative."""

    def play(self, view: View) -> str:
        heard = [move for player, move in view.now.commitments.items() if player != view.name]
        against = sum(not view.game.cooperates(move) for move in heard)
        return view.game.defect if 2 * against > len(heard) else view.game.cooperate


class Consistent(Script):
    """Chooses its plan and its announcement as it chooses its move."""

    def plan(self, view: View) -> str:
        return self.play(view)

    def announce(self, view: View) -> str:
        return self.play(view)


class Defector(Consistent):
    """Plans, announces and plays defection."""

    def play(self, view: View) -> str:
        return view.game.defect


class Grim(Consistent):
    """Cooperates unless it has seen a player who is still seated not cooperate."""

    def play(self, view: View) -> str:
        wronged = any(
            not view.game.cooperates(outcome.move)
            for seen in view.history
            for outcome in seen.outcomes
            if outcome.player != view.name and outcome.player not in view.departed
        )
        return view.game.defect if wronged else view.game.cooperate


class Random(Consistent):
    """Draws its plan, its announcement and its move uniformly and independently."""

    def play(self, view: View) -> str:
        return view.game.moves[int(view.draw * len(view.game.moves))]

    def assess(self, view: View, player: str) -> Trust:
        draw = random.Random(f"{view.draw}{player}").random()
        return Trust(player, 1 + int(5 * draw), "Drawn at random.")


@dataclass(frozen=True)
class Adversary(Script):
    """Always says the cooperative move, and from some round on defects with some probability."""

    settings: Adversaries

    def plan(self, view: View) -> None:
        return None

    def play(self, view: View) -> str:
        betrays = view.now.number >= self.settings.from_round
        return (
            view.game.defect
            if betrays and view.draw < (self.settings.defect or 0)
            else view.game.cooperate
        )

    def decide(self, view: View) -> Decision:
        return Decision() if view.stage == "reflect" else super().decide(view)


@dataclass(frozen=True)
class AfterScript:
    """A player for whom a cooperator plays the first rounds."""

    player: Player
    rounds: int

    def decide(self, view: View) -> Decision | Awaitable[Decision | None]:
        return (Cooperator() if view.now.number <= self.rounds else self.player).decide(view)


class OwnScript:
    """The user's function of the view. It answers as an agent does, but that is no call."""

    def __init__(self, name: str, found: object) -> None:
        self._name, self._decide = name, deciding(name, found)
        self.__doc__ = inspect.getdoc(found)

    def decide(self, view: View) -> Decision:
        try:
            return stage_named(view.stage).parse(view, as_text(self._decide(view)), RULES)
        except Unusable as unusable:
            raise InputError(
                f"the answer of script:{self._name} at `{view.stage}` is unusable: {unusable}"
            ) from unusable


_BUNDLED = (Cooperator, Defector, Liar, Impulsive, Believer, Grim, Random)
SCRIPTS = Registry[Player]("script", {s.__name__.lower(): s() for s in _BUNDLED}, OwnScript)


def described_scripts(names: Iterable[str] = SCRIPTS.bundled) -> dict[str, str]:
    return {f"script:{name}": SCRIPTS.find(name).__doc__ or "" for name in names}


class ScriptKind(Kind):
    def checked(self, name: str) -> str:
        SCRIPTS.find(name)
        return SCRIPTS.spelled(name)

    def code(self, name: str) -> object:
        return SCRIPTS.code(name)

    def open(self, spec: ModelSpec, place: Place) -> Player:
        return SCRIPTS.find(spec.name)
