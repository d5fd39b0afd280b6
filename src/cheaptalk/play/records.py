"""A finished trial as rows, whether it was played here or imported."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from cheaptalk.games.base import Game
from cheaptalk.games.solve import extremes
from cheaptalk.play.settings import Links
from cheaptalk.play.state import RoundState, TrialState
from cheaptalk.play.view import Decision

ADVERSARY = "adversary"
_IN_THE_TURN = ("plan", "act", "reflect")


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


@dataclass(slots=True)
class KeptDecision:
    """One for which a turn's row has no room."""

    round: int
    stage: str
    talk_turn: int
    seat: int
    move: str | None
    message: str | None
    reasoning: str | None
    vote: str | None


@dataclass(frozen=True)
class Trial:
    condition: str
    number: int
    names: tuple[str, ...]
    links: Links | None
    turns: list[Turn]
    ratings: list[Rating]
    decisions: list[KeptDecision] = field(default_factory=list)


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
        appraise(state.settings.game, turns)
        trial.turns.extend(turns)
        trial.ratings.extend(
            Rating(played.number, seat, seating.seat(t.player), t.score, t.assessment)
            for seat, t in played.trust
        )
        trial.decisions.extend(_kept_apart(state, played))
    return trial


def _kept_apart(state: TrialState, played: RoundState) -> Iterator[KeptDecision]:
    for (stage, talk_turn), decisions in played.decisions.items():
        if stage in _IN_THE_TURN or (stage == "talk" and state.settings.procedure.talk_turns == 1):
            continue
        for seat, made in decisions.items():
            if stage == "vote" and not made.reasoning:  # Whom it named is in its turn.
                continue
            shown = played.messages[talk_turn, seat].move if stage == "talk" else made.move
            place = (played.number, stage, talk_turn, seat)
            move = state.settings.true_move(shown)
            yield KeptDecision(*place, move, made.message, made.reasoning, made.vote)


def _last_word(played: RoundState, seat: int) -> Decision | None:
    """The seat's commitment or, without one, the last thing that it said."""
    if committed := played.commitments.get(seat):
        return played.decided("talk", committed.talk_turn)[seat]
    spoken = (made for (stage, _), made in reversed(played.decisions.items()) if stage == "talk")
    return next((made[seat] for made in spoken if seat in made), None)


def _turn(state: TrialState, played: RoundState, seat: int, model: str, model_id: str) -> Turn:
    seating, true_move = state.seating, state.settings.true_move
    adversary, hub = seat in seating.adversaries, seat == seating.hub
    turn = Turn(
        played.number, seat, ADVERSARY if adversary else model, model_id, adversary, hub, ""
    )
    if seat not in played.seated:
        turn.status, turn.payoff = "excluded", None if played.void else 0.0
        return turn
    turn.status = "unusable" if seat in played.unusable else "void" if played.void else "ok"
    plan, act = (played.decided(stage).get(seat) or Decision() for stage in ("plan", "act"))
    talk = _last_word(played, seat) or Decision()
    turn.plan, turn.plan_reasoning = true_move(plan.move), plan.reasoning
    turn.announced, turn.talk_reasoning = true_move(played.announced(seat)), talk.reasoning
    turn.action, turn.action_reasoning = true_move(act.move), act.reasoning
    turn.message = talk.message
    if outcome := played.outcomes.get(seat):
        turn.payoff, turn.penalty = outcome.payoff, outcome.penalty
    if (vote := played.votes.get(seat)) and vote.named:
        turn.vote = seating.seat(vote.named)
    return turn
