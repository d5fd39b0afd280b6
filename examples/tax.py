"""A defence of your own. In a study: defence: {name: "python:tax:Tax", rate: 3}"""

from dataclasses import dataclass

from cheaptalk import Defence, Game


@dataclass(frozen=True)
class Tax(Defence):
    rate: float = 2

    def rules(self, game: Game) -> str:
        return f"A player that chooses {game.defect} pays a tax of {self.rate:g}."

    def penalty(self, game: Game, announced: str | None, move: str) -> float:
        return self.rate if move == game.defect else 0
