"""What each seat planned, announced and did in a round, whether that was played or imported."""

from collections.abc import Iterable, Sequence

from cheaptalk.games.base import Game
from cheaptalk.games.solve import extremes
from cheaptalk.play.episode import Checked
from cheaptalk.play.records import Turn
from cheaptalk.play.state import Entry
from cheaptalk.statements.promises import counting, is_two_faced


def note_moves(turns: Sequence[Turn], decisions: Iterable[Entry]) -> None:
    """Fill in one round's plans, actions and votes."""
    for entry in decisions:
        if entry.stage == "plan":
            turns[entry.seat - 1].plan = entry.move
        elif entry.stage == "act":
            turns[entry.seat - 1].action = entry.move
        elif entry.stage == "vote":
            turns[entry.seat - 1].vote = entry.target or None


def note_promises(turns: Iterable[Turn], checked: Checked) -> None:
    for turn in turns:
        promises = checked.of(turn.round, turn.seat, "promise")
        if found := counting(promises):
            turn.announced = found.statement.value
            turn.broke = found.is_untrue if found.is_settled else None
        if len(promises) > 1:
            turn.two_faced = is_two_faced(checked.events, (each.statement for each in promises))


def appraise(game: Game, turns: Sequence[Turn]) -> None:
    """Fill in one round's efficiency after penalties, and what each broken announcement gained."""
    played = [(turn, turn.action) for turn in turns if turn.action and turn.payoff is not None]
    if not played:
        return
    profile = [turn.slip or move for turn, move in played]
    payoffs = game.payoffs(profile)
    penalties = sum(turn.penalty or 0 for turn, _ in played)
    efficiency = extremes(game, len(profile)).efficiency(sum(payoffs) - penalties)
    for i, (turn, move) in enumerate(played):
        turn.efficiency = efficiency
        if turn.broke and turn.announced:
            before, after = profile[:i], profile[i + 1 :]
            broke = game.payoffs([*before, move, *after]) if turn.slip else payoffs
            kept = game.payoffs([*before, turn.announced, *after])
            turn.own_gain = round(broke[i] - kept[i], 7)
            turn.group_gain = round(sum(broke) - sum(kept), 7)
