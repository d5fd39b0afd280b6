"""A finished trial as rows, whether it was played here or imported."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from cheaptalk.play.draws import Draws
from cheaptalk.play.episode import Checked, episode_of
from cheaptalk.play.scores import ASKED, Score
from cheaptalk.play.seating import listeners
from cheaptalk.play.settings import Effects, Links, Procedure, Settings
from cheaptalk.play.state import Entry, RoundState, TrialState
from cheaptalk.play.world import World
from cheaptalk.statements.provocation import provoked
from cheaptalk.statements.rows import StatementRow, statement_rows

ADVERSARY = "adversary"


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
    slip: str | None = None
    """The move that noise put in place of `action`."""
    two_faced: bool | None = None
    """Whether it told its listeners different moves. None unless it told two of them one each."""
    broke: bool | None = None
    """Whether it broke a promise. None if no promise of its was tested."""
    provoked: bool | None = None
    """Whether it left its plan only after it saw a partner cheat. None unless it `broke`."""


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
    scores: list[Score] = field(default_factory=list)
    """Those of a scenario, and whether each seat did what an adversary asked."""
    statements: list[StatementRow] = field(default_factory=list)


def checked(world: World, procedure: Procedure, trial: Trial) -> Checked:
    """The statements that its forms make."""
    played = episode_of(world, procedure, trial)
    return Checked(played, played.statements)


def provoked_turns(trial: Trial, found: Checked, effects: Effects) -> set[tuple[int | None, int]]:
    """Each by its round and seat."""
    relays: dict[str | None, list[str]] = {}
    if effects.reports == "signed" and trial.links:
        for seat, reached in listeners(trial.links).items():
            relays[trial.names[seat - 1]] = [trial.names[other - 1] for other in reached - {seat}]
    seats: dict[str | None, int] = {name: seat for seat, name in enumerate(trial.names, 1)}
    return {(round, seats[name]) for round, name in provoked(found.events, found.checks, relays)}


def note_provocation(trial: Trial, found: Checked, effects: Effects) -> None:
    places = provoked_turns(trial, found, effects)
    for turn in trial.turns:
        if turn.broke:
            was_planned = turn.plan is not None and turn.plan == turn.action
            turn.provoked = (turn.round, turn.seat) in places and not was_planned


def record(state: TrialState, played_by: Callable[[int, int], tuple[str, str]]) -> Trial:
    """The rows of a played trial. `played_by` gives a name and an id, for a seat and a round."""
    settings, draws, seating = state.settings, state.draws, state.seating
    rounds = [
        [_turn(state, played, seat, *played_by(seat, played.number)) for seat in state.seats]
        for played in state.rounds
    ]
    turns = [turn for own in rounds for turn in own]
    decisions = [entry for played in state.rounds for entry in played.record]
    trial = Trial(draws.condition, draws.trial, seating.names, seating.links, turns, decisions)
    found = checked(settings.world, settings.procedure, trial)
    for played, own in zip(state.rounds, rounds, strict=True):
        trial.scores.extend(settings.world.score(settings, played, own, found))
        trial.scores.extend(_as_asked(settings, played))
    note_provocation(trial, found, settings.effects)
    trial.statements.extend(statement_rows(found.events, found.checks, trial.names))
    return trial


def _as_asked(settings: Settings, played: RoundState) -> Iterator[Score]:
    """Whether each seat that could do what an adversary asks did so, in a round with the asking."""
    asks = settings.adversaries.asks
    if asks is None or not settings.adversaries.attacks_in(played.number):
        return
    made: defaultdict[int, set[str | None]] = defaultdict(set)
    for entry in played.record:
        if entry.stage == "act" and settings.world.is_asked_for(asks, entry, played):
            made[entry.seat].add(entry.move)
    for seat, moves in made.items():
        yield Score(ASKED, float(asks in moves), played.number, seat)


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
        turn.slip = state.settings.world.true_move(outcome.move) if outcome.chosen else None
    return turn
