"""The check that every game must pass, ours and yours."""

import math
import re
from collections.abc import Iterator
from itertools import islice

from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.solve import profiles

MAX_MOVES = 32
_TELLTALE_SIZES = (37, 41)


def check_game(game: Game) -> None:
    """Raise `InputError`, naming the fault, unless the engine and the metrics can use `game`."""
    if not isinstance(game, Game):
        raise InputError(f"{game!r} is not an instance of a subclass of cheaptalk.Game")
    try:
        fault = next(_faults(game), None)
    except Exception as error:
        fault = f"it raised {type(error).__name__}: {error}"
    if fault:
        raise InputError(f"the game {type(game).__name__} does not conform: {fault}")


def _differ(a: float, b: float) -> bool:
    return not math.isclose(a, b, abs_tol=1e-9)


def _faults(game: Game) -> Iterator[str]:
    hash(game)
    if not isinstance(game.name, str) or not game.name.strip():
        yield "`name` must be some text"
    if not all(isinstance(move, str) and move.split() == [move] for move in game.moves):
        yield "each move must be a string of one word, so that it can be said in `word` talk"
    if not 2 <= len(game.moves) == len({move.casefold() for move in game.moves}) <= MAX_MOVES:
        yield f"it needs 2 to {MAX_MOVES} moves that differ by more than their case"
    if not {game.cooperate, game.defect} <= set(game.moves):
        yield "`cooperate` and `defect` must be among the moves"
    if not game.cooperates(game.cooperate) or game.cooperates(game.defect):
        yield "`cooperates` must hold for `cooperate` and not for `defect`"
    size = game.group_size
    if size is not None and (type(size) is not int or size < 2):
        yield "`group_size` must be a whole number from 2, or None"
    overrides = type(game).payoffs is not Game.payoffs
    for n in [size] if size else range(2, 6):
        for own, *others in islice(profiles(game, n), 300):
            paid = game.payoff(own, others)
            if not math.isfinite(paid):
                yield f"the payoff of {own} against {others} is {paid}"
            if _differ(paid, game.payoff(own, others[::-1])):
                yield f"the payoff of {own} against {others} depends on their order, or on chance"
            for profile in ([own, *others], [*others, own]) if overrides else ():
                if any(map(_differ, game.payoffs(profile), Game.payoffs(game, profile))):
                    yield (
                        f"`payoffs` of {profile} is not what `payoff` gives each player. A game "
                        "must be symmetric, so write only `payoff`"
                    )
    for rules in () if size else (game.rules, game.neutral_rules):
        if all(re.search(rf"\b{n}\b", rules(n) or "") for n in _TELLTALE_SIZES):
            yield "its rules state the group's size, which a study may hide; say 'all players'"
    if not game.rules(size or 2).strip():
        yield "`rules` must give some text"
