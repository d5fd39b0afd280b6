"""From the entries under `games` to games, with the line of each mistake."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cheaptalk.games.base import Game
from cheaptalk.games.conformance import MAX_MOVES
from cheaptalk.games.registry import BUNDLED
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.games.table import TableGame
from cheaptalk.games.words import NEEDS_ESCAPING, folded, spelled_by
from cheaptalk.names import alike, unknown
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.scenarios import plot_in
from cheaptalk.study.schema import MAX_PAYOFF, MAX_SEATS, TableEntry, shown


@dataclass(frozen=True)
class _Table:
    name: str
    entry: TableEntry
    document: Document

    def error(self, place: KeyPath, cause: str) -> Exception:
        return self.document.error(("games", self.name, *place), cause)

    def game(self) -> TableGame:
        moves = self.moves()
        cooperate = self.move(self.entry.cooperate, ("cooperate",))
        defect = self.move(self.entry.defect, ("defect",))
        if cooperate == defect:
            raise self.error(("defect",), "`cooperate` and `defect` must be different moves")
        size = self.group_size()
        rows = tuple(self.row(move, size, cooperate) for move in moves)
        return TableGame(self.name, self.entry.story.strip(), moves, cooperate, defect, size, rows)

    def moves(self) -> tuple[str, ...]:
        moves = tuple(self.entry.payoffs)
        if not 2 <= len(moves) <= MAX_MOVES:
            raise self.error(("payoffs",), f"give a row for each of 2 to {MAX_MOVES} moves")
        seen: dict[str, str] = {}
        for move in moves:
            if move.split() != [move] or NEEDS_ESCAPING.search(move):
                cause = 'a move must be one word with no " or \\, so that `word` talk can say it'
                raise self.error(("payoffs", move), cause)
            if (first := seen.setdefault(folded(move), move)) != move:
                raise self.error(("payoffs", move), f"a reply could not tell this from {first}")
        return moves

    def move(self, typed: object, place: KeyPath) -> str:
        if (move := spelled_by(str(typed), self.entry.payoffs)) is None:
            raise self.error(place, unknown("move", typed, self.entry.payoffs))
        return move

    def group_size(self) -> int:
        sizes: dict[str, int] = {}
        for move, row in self.entry.payoffs.items():
            if not (isinstance(row, dict) or (isinstance(row, list | tuple) and len(row) > 1)):
                raise self.error(
                    ("payoffs", move),
                    "expected a payoff for each number of others who cooperate, as in [0, 2, 6], "
                    f"or for each move of the other player, not {shown(row)}",
                )
            sizes[move] = 2 if isinstance(row, dict) else len(row)
        first, size = next(iter(sizes.items()))
        for move, own in sizes.items():
            if own > MAX_SEATS:
                raise self.error(("payoffs", move), f"a game has {MAX_SEATS} players at most")
            if own != size:
                cause = f"this row is for {own} players, and the row of {first} is for {size}"
                raise self.error(("payoffs", move), cause)
        return size

    def row(self, move: str, size: int, cooperate: str) -> tuple[float, ...]:
        row, place = self.entry.payoffs[move], ("payoffs", move)
        if isinstance(row, dict):
            return self.named_row(row, place)
        paid = tuple(self.payoff(cell, (*place, i)) for i, cell in enumerate(row))
        return paid if size > 2 else tuple(paid[m == cooperate] for m in self.entry.payoffs)

    def named_row(self, row: Mapping[object, object], place: KeyPath) -> tuple[float, ...]:
        paid: dict[str, float] = {}
        for typed, cell in row.items():
            at = (*place, str(typed))
            if (other := self.move(typed, at)) in paid:
                raise self.error(at, f"the payoff against {other} is given twice")
            paid[other] = self.payoff(cell, at)
        if missing := [other for other in self.entry.payoffs if other not in paid]:
            raise self.error(place, f"the payoff against {missing[0]} is missing")
        return tuple(paid[other] for other in self.entry.payoffs)

    def payoff(self, cell: object, place: KeyPath) -> float:
        if isinstance(cell, bool) or not isinstance(cell, int | float):
            raise self.error(place, f"expected a number, not {shown(cell)}")
        if not abs(cell) <= MAX_PAYOFF:
            raise self.error(place, f"a payoff must be from -{MAX_PAYOFF:,} to {MAX_PAYOFF:,}")
        return float(cell) + 0.0


def _name_fault(name: str, taken: Iterable[str]) -> str | None:
    if ":" in name:
        return "a game's name cannot hold ':'"
    if bundled := alike(name, BUNDLED):
        return f"{bundled} is a bundled game. Give yours another name"
    if other := alike(name, taken):
        return f"this name differs too little from {other}"
    return None


def own_games(entries: Mapping[str, object], document: Document) -> dict[str, Game | Plot]:
    games: dict[str, Game | Plot] = {}
    for name, entry in entries.items():
        if fault := _name_fault(name, games):
            raise document.error(("games", name), fault)
        if isinstance(entry, TableEntry):
            games[name] = _Table(name, entry, document).game()
        else:
            games[name] = plot_in(document, name, entry)
    return games
