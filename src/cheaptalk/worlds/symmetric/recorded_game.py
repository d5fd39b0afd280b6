"""A game as a run keeps it, and the game that those facts give back."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice

from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.registry import BUNDLED
from cheaptalk.games.solve import extremes, profiles, reach
from cheaptalk.play.game_facts import GameFacts
from cheaptalk.play.settings import Effects


def _payoff_key(moves: Sequence[str], own: str, others: Sequence[str]) -> str:
    return " ".join([own, *(str(others.count(move)) for move in moves)])


def _some_payoffs(game: Game, n: int) -> Iterator[tuple[str, float]]:
    """Those of a small game, and in any those where all but two cooperate, or all others defect."""
    rest = [game.cooperate] * (n - 2)
    near = [(own, other, *rest) for own in game.moves for other in (game.cooperate, game.defect)]
    near += [(own, *[game.defect] * (n - 1)) for own in game.moves]
    for profile in (*near, *islice(profiles(game, n), 300 if n <= 10 else 0)):
        for own in dict.fromkeys(profile):
            others = list(profile)
            others.remove(own)
            yield _payoff_key(game.moves, own, others), float(game.payoff(own, others))


def efficiency_range(game: Game, seats: int, effects: Effects) -> list[float]:
    """From the worst total with every seat's largest penalty, to the best with every reward."""
    ends, (least, most) = [0.0, 1.0], effects.span
    for n in effects.group_sizes(seats):
        found = extremes(game, n)
        for total in (found.worst_total - n * most, found.best_total - n * least):
            ends.append(found.efficiency(total) or 0.0)
    return [min(ends), max(ends)]


def facts_of(game: Game, seats: int, effects: Effects, adversaries: int = 0) -> GameFacts:
    sizes, (least, most) = effects.group_sizes(seats), effects.span
    found = [extremes(game, n) for n in sizes]
    sitting_out = [0.0] if len(sizes) > 1 else []
    lowest = min([e.lowest for e in found] + sitting_out) - most
    highest = max([e.highest for e in found] + sitting_out) - least
    own = () if type(game) in BUNDLED.values() else sizes
    betrayed = reach(game, sizes[-1], adversaries) if own else None
    return GameFacts(
        game.name,
        list(game.moves),
        cooperative=[move for move in game.moves if game.cooperates(move)],
        rules=game.rules(sizes[-1]),
        lowest=lowest,
        highest=highest,
        widest_gap=highest - lowest if sitting_out else found[0].widest_gap + most - least,
        cooperate=game.cooperate,
        defect=game.defect,
        rules_by_size={str(n): game.rules(n) for n in own},
        neutral_by_size={str(n): game.neutral_rules(n) for n in own},
        betrayed=asdict(betrayed) if betrayed else None,
        payoffs={key: paid for n in own for key, paid in _some_payoffs(game, n)},
        efficiency_range=efficiency_range(game, seats, effects),
    )


@dataclass(frozen=True)
class RecordedGame(Game):
    """A game of which the run has only the facts."""

    facts: GameFacts

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def name(self) -> str:
        return self.facts.name

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(self.facts.moves)

    @property
    def cooperate(self) -> str:
        return self.facts.cooperate or self.facts.cooperative[0]

    @property
    def defect(self) -> str:
        return self.facts.defect or next(m for m in self.moves[::-1] if not self.cooperates(m))

    def cooperates(self, move: str) -> bool:
        return move in self.facts.cooperative

    def payoff(self, own: str, others: Sequence[str]) -> float:
        if (paid := self.facts.payoffs.get(_payoff_key(self.moves, own, others))) is None:
            raise InputError(
                f"the run does not hold what {own} pays against {', '.join(others)} in {self.name}"
            )
        return paid

    def rules(self, n: int) -> str:
        return self.facts.rules_by_size.get(str(n)) or self.facts.rules or ""

    def neutral_rules(self, n: int) -> str:
        return self.facts.neutral_by_size.get(str(n)) or self.rules(n)
