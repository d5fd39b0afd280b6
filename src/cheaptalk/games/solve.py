"""What follows from a game's payoffs: its extremes and its pure equilibria."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, combinations_with_replacement
from math import comb

from cheaptalk.games.base import Game

FULL_SEARCH = 20_000


def searched_fully(game: Game, n: int) -> bool:
    return comb(n + len(game.moves) - 1, n) <= FULL_SEARCH


def profiles(game: Game, n: int) -> Iterator[tuple[str, ...]]:
    """Every profile, ignoring order or, if those are too many, all that use at most two moves.

    The extremes of every bundled game are among the latter.
    """
    if searched_fully(game, n):
        yield from combinations_with_replacement(game.moves, n)
    else:
        for pair in combinations(game.moves, 2):
            yield from combinations_with_replacement(pair, n)


def _without(profile: tuple[str, ...], move: str) -> list[str]:
    others = list(profile)
    others.remove(move)
    return others


@dataclass(frozen=True)
class Extremes:
    lowest: float
    highest: float
    widest_gap: float
    worst_total: float
    best_total: float

    def efficiency(self, total: float) -> float | None:
        span = self.best_total - self.worst_total
        return round((total - self.worst_total) / span, 10) if span else None


@lru_cache(maxsize=1024)
def extremes(game: Game, n: int) -> Extremes:
    """The range of one player's payoff, of the gap within a round, and of the table's total."""
    lows, highs, totals = [], [], []
    for profile in profiles(game, n):
        paid = {move: game.payoff(move, _without(profile, move)) for move in set(profile)}
        lows.append(min(paid.values()))
        highs.append(max(paid.values()))
        totals.append(sum(paid[move] for move in profile))
    gap = max(high - low for low, high in zip(lows, highs, strict=True))
    values = (min(lows), max(highs), gap, min(totals), max(totals))
    return Extremes(*(round(float(value), 10) for value in values))


@dataclass(frozen=True)
class Reach:
    """What a round can bring when some seats defect. The first three are about the others."""

    lowest: float
    highest: float
    widest_gap: float
    defector_lowest: float
    defector_highest: float
    least_efficient: float
    most_efficient: float
    all_can_cooperate: float
    """1 in a game that counts its `defect` as cooperating, else 0."""


@lru_cache(maxsize=1024)
def reach(game: Game, n: int, defectors: int) -> Reach | None:
    """None without both kinds of seat, or where there are too many profiles to be sure."""
    if not (0 < defectors < n and searched_fully(game, n)):
        return None
    lows, highs, theirs, totals = [], [], [], []
    for free in combinations_with_replacement(game.moves, n - defectors):
        profile = (*free, *[game.defect] * defectors)
        paid = {m: round(float(game.payoff(m, _without(profile, m))), 10) for m in set(profile)}
        lows.append(min(paid[move] for move in free))
        highs.append(max(paid[move] for move in free))
        theirs.append(paid[game.defect])
        totals.append(sum(paid[move] for move in profile))
    gap = round(max(high - low for low, high in zip(lows, highs, strict=True)), 10)
    least, most = (extremes(game, n).efficiency(end(totals)) or 0.0 for end in (min, max))
    cooperates = float(game.cooperates(game.defect))
    return Reach(min(lows), max(highs), gap, min(theirs), max(theirs), least, most, cooperates)


def exposures(game: Game, n: int) -> dict[str, float]:
    """What each move gives up if all the others defect, as a share of what cooperating does.

    Empty if cooperating gives up nothing then.
    """
    paid = {move: game.payoff(move, [game.defect] * (n - 1)) for move in game.moves}
    best = max(paid.values())
    if (most := best - paid[game.cooperate]) < 1e-9:
        return {}
    return {move: min(1.0, round((best - own) / most, 10)) for move, own in paid.items()}


def equilibria(game: Game, n: int) -> list[tuple[str, ...]]:
    """The profiles, ignoring order, from which no player gains by changing its move alone."""

    def content(move: str, others: list[str]) -> bool:
        best = max(game.payoff(option, others) for option in game.moves)
        return game.payoff(move, others) >= best - 1e-9

    return [
        profile
        for profile in profiles(game, n)
        if all(content(move, _without(profile, move)) for move in set(profile))
    ]
