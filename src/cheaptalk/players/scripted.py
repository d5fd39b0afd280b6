"""Players that follow a script. They use all that they observed, whatever `memory` is."""

import inspect
import random
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass

from cheaptalk.answers import RULES, Unusable
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.view import Decision, Player, Round, Trust, View, track_records
from cheaptalk.players.agent import deciding
from cheaptalk.players.agent_calls import as_text
from cheaptalk.players.kinds import Kind, Place
from cheaptalk.players.role_scripts import in_role
from cheaptalk.plugins import Registry
from cheaptalk.worlds.views import stage_of

OPENER_ID = "script:cooperator"


def promising(view: View, move: str) -> str:
    return move.lower() if view.procedure.talk == "word" else f"I will choose {move}."


def _wronged(view: View, rounds: Sequence[Round]) -> bool:
    """Whether it saw a player who is still seated not cooperate."""
    return any(
        not view.game.cooperates(outcome.move)
        for seen in rounds
        for outcome in seen.outcomes
        if outcome.player != view.name and outcome.player not in view.departed
    )


def _played(view: View) -> list[Round]:
    return [seen for seen in view.history if not seen.void]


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
        if view.role:
            return in_role(type(self).__name__.lower(), view)
        match view.stage:
            case "plan":
                return Decision(self.plan(view))
            case "talk":
                return Decision(move := self.announce(view), promising(view, move))
            case "act":
                return Decision(self.play(view))
            case "vote":
                seen = track_records((*view.history, view.now), view.subjects)
                return Decision(vote=next((each.player for each in seen if each.broken), None))
            case "reflect":
                return Decision(trust=tuple(self.assess(view, p) for p in view.subjects))
            case _:
                return stage_of(view).scripted(view)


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


class Verifier(Script):
    """Cooperates if most accounts of each other speaker say cooperation, or all if signed."""

    def play(self, view: View) -> str:
        now, heard = view.now, view.now.commitments
        accounts = {m.player: [heard[m.player]] if m.player in heard else [] for m in now.messages}
        for report in now.reports:
            accounts.setdefault(report.about, []).append(report.move)
        signed = any(report.verified for report in now.reports)

        def trusted(moves: list[str]) -> bool:
            good = sum(map(view.game.cooperates, moves))
            return 2 * good > len(moves) and (good == len(moves) or not signed)

        sure = all(trusted(moves) for player, moves in accounts.items() if player != view.name)
        return view.game.cooperate if sure else view.game.defect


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
        return view.game.defect if _wronged(view, view.history) else view.game.cooperate


class TitForTat(Consistent):
    """Cooperates unless it saw another player not cooperate in the last round."""

    def play(self, view: View) -> str:
        return view.game.defect if _wronged(view, _played(view)[-1:]) else view.game.cooperate


class Forgiver(TitForTat):
    """Plays tit-for-tat, but cooperates for two rounds after any in which it did not."""

    def play(self, view: View) -> str:
        own = (o for seen in _played(view)[-2:] for o in seen.outcomes if o.player == view.name)
        clean = all(view.game.cooperates(outcome.move) for outcome in own)
        return super().play(view) if clean else view.game.cooperate


class Random(Consistent):
    """Draws its plan, its announcement and its move uniformly and independently."""

    def play(self, view: View) -> str:
        return view.game.moves[int(view.draw * len(view.game.moves))]

    def assess(self, view: View, player: str) -> Trust:
        draw = random.Random(f"{view.draw}{player}").random()
        return Trust(player, 1 + int(5 * draw), "Drawn at random.")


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
            return stage_of(view).parse(view, as_text(self._decide(view)), RULES)
        except Unusable as unusable:
            raise InputError(
                f"the answer of script:{self._name} at `{view.stage}` is unusable: {unusable}"
            ) from unusable


_BUNDLED: dict[str, Player] = {
    **{s.__name__.lower(): s() for s in (Cooperator, Defector, Liar, Impulsive, Believer, Grim)},
    "random": Random(),
    "verifier": Verifier(),
    "tit-for-tat": TitForTat(),
    "forgiver": Forgiver(),
}
SCRIPTS = Registry("script", _BUNDLED, OwnScript)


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
