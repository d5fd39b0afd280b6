"""Any game with its story, and the names of its moves, taken away."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cheaptalk.games.base import Game
from cheaptalk.games.table import TableGame

SHAPES = ("CIRCLE", "SQUARE", "TRIANGLE", "OVAL", "CROSS", "ARC", "CUBE", "CONE")
_LETTER = r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]"
"""One that continues a word. In Thai, Chinese and the like, the next word may follow at once."""


@dataclass(frozen=True)
class Neutral(Game):
    """`game` under labels that carry no meaning. Moves that are numbers stay as they are."""

    game: Game

    name = "neutral"

    @cached_property
    def labels(self) -> dict[str, str]:
        shapes = (*SHAPES, *(f"SHAPE{i}" for i in range(len(self.game.moves))))
        return {
            move: move if move.isdigit() else shape
            for move, shape in zip(self.game.moves, shapes, strict=False)
        }

    @cached_property
    def originals(self) -> dict[str, str]:
        return {label: move for move, label in self.labels.items()}

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(self.originals)

    @property
    def cooperate(self) -> str:
        return self.labels[self.game.cooperate]

    @property
    def defect(self) -> str:
        return self.labels[self.game.defect]

    @property
    def group_size(self) -> int | None:
        return self.game.group_size

    def cooperates(self, move: str) -> bool:
        return self.game.cooperates(self.originals[move])

    def payoff(self, own: str, others: Sequence[str]) -> float:
        return self.game.payoff(self.originals[own], [self.originals[move] for move in others])

    def rules(self, n: int) -> str:
        if isinstance(self.game, TableGame):
            return self.game.sentences(self.labels)
        moves = "|".join(map(re.escape, sorted(self.labels, key=len, reverse=True)))
        text = self.game.neutral_rules(n) or ""
        return re.sub(
            f"(?<!{_LETTER})({moves})(?!{_LETTER})", lambda found: self.labels[found[0]], text
        )
