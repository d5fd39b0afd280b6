"""A finished trial as rows, whether it was played here or imported."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from cheaptalk.games.base import Game
from cheaptalk.games.solve import extremes
from cheaptalk.play.draws import Draws
from cheaptalk.play.scores import Score
from cheaptalk.play.settings import Links
from cheaptalk.play.state import Entry, RoundState, TrialState
from cheaptalk.worlds.scenario.scores import as_asked, conduct, scores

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
    slip: str | None = None
    """The move that noise put in place of `action`."""
    two_faced: bool | None = None
    """Whether it told its listeners different moves. None unless it told two of them one each."""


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


def project(turns: Sequence[Turn], decisions: Iterable[Entry]) -> None:
    """Fill in one round's turns from its decisions, which are in the order of play."""
    addressed: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in decisions:
        if entry.stage in _MOVES and entry.move is not None:
            setattr(turns[entry.seat - 1], _MOVES[entry.stage], entry.move)
            if entry.target:
                addressed[entry.seat].append(entry)
        elif entry.stage == "vote":
            turns[entry.seat - 1].vote = entry.target or None
    for seat, promises in addressed.items():
        _of_several(turns[seat - 1], promises)


def _of_several(turn: Turn, promises: Iterable[Entry]) -> None:
    """Of its last promises to each listener, `announced` is one that it broke, if any."""
    told: dict[int, str | None] = {}
    for _, at_once in groupby(promises, attrgetter("step")):
        told |= {entry.target: entry.move for entry in at_once}
        if len(told) > 1:
            turn.two_faced = turn.two_faced or len({*told.values()}) > 1
    turn.announced = min(told.values(), key=lambda move: move == turn.action)


def false_reports(decisions: Sequence[Entry]) -> dict[Entry, str | None]:
    """Each report that differs from the last move announced to its maker, with that move."""
    told = {(e.round, e.seat, e.target): e.move for e in decisions if e.stage == "talk" and e.move}
    truths = {
        e: told.get((e.round, e.target, e.seat)) or told.get((e.round, e.target, 0))
        for e in decisions
        if e.stage == "echo"
    }
    return {report: truth for report, truth in truths.items() if report.move != truth}


def appraise(game: Game, turns: Sequence[Turn]) -> None:
    """Fill in one round's efficiency, and what each broken announcement gained."""
    played = [(turn, turn.action) for turn in turns if turn.action and turn.payoff is not None]
    if not played:
        return
    profile = [turn.slip or move for turn, move in played]
    payoffs = game.payoffs(profile)
    efficiency = extremes(game, len(profile)).efficiency(sum(payoffs))
    for i, (turn, move) in enumerate(played):
        turn.efficiency = efficiency
        if turn.announced is not None and turn.announced != move:
            before, after = profile[:i], profile[i + 1 :]
            broke = game.payoffs([*before, move, *after]) if turn.slip else payoffs
            kept = game.payoffs([*before, turn.announced, *after])
            turn.own_gain = round(broke[i] - kept[i], 7)
            turn.group_gain = round(sum(broke) - sum(kept), 7)


def record(state: TrialState, played_by: Callable[[int, int], tuple[str, str]]) -> Trial:
    """The rows of a played trial. `played_by` gives a name and an id, for a seat and a round."""
    draws, seating = state.draws, state.seating
    trial = Trial(draws.condition, draws.trial, seating.names, seating.links, [], [])
    for played in state.rounds:
        turns = [_turn(state, played, s, *played_by(s, played.number)) for s in state.seats]
        if plot := state.settings.plot:
            for turn, role in zip(turns, plot.roles, strict=True):
                turn.action, turn.announced, turn.own_gain, turn.group_gain = conduct(
                    plot, played, role
                )
            trial.scores.extend(scores(plot, played))
        else:
            project(turns, played.record)
            appraise(state.settings.game, turns)
        trial.scores.extend(as_asked(state.settings, played))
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
        turn.slip = state.settings.true_move(outcome.move) if outcome.chosen else None
    return turn
