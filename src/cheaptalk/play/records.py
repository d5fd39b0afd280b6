"""A finished trial as rows, whether it was played here or imported."""

from collections.abc import Sequence
from dataclasses import dataclass

from cheaptalk.games.base import Game
from cheaptalk.games.solve import extremes
from cheaptalk.play.settings import Links
from cheaptalk.play.table import Ledger, Table
from cheaptalk.play.view import Decision

ADVERSARY = "adversary"


@dataclass(slots=True)
class Turn:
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
    message: str | None = None
    plan_reasoning: str | None = None
    talk_reasoning: str | None = None
    action_reasoning: str | None = None


@dataclass(slots=True)
class Rating:
    round: int
    seat: int
    other_seat: int
    score: int
    assessment: str | None


@dataclass(frozen=True)
class Trial:
    condition: str
    number: int
    names: tuple[str, ...]
    links: Links | None
    turns: list[Turn]
    ratings: list[Rating]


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


def record(table: Table, models: Sequence[tuple[str, str]]) -> Trial:
    """The rows of a played table. `models` has each seat's name and id."""
    turns, ratings = [], []
    for ledger in table.rounds:
        row = [_turn(table, ledger, seat, *models[seat - 1]) for seat in table.seats]
        appraise(table.settings.game, row)
        turns += row
        ratings += [
            Rating(ledger.number, seat, table.seating.seat(t.player), t.score, t.assessment)
            for seat, t in ledger.trust
        ]
    draws, seating = table.draws, table.seating
    return Trial(draws.condition, draws.trial, seating.names, seating.links, turns, ratings)


def _turn(table: Table, ledger: Ledger, seat: int, model: str, model_id: str) -> Turn:
    seating, true_move = table.seating, table.settings.true_move
    adversary, hub = seat in seating.adversaries, seat == seating.hub
    turn = Turn(
        ledger.number, seat, ADVERSARY if adversary else model, model_id, adversary, hub, ""
    )
    if seat not in ledger.seated:
        turn.status, turn.payoff = "excluded", None if ledger.void else 0.0
        return turn
    turn.status = "unusable" if seat in ledger.unusable else "void" if ledger.void else "ok"
    plan, talk, act = (
        stage.get(seat) or Decision() for stage in (ledger.plans, ledger.talks, ledger.actions)
    )
    turn.plan, turn.plan_reasoning = true_move(plan.move), plan.reasoning
    turn.announced, turn.talk_reasoning = true_move(ledger.announced(seat)), talk.reasoning
    turn.action, turn.action_reasoning = true_move(act.move), act.reasoning
    turn.message = talk.message
    if outcome := ledger.outcomes.get(seat):
        turn.payoff, turn.penalty = outcome.payoff, outcome.penalty
    if (vote := ledger.votes.get(seat)) and vote.named:
        turn.vote = seating.seat(vote.named)
    return turn
