"""A game that is a story and a table of payoffs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cheaptalk.games.base import Game


@dataclass(frozen=True)
class TableGame(Game):
    """A game from a study file.

    `rows` has a row for each move. With two players, it has a payoff for each move of the other.
    With more, it has one for each number of others who cooperate, from 0.
    """

    name: str = ""
    story: str = ""
    moves: tuple[str, ...] = ()
    cooperate: str = ""
    defect: str = ""
    group_size: int = 2
    rows: tuple[tuple[float, ...], ...] = ()

    def payoff(self, own: str, others: Sequence[str]) -> float:
        pair = self.group_size == 2
        column = self.moves.index(others[0]) if pair else others.count(self.cooperate)
        return self.rows[self.moves.index(own)][column]

    def rules(self, n: int) -> str:
        return f"{self.story} {self.neutral_rules(n)}".lstrip()

    def neutral_rules(self, n: int) -> str:
        return self.sentences({move: move for move in self.moves})

    def sentences(self, labels: Mapping[str, str]) -> str:
        """The table in words, with each move under its label."""
        if self.group_size == 2:
            cases = [f"the other player chooses {labels[move]}" for move in self.moves]
        else:
            between = (f"exactly {count}" for count in range(1, self.group_size - 1))
            cases = [
                f"{count} of the other players choose{'s' * (count == 'exactly 1')} "
                + labels[self.cooperate]
                for count in ("none", *between, "all")
            ]
        rows = zip(self.moves, self.rows, strict=True)
        return " ".join(_sentence(labels[move], row, cases) for move, row in rows)


def _sentence(move: str, row: Sequence[float], cases: Sequence[str]) -> str:
    if len(set(row)) == 1:
        return f"Choosing {move} always pays {row[0]:.15g}."
    *first, last = (f"{paid:.15g} if {case}" for paid, case in zip(row, cases, strict=True))
    return f"Choosing {move} pays {', '.join(first)}, and {last}."
