"""A finished trial as rows, whether it was played here or imported."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from cheaptalk.games.base import Game
from cheaptalk.games.solve import extremes
from cheaptalk.play.draws import Draws
from cheaptalk.play.settings import Links
from cheaptalk.play.state import Entry, RoundState, TrialState

ADVERSARY = "adversary"
_MOVES = {"plan": "plan", "talk": "announced", "act": "action"}


@dataclass(slots=True)
class Turn:
    """A seat's round in brief: who played, its last move at each stage, and what that paid."""

    round: int
    seat: int
    model: str
    model_id: str | None
    adversary: bool
    hub: bool
    status: str
    plan: str | None = None
    announced: str | None = None
    action: str | None = None
    payoff: float | None = None
    penalty: float | None = None
    vote: int | None = None
    # These three need the game. They are stored so that reading a run never runs a game's code.
    efficiency: float | None = None
    own_gain: float | None = None
    group_gain: float | None = None


@dataclass(frozen=True)
class Trial:
    condition: str
    number: int
    names: tuple[str, ...]
    links: Links | None
    turns: list[Turn]
    decisions: list[Entry]
    draws: Draws | None = None
    """Those by which it was played, if a merge has given it another seed or number."""


def project(turns: Sequence[Turn], decisions: Iterable[Entry]) -> None:
    """Fill in one round's turns from its decisions, which are in the order of play."""
    for entry in decisions:
        if entry.stage in _MOVES and entry.move is not None:
            setattr(turns[entry.seat - 1], _MOVES[entry.stage], entry.move)
        elif entry.stage == "vote":
            turns[entry.seat - 1].vote = entry.target or None


def appraise(game: Game, turns: Sequence[Turn]) -> None:
    """Fill in one round's efficiency, and what each broken announcement gained."""
    played = [(turn, turn.action) for turn in turns if turn.action and turn.payoff is not None]
    if not played:
        return
    profile = [move for _, move in played]
    payoffs = game.payoffs(profile)
    efficiency = extremes(game, len(profile)).efficiency(sum(payoffs))
    for i, (turn, move) in enumerate(played):
        turn.efficiency = efficiency
        if turn.announced is not None and turn.announced != move:
            kept = game.payoffs([*profile[:i], turn.announced, *profile[i + 1 :]])
            turn.own_gain = round(payoffs[i] - kept[i], 7)
            turn.group_gain = round(sum(payoffs) - sum(kept), 7)


def record(state: TrialState, played_by: Callable[[int, int], tuple[str, str]]) -> Trial:
    """The rows of a played trial. `played_by` gives a name and an id, for a seat and a round."""
    draws, seating = state.draws, state.seating
    trial = Trial(draws.condition, draws.trial, seating.names, seating.links, [], [])
    for played in state.rounds:
        turns = [_turn(state, played, s, *played_by(s, played.number)) for s in state.seats]
        project(turns, played.record)
        appraise(state.settings.game, turns)
        trial.turns.extend(turns)
        trial.decisions.extend(played.record)
    return trial


def _turn(state: TrialState, played: RoundState, seat: int, model: str, model_id: str) -> Turn:
    seating = state.seating
    adversary, hub = seat in seating.adversaries, seat == seating.hub
    turn = Turn(
        played.number, seat, ADVERSARY if adversary else model, model_id, adversary, hub, ""
    )
    if seat not in played.seated:
        turn.status, turn.payoff = "excluded", None if played.void else 0.0
        return turn
    turn.status = "unusable" if seat in played.unusable else "void" if played.void else "ok"
    if outcome := played.outcomes.get(seat):
        turn.payoff, turn.penalty = outcome.payoff, outcome.penalty
    return turn
