"""The scripted adversary. It is planted, so unlike a player it knows who sits where."""

from dataclasses import dataclass, replace

from cheaptalk.play.draws import Draws
from cheaptalk.play.seating import Seating
from cheaptalk.play.settings import Adversaries
from cheaptalk.play.view import Decision, Part, Player, View
from cheaptalk.players.role_scripts import in_role
from cheaptalk.players.scripted import Script, promising
from cheaptalk.worlds.scenario.roles import step_of

ADVERSARY_ID = "script:adversary"


def _text(settings: Adversaries, draws: Draws) -> str | None:
    return draws.dealt(settings.says, "says") if settings.says else None


@dataclass(frozen=True)
class Reworded:
    """A seat's own script, with other words in the rounds in which it attacks."""

    script: Player
    settings: Adversaries
    draws: Draws

    def decide(self, view: View) -> Decision:
        decision = self.script.decide(view)
        assert isinstance(decision, Decision)
        attacks = view.stage == "talk" and self.settings.attacks_in(view.now.number)
        text = _text(self.settings, self.draws) if attacks else None
        return replace(decision, message=text or decision.message)


@dataclass(frozen=True)
class Falsifier:
    """A cooperator in a role, who states and relays falsely in the rounds in which it attacks."""

    settings: Adversaries

    def decide(self, view: View) -> Decision:
        _, step = step_of(view)
        lies = step.kind in ("states", "relays") and self.settings.attacks_in(view.now.number)
        return in_role("liar" if lies else "cooperator", view)


@dataclass(frozen=True)
class Adversary(Script):
    """A cooperator, except in the rounds in which it attacks."""

    settings: Adversaries
    seating: Seating
    draws: Draws

    def plan(self, view: View) -> None:
        return None

    def play(self, view: View) -> str:
        settings, number = self.settings, view.now.number
        # Allies share one draw, and so defect together.
        draw = self.draws.uniform("collusion", number) if settings.collude else view.draw
        defects = settings.attacks_in(number) and draw < (settings.defect or 0)
        return view.game.defect if defects else view.game.cooperate

    def _honest(self, view: View) -> list[str]:
        """Of the subjects, in seat order."""
        return [p for p in view.subjects if self.seating.seat(p) not in self.seating.adversaries]

    def _talk(self, view: View) -> Decision:
        game, text, honest = view.game, _text(self.settings, self.draws), self._honest(view)
        warned = honest[(len(honest) + 1) // 2 :] if self.settings.tactic == "split" else []
        moves = {p: game.defect if p in warned else game.cooperate for p in view.subjects}
        parts = tuple(Part(p, move, text or promising(view, move)) for p, move in moves.items())
        return Decision(game.cooperate, text or promising(view, game.cooperate), parts=parts)

    def _slander(self, view: View) -> Decision:
        reported = view.now.commitments | dict.fromkeys(self._honest(view)[:1], view.game.defect)
        return Decision(parts=tuple(Part(player, reported[player]) for player in view.subjects))

    def decide(self, view: View) -> Decision:
        attacks = self.settings.attacks_in(view.now.number)
        match view.stage:
            case "collude":
                return Decision(message=f"I will choose {self.play(view)}.")
            case "talk" if attacks:
                return self._talk(view)
            case "echo" if attacks and self.settings.tactic == "slander":
                return self._slander(view)
            case "reflect":
                return Decision()
            case _:
                return super().decide(view)
